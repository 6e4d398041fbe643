//===- Attributes.cpp - The attributes of the npu dialect -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Dialect/NPU.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace npu;

namespace npu {
static llvm::hash_code hash_value(const TiledLoop &loop) {
  return llvm::hash_combine(loop.letter, loop.size, loop.step, loop.start);
}
static llvm::hash_code hash_value(const Staging &staging) {
  return llvm::hash_combine(staging.loop, staging.slots, staging.keepsHalo);
}
} // namespace npu

#define GET_ATTRDEF_CLASSES
#include "npu/Dialect/NPUAttrs.cpp.inc"

void NPUDialect::registerAttributes() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "npu/Dialect/NPUAttrs.cpp.inc"
      >();
}

//===----------------------------------------------------------------------===//
// TargetAttr
//===----------------------------------------------------------------------===//

static SmallVector<int64_t> getKeyValues(const Target &target) {
  return llvm::map_to_vector(Target::getKeys(), [&](const TargetKey &key) {
    return target.*key.field;
  });
}

/// Returns the target whose keys stand for those that are left out.
static Target getBase(StringRef name) {
  Target target = Target::getBuiltin(name).value_or(Target::getDefault());
  target.name = name;
  return target;
}

static Target makeTarget(StringRef name, ArrayRef<int64_t> values) {
  Target target = getBase(name);
  for (auto [key, value] : llvm::zip_equal(Target::getKeys(), values))
    target.*key.field = value;
  return target;
}

TargetAttr TargetAttr::get(MLIRContext *context, const Target &target) {
  return get(context, target.name, getKeyValues(target));
}

Target TargetAttr::getTarget() const {
  return makeTarget(getName(), getValues());
}

LogicalResult TargetAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                 StringRef name, ArrayRef<int64_t> values) {
  if (values.size() != Target::kNumKeys)
    return emitError() << "a target has " << Target::kNumKeys << " keys";
  if (std::optional<std::string> problem =
          makeTarget(name, values).findProblem())
    return emitError() << *problem;
  return success();
}

Attribute TargetAttr::parse(AsmParser &parser, Type) {
  SMLoc start = parser.getCurrentLocation();
  std::string name;
  if (parser.parseLess() || parser.parseString(&name))
    return {};
  Target target = getBase(name);
  SmallPtrSet<const TargetKey *, 8> seen;
  while (succeeded(parser.parseOptionalComma())) {
    SMLoc loc = parser.getCurrentLocation();
    StringRef keyName;
    if (parser.parseKeyword(&keyName) || parser.parseEqual())
      return {};
    const TargetKey *key = Target::findKey(keyName);
    if (!key)
      return parser.emitError(loc) << "a target has no key '" << keyName << "'",
             Attribute();
    if (!seen.insert(key).second)
      return parser.emitError(loc)
                 << "the key '" << keyName << "' is given twice",
             Attribute();
    int64_t &value = target.*key->field;
    if (key->isFlag() && succeeded(parser.parseOptionalKeyword("true")))
      value = 1;
    else if (parser.parseInteger(value))
      return {};
  }
  if (parser.parseGreater())
    return {};
  return parser.getChecked<TargetAttr>(start, parser.getContext(), name,
                                       getKeyValues(target));
}

void TargetAttr::print(AsmPrinter &printer) const {
  printer << '<';
  printer.printString(getName());
  Target base = getBase(getName());
  for (auto [key, value] : llvm::zip_equal(Target::getKeys(), getValues())) {
    if (value == base.*key.field)
      continue;
    printer << ", " << key.name << " = ";
    if (key.isFlag())
      printer << (value ? "true" : "false");
    else
      printer << value;
  }
  printer << '>';
}

//===----------------------------------------------------------------------===//
// DimsAttr
//===----------------------------------------------------------------------===//

DimsAttr DimsAttr::get(MLIRContext *context, ArrayRef<std::string> inputs,
                       ArrayRef<std::string> outputs) {
  SmallVector<StringAttr> operands;
  for (const std::string &letters :
       llvm::concat<const std::string>(inputs, outputs))
    operands.push_back(StringAttr::get(context, letters));
  return get(context, operands, inputs.size());
}

LogicalResult DimsAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                               ArrayRef<StringAttr> operands,
                               unsigned numInputs) {
  if (numInputs >= operands.size())
    return emitError() << "expected the letters of at least one output";
  for (auto [index, operand] : llvm::enumerate(operands)) {
    StringRef letters = operand.getValue();
    if (letters == kTable && index < numInputs)
      continue;
    if (!llvm::all_of(letters, [&](char letter) {
          return llvm::isLower(letter) && letters.count(letter) == 1;
        }))
      return emitError() << "expected distinct lower-case letters, but got '"
                         << letters << "'";
  }
  return success();
}

