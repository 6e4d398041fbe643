//===- CommandSyntax.cpp - Parses and prints commands ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// Every command is written as
//
//   [async] [after(%a, ...)] operands clauses [layer N] attr-dict : types
//   [body]

#include "Commands.h"

using namespace mlir;
using namespace npu;
using npu::detail::parseAmount;
using npu::detail::printAmount;

ParseResult npu::detail::parseAmount(OpAsmParser &parser, Amount &amount) {
  OpAsmParser::UnresolvedOperand operand;
  if (OptionalParseResult parsed = parser.parseOptionalOperand(operand);
      parsed.has_value()) {
    SmallVector<Value, 1> values;
    if (*parsed || parser.resolveOperand(
                       operand, parser.getBuilder().getIndexType(), values))
      return failure();
    amount = values.front();
    return success();
  }
  int64_t constant;
  if (parser.parseInteger(constant))
    return failure();
  amount = constant;
  return success();
}

void npu::detail::printAmount(OpAsmPrinter &printer, Amount amount) {
  if (amount.isConstant())
    printer << amount.getConstant();
  else
    printer << amount.getValue();
}

//===----------------------------------------------------------------------===//
// Parsing
//===----------------------------------------------------------------------===//

namespace {
class CommandParser {
public:
  CommandParser(OpAsmParser &parser, OperationState &result)
      : parser(parser), result(result) {}

  ParseResult parse(int64_t &layer);

  CommandState state;

private:
  template <typename OpT>
  bool is() const {
    return result.name.getTypeID() == TypeID::get<OpT>();
  }
  bool accept(StringRef keyword) {
    return succeeded(parser.parseOptionalKeyword(keyword));
  }

  /// Appends a list in square brackets, of `count` amounts if that is given.
  ParseResult
  parseList(SmallVectorImpl<Amount> &list,
            std::optional<size_t> count = std::nullopt,
            OpAsmParser::Delimiter delimiter = OpAsmParser::Delimiter::Square);
  ParseResult parseWindow();
  ParseResult parseDma();
  ParseResult parseComputeOperands(DimsAttr &dims);
  ParseResult parseMatrix();
  ParseResult parseVector();
  ParseResult parseOperandsAndClauses();
  ParseResult parseTypes();

  OpAsmParser &parser;
  OperationState &result;
  SmallVector<OpAsmParser::UnresolvedOperand> buffers;
};
} // namespace

ParseResult CommandParser::parseList(SmallVectorImpl<Amount> &list,
                                     std::optional<size_t> count,
                                     OpAsmParser::Delimiter delimiter) {
  SMLoc loc = parser.getCurrentLocation();
  size_t first = list.size();
  if (parser.parseCommaSeparatedList(
          delimiter, [&] { return parseAmount(parser, list.emplace_back()); }))
    return failure();
  if (count && list.size() - first != *count)
    return parser.emitError(loc) << "expected a list of " << *count
                                 << ", but got " << list.size() - first;
  return success();
}

ParseResult CommandParser::parseWindow() {
  Window &window = state.windows.emplace_back();
  SmallVector<Amount> offsets, sizes;
  if (parser.parseOperand(buffers.emplace_back()) ||
      parseList(offsets, std::nullopt,
                OpAsmParser::Delimiter::OptionalSquare) ||
      (!offsets.empty() && parseList(sizes, offsets.size())))
    return failure();
  for (auto [offset, size] : llvm::zip_equal(offsets, sizes))
    window.dims.push_back({offset, size});
  return failure(!offsets.empty() && accept("wrap") &&
                 parser.parseInteger(window.wrapDim));
}

ParseResult CommandParser::parseDma() {
  size_t rank = is<Dma1DOp>() ? 1 : is<Dma2DOp>() ? 2 : 3;
  SmallVector<Amount> sizes, sourceStrides, destinationStrides;
  state.hasWindows = false;
  state.windows.resize(2);
  if (parser.parseOperand(buffers.emplace_back()) ||
      parseList(state.extras, 1) || parser.parseKeyword("to") ||
      parser.parseOperand(buffers.emplace_back()) ||
      parseList(state.extras, 1) || parser.parseKeyword("size") ||
      parseList(sizes, rank))
    return failure();
  if (rank > 1 &&
      (parser.parseKeyword("stride") || parseList(sourceStrides, rank - 1) ||
       parser.parseKeyword("to") || parseList(destinationStrides, rank - 1)))
    return failure();
  state.extras.push_back(sizes.front());
  for (size_t i = 1; i < rank; ++i)
    state.extras.append(
        {sizes[i], sourceStrides[i - 1], destinationStrides[i - 1]});
  return failure(rank == 3 && accept("repeat") &&
                 (parseAmount(parser, state.extras.emplace_back()) ||
                  parser.parseKeyword("by") || parseList(state.extras, 2)));
}

