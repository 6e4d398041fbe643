//===- Interpreter.cpp - Runs regions, one op at a time -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Interpreter.h"

#include "Constants.h"
#include "View.h"

#include "npu/Reference/Reference.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace npu;
using namespace npu::reference;

const Array &Operands::operator[](Value operand) const {
  OperandRange all = op->getOperands();
  return arrays[llvm::find(all, operand) - all.begin()];
}

ArrayRef<Array> Operands::operator[](OperandRange range) const {
  if (range.empty())
    return {};
  return getAll().slice(range.getBeginOperandIndex(), range.size());
}

Array Operands::take(OpOperand &operand) {
  return std::move(arrays[operand.getOperandNumber()]);
}

Arrays Operands::take(OperandRange range) {
  Arrays taken;
  for (size_t index : llvm::seq(range.size()))
    taken.push_back(std::move(arrays[range.getBeginOperandIndex() + index]));
  return taken;
}

Shape Operands::getIntegers(ArrayRef<OpFoldResult> integers) const {
  return llvm::map_to_vector<4>(integers, [&](OpFoldResult integer) {
    auto value = dyn_cast<Value>(integer);
    return value ? (*this)[value].front()
                 : cast<IntegerAttr>(cast<Attribute>(integer)).getInt();
  });
}

const OpTable::Handler *OpTable::lookup(Operation *op) const {
  if (isa<linalg::LinalgOp>(op))
    return &structured;
  auto found = handlers.find(op->getName().getStringRef());
  return found == handlers.end() ? nullptr : &found->second;
}

FailureOr<Arrays> OpTable::toResults(FailureOr<Array> result) {
  if (failed(result))
    return failure();
  Arrays results;
  results.push_back(std::move(*result));
  return results;
}

FailureOr<Arrays> reference::makePair(FailureOr<Array> first,
                                      FailureOr<Array> second) {
  if (failed(first) || failed(second))
    return failure();
  return Arrays{*first, *second};
}

Interpreter::Interpreter() {
  for (auto *addOps :
       {addAffineOps, addArithOps, addControlFlowOps, addLinalgOps, addMathOps,
        addTensorOps, addTosaElementwiseOps, addTosaMovementOps,
        addTosaReductionOps})
    addOps(ops);
}

FailureOr<Array> Interpreter::get(Value value) {
  if (auto found = values.find(value); found != values.end())
    return found->second;
  FailureOr<Array> constant = decodeConstant(value.getDefiningOp(), symbols);
  if (succeeded(constant))
    set(value, *constant);
  return constant;
}

FailureOr<Arrays> Interpreter::get(ValueRange range) {
  Arrays arrays;
  arrays.reserve(range.size());
  for (Value value : range) {
    FailureOr<Array> array = get(value);
    if (failed(array))
      return failure();
    arrays.push_back(std::move(*array));
  }
  return arrays;
}

void Interpreter::set(Value value, Array array) {
  if (!value.use_empty())
    values[value] = std::move(array);
}

void Interpreter::release(Block &block) {
  for (Value argument : block.getArguments())
    values.erase(argument);
  for (Operation &op : block)
    for (Value result : op.getResults())
      values.erase(result);
}

static bool hasKnownTypes(Operation *op) {
  return llvm::all_of(op->getResultTypes(), [](Type type) {
    auto tensor = dyn_cast<TensorType>(type);
    return isSupported(tensor ? tensor.getElementType() : type);
  });
}

static bool isUsedOnlyWithin(Value value, Block &block) {
  return block.getParent()->hasOneBlock() ||
         llvm::all_of(value.getUsers(), [&](Operation *user) {
           return block.findAncestorOpInBlock(*user);
         });
}

ArrayRef<Interpreter::Step> Interpreter::getSteps(Block &block) {
  auto [entry, isNew] = steps.try_emplace(&block);
  std::vector<Step> &list = entry->second;
  if (!isNew)
    return list;

  // Backwards, the first op to use a tensor is the last that needs it.
  DenseSet<Value> seen;
  auto isLastUse = [&](Value value) {
    return isa<TensorType>(value.getType()) && seen.insert(value).second &&
           (value.getParentBlock() == &block
                ? isUsedOnlyWithin(value, block)
                : handedDown.contains({block.getParentOp(), value}));
  };
  for (Operation &op : llvm::reverse(block)) {
    // The loops of a linalg op set its indices.
    if (isConstant(&op) || isa<linalg::IndexOp>(op))
      continue;
    Step step{&op, hasKnownTypes(&op) ? ops.lookup(&op) : nullptr,
              getWideRule(&op)};
    for (Region &region : op.getRegions())
      region.walk([&](Operation *nested) {
        llvm::copy_if(nested->getOperands(),
                      std::back_inserter(step.lastCaptures), isLastUse);
      });
    llvm::copy_if(op.getOperands(), std::back_inserter(step.lastOperands),
                  isLastUse);
    if (isa<scf::IfOp>(op))
      for (Value value : step.lastCaptures)
        handedDown.insert({&op, value});
    list.push_back(std::move(step));
  }
  std::ranges::reverse(list);
  return list;
}

FailureOr<Arrays> Interpreter::fetchOperands(const Step &step) {
  FailureOr<Arrays> operands = get(step.op->getOperands());
  if (failed(operands))
    return failure();
  for (Value value : step.lastOperands)
    values.erase(value);
  for (const Array &operand : *operands)
    hasMetHalf |= operand.isAfterHalf;
  return operands;
}