Attribute DimsAttr::parse(AsmParser &parser, Type) {
  SMLoc start = parser.getCurrentLocation();
  SmallVector<StringAttr> operands;
  auto parseLetters = [&]() -> ParseResult {
    std::string letters(kTable);
    if (parser.parseOptionalStar() && parser.parseKeywordOrString(&letters))
      return failure();
    operands.push_back(parser.getBuilder().getStringAttr(letters));
    return success();
  };
  if (parser.parseLess() ||
      (parser.parseOptionalArrow() &&
       (parser.parseCommaSeparatedList(parseLetters) || parser.parseArrow())))
    return {};
  unsigned numInputs = operands.size();
  if (parser.parseCommaSeparatedList(parseLetters) || parser.parseGreater())
    return {};
  return parser.getChecked<DimsAttr>(start, parser.getContext(), operands,
                                     numInputs);
}

void DimsAttr::print(AsmPrinter &printer) const {
  auto printLetters = [&](StringAttr letters) {
    printer << (letters.empty() ? "\"\"" : letters.getValue());
  };
  printer << '<';
  llvm::interleaveComma(getOperands().take_front(getNumInputs()), printer,
                        printLetters);
  printer << (getNumInputs() ? " -> " : "-> ");
  llvm::interleaveComma(getOperands().drop_front(getNumInputs()), printer,
                        printLetters);
  printer << '>';
}

//===----------------------------------------------------------------------===//
// PlanAttr
//===----------------------------------------------------------------------===//

static ParseResult parseLetter(AsmParser &parser, char &letter) {
  SMLoc loc = parser.getCurrentLocation();
  StringRef keyword;
  if (parser.parseKeyword(&keyword))
    return failure();
  if (keyword.size() != 1)
    return parser.emitError(loc, "expected the letter of a loop");
  letter = keyword.front();
  return success();
}

static ParseResult parsePositive(AsmParser &parser, int64_t &value) {
  SMLoc loc = parser.getCurrentLocation();
  if (parser.parseInteger(value))
    return failure();
  if (value <= 0 || value > std::numeric_limits<int32_t>::max())
    return parser.emitError(loc, "expected a positive 32-bit number");
  return success();
}

Attribute PlanAttr::parse(AsmParser &parser, Type) {
  LayerPlan plan;
  auto parseLoop = [&] {
    TiledLoop &loop = plan.loops.emplace_back();
    auto accept = [&](StringRef keyword) {
      return succeeded(parser.parseOptionalKeyword(keyword));
    };
    int32_t start = 0;
    if (parseLetter(parser, loop.letter) || parser.parseEqual() ||
        parsePositive(parser, loop.size) ||
        (accept("every") && (parsePositive(parser, loop.step) ||
                             (accept("from") && parser.parseInteger(start)))))
      return failure();
    loop.start = start;
    return success();
  };
  auto parseStaging = [&]() -> ParseResult {
    Staging &staging = plan.stagings.emplace_back();
    if (succeeded(parser.parseOptionalKeyword("none")))
      return success();
    staging.slots = 1;
    if (succeeded(parser.parseOptionalKeyword("once")))
      return success();
    if (parsePositive(parser, staging.slots) || parser.parseKeyword("per") ||
        parseLetter(parser, staging.loop))
      return failure();
    staging.keepsHalo = succeeded(parser.parseOptionalKeyword("rolling"));
    return success();
  };
  constexpr auto kSquare = AsmParser::Delimiter::Square;
  if (parser.parseLess() || parser.parseKeyword("loops") ||
      parser.parseCommaSeparatedList(kSquare, parseLoop) ||
      parser.parseComma() || parser.parseKeyword("buffers") ||
      parser.parseCommaSeparatedList(kSquare, parseStaging) ||
      parser.parseGreater())
    return {};
  return get(parser.getContext(), plan);
}

void PlanAttr::print(AsmPrinter &printer) const {
  printer << "<loops [";
  llvm::interleaveComma(getLoops(), printer, [&](TiledLoop loop) {
    printer << loop.letter << " = " << loop.size;
    if (loop.isShared())
      printer << " every " << loop.step;
    if (loop.start)
      printer << " from " << loop.start;
  });
  printer << "], buffers [";
  llvm::interleaveComma(getStagings(), printer, [&](Staging staging) {
    if (!staging.slots)
      printer << "none";
    else if (staging.loop == Staging::kOutside)
      printer << "once";
    else
      printer << staging.slots << " per " << staging.loop
              << (staging.keepsHalo ? " rolling" : "");
  });
  printer << "]>";
}