ParseResult CommandParser::parseComputeOperands(DimsAttr &dims) {
  if (parser.parseCustomAttributeWithFallback(dims, Type(), "dims",
                                              result.attributes))
    return failure();
  for (size_t i = 0; i < dims.size(); ++i) {
    if (i == dims.getNumInputs() ? parser.parseKeyword("into")
        : i                      ? parser.parseComma()
                                 : ParseResult(success()))
      return failure();
    if (parseWindow())
      return failure();
  }
  return success();
}

ParseResult CommandParser::parseMatrix() {
  if (is<PoolOp>()) {
    SMLoc loc = parser.getCurrentLocation();
    StringRef keyword;
    if (parser.parseKeyword(&keyword))
      return failure();
    std::optional<PoolKind> kind = symbolizePoolKind(keyword);
    if (!kind)
      return parser.emitError(loc, "expected 'sum', 'max' or 'min'");
    result.addAttribute("kind", PoolKindAttr::get(parser.getContext(), *kind));
  }
  DimsAttr dims;
  if (parseComputeOperands(dims))
    return failure();

  size_t numAxes =
      is<MatmulOp>() ? 0 : llvm::count_if(Axis::kLetters, [&](char c) {
        return dims[0].contains(c);
      });
  SmallVector<Amount> kernel, pad;
  Amount step;
  DenseI64ArrayAttr array;
  if ((is<PoolOp>() &&
       (parser.parseKeyword("kernel") || parseList(kernel, numAxes))) ||
      (accept("stride") && parser.parseCustomAttributeWithFallback(
                               array, Type(), "strides", result.attributes)) ||
      (accept("dilation") &&
       parser.parseCustomAttributeWithFallback(array, Type(), "dilations",
                                               result.attributes)) ||
      (accept("pad") && parseList(pad, numAxes)) ||
      (accept("step") && parseAmount(parser, step)))
    return failure();
  pad.resize(numAxes);
  state.extras.push_back(step);
  state.extras.append(pad);
  state.extras.append(kernel);
  return success();
}

ParseResult CommandParser::parseVector() {
  DimsAttr dims;
  if (parseComputeOperands(dims))
    return failure();
  if (accept("index")) {
    StringRef letters;
    if (parser.parseKeyword(&letters) || parser.parseKeyword("from") ||
        parseList(state.extras, letters.size()))
      return failure();
    result.addAttribute("indexed", parser.getBuilder().getStringAttr(letters));
  }
  FlatSymbolRefAttr kernel;
  return failure(accept("kernel") &&
                 parser.parseAttribute(kernel,
                                       parser.getBuilder().getNoneType(),
                                       "kernel", result.attributes));
}

ParseResult CommandParser::parseOperandsAndClauses() {
  if (result.name.hasInterface<DmaOpInterface>())
    return parseDma();
  if (result.name.hasInterface<MatrixOpInterface>())
    return parseMatrix();
  if (result.name.hasInterface<VectorOpInterface>())
    return parseVector();
  return failure(parseWindow() || parser.parseKeyword("to") || parseWindow());
}

ParseResult CommandParser::parseTypes() {
  SMLoc loc = parser.getCurrentLocation();
  SmallVector<Type> types;
  SmallVector<Value> values;
  if (parser.parseColonTypeList(types) ||
      parser.resolveOperands(buffers, types, loc, values))
    return failure();
  for (auto [window, value, buffer] :
       llvm::zip_equal(state.windows, values, buffers)) {
    auto type = dyn_cast<MemRefType>(value.getType());
    if (!type || !type.hasStaticShape())
      return parser.emitError(buffer.location)
             << "expected a memref of static shape, but got "
             << value.getType();
    if (window.dims.empty())
      window = Window::of(value);
    else if (int64_t(window.dims.size()) != type.getRank())
      return parser.emitError(buffer.location)
             << "the window has " << window.dims.size()
             << " dimensions, but its buffer has " << type.getRank();
    window.buffer = value;
  }
  return success();
}

ParseResult CommandParser::parse(int64_t &layer) {
  auto tokenType = TokenType::get(parser.getContext());
  if (accept("async"))
    result.addTypes(tokenType);
  SmallVector<OpAsmParser::UnresolvedOperand> after;
  if (accept("after") &&
      (parser.parseOperandList(after, OpAsmParser::Delimiter::Paren) ||
       parser.resolveOperands(after, tokenType, state.after)))
    return failure();

  if (parseOperandsAndClauses() ||
      (accept("layer") && parser.parseInteger(layer)) ||
      parser.parseOptionalAttrDict(result.attributes) || parseTypes())
    return failure();
  if (!result.name.hasInterface<VectorOpInterface>())
    return success();
  OptionalParseResult body = parser.parseOptionalRegion(
      *result.addRegion(), {}, /*enableNameShadowing=*/true);
  return body.has_value() ? *body : ParseResult(success());
}

ParseResult npu::detail::parseCommand(OpAsmParser &parser,
                                      OperationState &result,
                                      std::array<int32_t, 3> &segments,
                                      SmallVectorImpl<int64_t> &amounts,
                                      int64_t &layer) {
  CommandParser command(parser, result);
  if (command.parse(layer))
    return failure();
  segments = command.state.flatten(result.operands, amounts);
  return success();
}