/// The count that a mean divides by may be too large for a 16-bit float, as its
/// sum is. So where an op computes in f32, it takes such a scalar unrounded.
void Interpreter::widenCounts(Operation *op, MutableArrayRef<Array> operands) {
  for (auto [value, array] : llvm::zip_equal(op->getOperands(), operands)) {
    Operation *conversion = value.getDefiningOp();
    if (!array.isWide || !isHalf(value.getType()) ||
        !isa_and_nonnull<arith::SIToFPOp, arith::UIToFPOp>(conversion))
      continue;
    Array count = *get(conversion->getOperand(0));
    Type type = Float32Type::get(op->getContext());
    FailureOr<Array> wide = isa<arith::SIToFPOp>(conversion)
                                ? compute(op->getLoc(), type, count,
                                          [](int64_t a) { return float(a); })
                                : compute(op->getLoc(), type, count,
                                          [](uint64_t a) { return float(a); });
    llvm::copy(wide->getCells(), array.edit().begin());
  }
}

static LogicalResult checkShape(Value value, const Array &array) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  if (type && failed(verifyCompatibleShape(type.getShape(), array.getShape())))
    return emitError(value.getLoc())
           << "in the reference, a value of type " << type << " has the shape ["
           << array.getShape()
           << "]; give the arguments shapes that fit the model";
  return success();
}

static LogicalResult emitUnknown(Operation *op) {
  InFlightDiagnostic error = emitError(op->getLoc())
                             << "--check cannot check '" << op->getName()
                             << "', since the reference does not know ";
  if (hasKnownTypes(op))
    error << "this op";
  else
    error << "values of type " << op->getResultTypes();
  return error << "; write it with other ops, or run without --check";
}

LogicalResult Interpreter::execute(const Step &step) {
  Operation *op = step.op;
  if (!step.handler)
    return emitUnknown(op);
  bool parentHasMetHalf = std::exchange(hasMetHalf, false);
  FailureOr<Arrays> operands = fetchOperands(step);
  if (failed(operands))
    return failure();
  int64_t maxWideSize = applyWideRule(step.wideRule, op, *operands);
  widenCounts(op, *operands);
  Operands in(*this, op, std::move(*operands));
  FailureOr<Arrays> results = (*step.handler)(op, in);
  if (failed(results))
    return failure();
  for (Value value : step.lastCaptures)
    values.erase(value);

  for (auto [value, array] : llvm::zip_equal(op->getResults(), *results)) {
    if (failed(checkShape(value, array)))
      return failure();
    if (array.size() > maxWideSize)
      narrow(array);
    hasMetHalf |= isHalf(array.getElementType());
    // The ops of a callee have told its results apart.
    if (!isa<func::CallOp>(op))
      array.isAfterHalf = hasMetHalf;
    set(value, std::move(array));
  }
  hasMetHalf |= parentHasMetHalf;
  return success();
}

/// Returns which of its successors a branch with these `operands` takes.
static unsigned chooseSuccessor(Operation *branch, ArrayRef<Array> operands) {
  if (isa<cf::CondBranchOp>(branch))
    return operands.front().front() ? 0 : 1;
  // The default comes before the cases.
  if (auto choice = dyn_cast<cf::SwitchOp>(branch);
      choice && choice.getCaseValues())
    for (auto [index, value] : llvm::enumerate(choice.getCaseValuesAttr()))
      if (value.getSExtValue() == operands.front().front())
        return index + 1;
  return 0;
}

LogicalResult Interpreter::runUpTo(Operation *end, Arrays arguments) {
  Block &block = *end->getBlock();
  for (auto [value, array] : llvm::zip_equal(block.getArguments(), arguments))
    set(value, std::move(array));
  for (const Step *step = getSteps(block).begin(); step->op != end; ++step)
    if (failed(execute(*step)))
      return failure();
  return success();
}

FailureOr<Arrays> Interpreter::run(Region &region, Arrays arguments) {
  for (Block *block = &region.front();;) {
    Operation *terminator = &block->back();
    if (failed(runUpTo(terminator, std::move(arguments))))
      return failure();
    const Step &last = getSteps(*block).back();
    FailureOr<Arrays> operands = fetchOperands(last);
    if (failed(operands))
      return failure();
    applyWideRule(last.wideRule, terminator, *operands);
    if (!terminator->getNumSuccessors())
      return operands;
    if (!isa<cf::BranchOp, cf::CondBranchOp, cf::SwitchOp>(terminator))
      return emitUnknown(terminator);
    unsigned index = chooseSuccessor(terminator, *operands);
    arguments = Operands(*this, terminator, std::move(*operands))
                    .take(cast<BranchOpInterface>(terminator)
                              .getSuccessorOperands(index)
                              .getForwardedOperands());
    block = terminator->getSuccessor(index);
  }
}

FailureOr<Arrays> reference::run(func::FuncOp function, Arrays arguments) {
  for (auto [value, array] :
       llvm::zip_equal(function.getArguments(), arguments)) {
    if (failed(checkShape(value, array)))
      return failure();
    array.isAfterHalf = isHalf(array.getElementType());
  }
  Interpreter interpreter;
  interpreter.activeFunctions.insert(function);
  FailureOr<Arrays> results =
      interpreter.run(function.getBody(), std::move(arguments));
  if (succeeded(results))
    llvm::for_each(*results, narrow);
  return results;
}