//===----------------------------------------------------------------------===//
// Printing
//===----------------------------------------------------------------------===//

static void printList(OpAsmPrinter &printer, StringRef prefix,
                      ArrayRef<Amount> list) {
  printer << prefix << '[';
  llvm::interleaveComma(list, printer,
                        [&](Amount amount) { printAmount(printer, amount); });
  printer << ']';
}

static void printWindow(OpAsmPrinter &printer, const Window &window) {
  printer << ' ' << window.buffer;
  if (window.isWhole())
    return;
  printList(printer, "", llvm::map_to_vector(window.dims, [](Interval dim) {
              return dim.offset;
            }));
  printList(printer, "", llvm::map_to_vector(window.dims, [](Interval dim) {
              return dim.size;
            }));
  if (window.wrapDim != Window::kNoWrap)
    printer << " wrap " << window.wrapDim;
}

static void printDma(OpAsmPrinter &printer, const CommandState &state) {
  ArrayRef<Amount> extras = state.extras;
  SmallVector<Amount> sizes = {extras[2]}, sourceStrides, destinationStrides;
  for (size_t i = 3; i < std::min<size_t>(extras.size(), 9); i += 3) {
    sizes.push_back(extras[i]);
    sourceStrides.push_back(extras[i + 1]);
    destinationStrides.push_back(extras[i + 2]);
  }
  printer << ' ' << state.windows[0].buffer;
  printList(printer, "", extras[0]);
  printer << " to " << state.windows[1].buffer;
  printList(printer, "", extras[1]);
  printList(printer, " size ", sizes);
  if (sizes.size() > 1) {
    printList(printer, " stride ", sourceStrides);
    printList(printer, " to ", destinationStrides);
  }
  if (extras.size() > 9) {
    printer << " repeat ";
    printAmount(printer, extras[9]);
    printList(printer, " by ", extras.take_back(2));
  }
}

static void printComputeOperands(OpAsmPrinter &printer, DimsAttr dims,
                                 const CommandState &state) {
  printer << ' ';
  printer.printStrippedAttrOrType(dims);
  for (auto [i, window] : llvm::enumerate(state.windows)) {
    printer << (i == dims.getNumInputs() ? " into" : i ? "," : "");
    printWindow(printer, window);
  }
}

static void printMatrix(OpAsmPrinter &printer, MatrixOpInterface op,
                        const CommandState &state) {
  auto pool = dyn_cast<PoolOp>(*op);
  if (pool)
    printer << ' ' << stringifyPoolKind(pool.getKind());
  printComputeOperands(printer, op.getDims(), state);
  size_t numAxes = op.getAxes().size();
  ArrayRef<Amount> extras = state.extras, pad = extras.slice(1, numAxes);
  if (pool)
    printList(printer, " kernel ", extras.take_back(numAxes));
  if (DenseI64ArrayAttr strides = op.getStridesAttr())
    printer << " stride [" << strides.asArrayRef() << ']';
  if (DenseI64ArrayAttr dilations = op.getDilationsAttr())
    printer << " dilation [" << dilations.asArrayRef() << ']';
  if (!llvm::all_of(pad, [](Amount amount) { return amount.is(0); }))
    printList(printer, " pad ", pad);
  if (!extras.front().is(0)) {
    printer << " step ";
    printAmount(printer, extras.front());
  }
}

static void printVector(OpAsmPrinter &printer, VectorOpInterface op,
                        const CommandState &state) {
  printComputeOperands(printer, op.getDims(), state);
  if (!op.getIndexed().empty()) {
    printer << " index " << op.getIndexed();
    printList(printer, " from ", state.extras);
  }
  if (FlatSymbolRefAttr kernel = op.getKernelAttr())
    printer << " kernel " << kernel;
}

void npu::detail::printCommand(OpAsmPrinter &printer, CommandOpInterface op) {
  CommandState state = op.getState();
  if (state.isAsync)
    printer << " async";
  if (!state.after.empty())
    printer << " after(" << state.after << ')';

  if (auto matrix = dyn_cast<MatrixOpInterface>(*op)) {
    printMatrix(printer, matrix, state);
  } else if (auto vector = dyn_cast<VectorOpInterface>(*op)) {
    printVector(printer, vector, state);
  } else if (isa<DmaOpInterface>(*op)) {
    printDma(printer, state);
  } else {
    printWindow(printer, state.windows[0]);
    printer << " to";
    printWindow(printer, state.windows[1]);
  }

  if (op.getLayer() >= 0)
    printer << " layer " << op.getLayer();
  printer.printOptionalAttrDict(op->getAttrs(),
                                {"dims", "dilations", "indexed", "kernel",
                                 "kind", "operandSegmentSizes", "strides"});
  printer << " : " << op.getBuffers().getTypes();
  for (Region &body : op->getRegions()) {
    if (body.empty())
      continue;
    printer << ' ';
    printer.printRegion(body);
  }
}
