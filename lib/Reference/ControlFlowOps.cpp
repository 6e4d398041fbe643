//===- ControlFlowOps.cpp - Calls, branches and loops ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// The interpreter itself follows the branches between the blocks of a region.

#include "AffineMaps.h"
#include "Constants.h"
#include "TensorOps.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/IntegerSet.h"

using namespace mlir;
using namespace npu;
using namespace npu::reference;

static FailureOr<Arrays> runCall(func::CallOp op, Operands &in) {
  Interpreter &interpreter = in.interpreter;
  auto callee = interpreter.symbols.lookupNearestSymbolFrom<func::FuncOp>(
      op, op.getCalleeAttr());
  if (callee.isExternal() || !interpreter.activeFunctions.insert(callee).second)
    return emitError(op.getLoc())
           << "--check cannot check the call of @" << op.getCallee() << "; "
           << (callee.isExternal() ? "give it a body" : "remove its recursion");
  FailureOr<Arrays> results =
      interpreter.run(callee.getBody(), in.take(op.getOperands()));
  interpreter.activeFunctions.erase(callee);
  return results;
}

static FailureOr<Arrays> runAssert(cf::AssertOp op, Operands &in) {
  if (llvm::is_contained(in[op.getArg()].getCells(), 0))
    return emitError(op.getLoc())
           << "the assertion '" << op.getMsg() << "' fails in the reference";
  return Arrays();
}

/// Runs a region that an `if` without results may leave empty.
static FailureOr<Arrays> runBranch(Region &region, Operands &in) {
  return region.empty() ? Arrays() : in.interpreter.run(region, {});
}

static FailureOr<Arrays> runSwitch(scf::IndexSwitchOp op, Operands &in) {
  for (auto [value, region] :
       llvm::zip_equal(op.getCases(), op.getCaseRegions()))
    if (value == in[op.getArg()].front())
      return runBranch(region, in);
  return runBranch(op.getDefaultRegion(), in);
}

static FailureOr<Arrays> runAffineIf(affine::AffineIfOp op, Operands &in) {
  IntegerSet set = op.getIntegerSet();
  Arrays values =
      evaluate(AffineMap::get(set.getNumDims(), set.getNumSymbols(),
                              set.getConstraints(), op.getContext()),
               in.getAll());
  for (auto [value, isEquality] : llvm::zip_equal(values, set.getEqFlags()))
    if (isEquality ? value.front() != 0 : value.front() < 0)
      return runBranch(op.getElseRegion(), in);
  return runBranch(op.getThenRegion(), in);
}

namespace {
/// The values that the index of a loop takes.
struct LoopRange {
  Cell start, step;
  uint64_t count;

  Array getIndex(Type type, uint64_t trip) const {
    return Array(type, {}, Format(type).fit(start + trip * step));
  }
};
} // namespace

static FailureOr<LoopRange> getRange(Location loc, Cell start, Cell end,
                                     Cell step) {
  if (start >= end)
    return LoopRange{start, step, 0};
  if (step <= 0)
    return emitError(loc) << "in the reference, this loop has the step " << step
                          << "; make it positive";
  return LoopRange{start, step, (uint64_t(end) - start - 1) / step + 1};
}

/// Runs a body that takes the index and then the values that it last yielded.
static FailureOr<Arrays> runCounted(Interpreter &interpreter, Region &body,
                                    FailureOr<LoopRange> range,
                                    FailureOr<Arrays> carried) {
  if (failed(range))
    return failure();
  Type type = body.getArgument(0).getType();
  for (uint64_t trip = 0; trip < range->count && succeeded(carried); ++trip) {
    carried->insert(carried->begin(), range->getIndex(type, trip));
    carried = interpreter.run(body, std::move(*carried));
  }
  return carried;
}

static FailureOr<Arrays> runFor(scf::ForOp op, Operands &in) {
  Cell start = in[op.getLowerBound()].front(),
       end = in[op.getUpperBound()].front(), step = in[op.getStep()].front();
  if (op.getUnsignedCmp()) {
    Format format(op.getStep().getType());
    for (Cell *value : {&start, &end, &step})
      *value = format.encode(*value);
  }
  return runCounted(in.interpreter, op.getRegion(),
                    getRange(op.getLoc(), start, end, step),
                    in.take(op.getInitArgs()));
}

/// Returns the greatest result of a map of lower bounds.
static Cell getStart(AffineMap map, ArrayRef<Array> operands) {
  return std::ranges::max(evaluate(map, operands), {}, &Array::front).front();
}

/// Returns the least result of a map of upper bounds.
static Cell getEnd(AffineMap map, ArrayRef<Array> operands) {
  return std::ranges::min(evaluate(map, operands), {}, &Array::front).front();
}

static FailureOr<Arrays> runAffineFor(affine::AffineForOp op, Operands &in) {
  Cell start = getStart(op.getLowerBoundMap(), in[op.getLowerBoundOperands()]),
       end = getEnd(op.getUpperBoundMap(), in[op.getUpperBoundOperands()]);
  return runCounted(in.interpreter, op.getRegion(),
                    getRange(op.getLoc(), start, end, op.getStepAsInt()),
                    in.take(op.getInits()));
}

/// Calls `visit` with the indices of each point of a parallel loop, in order.
static LogicalResult forEachPoint(Operation *op, ArrayRef<int64_t> starts,
                                  ArrayRef<int64_t> ends,
                                  ArrayRef<int64_t> steps,
                                  function_ref<LogicalResult(Arrays)> visit) {
  Shape counts;
  SmallVector<LoopRange> ranges;
  for (auto [start, end, step] : llvm::zip_equal(starts, ends, steps)) {
    FailureOr<LoopRange> range = getRange(op->getLoc(), start, end, step);
    if (failed(range))
      return failure();
    ranges.push_back(*range);
    counts.push_back(range->count);
  }
  for (Odometer point(counts); point; ++point) {
    Arrays indices;
    for (auto [loop, range] : llvm::enumerate(ranges))
      indices.push_back(
          range.getIndex(IndexType::get(op->getContext()), point[loop]));
    if (failed(visit(std::move(indices))))
      return failure();
  }
  return success();
}

static LogicalResult forEachPoint(LoopLikeOpInterface op, Operands &in,
                                  function_ref<LogicalResult(Arrays)> visit) {
  return forEachPoint(op, in.getIntegers(*op.getLoopLowerBounds()),
                      in.getIntegers(*op.getLoopUpperBounds()),
                      in.getIntegers(*op.getLoopSteps()), visit);
}

static FailureOr<Arrays> runForall(scf::ForallOp op, Operands &in) {
  Interpreter &interpreter = in.interpreter;
  ArrayRef<Array> inits = in[op.getOutputs()];
  Arrays results(inits);
  auto runPoint = [&](Arrays arguments) -> LogicalResult {
    llvm::append_range(arguments, inits);
    if (failed(interpreter.run(op.getRegion(), std::move(arguments))))
      return failure();
    for (Operation &nested : op.getTerminator().getYieldingOps()) {
      auto write = cast<tensor::ParallelInsertSliceOp>(nested);
      FailureOr<Arrays> operands = interpreter.get(write.getOperands());
      if (failed(operands))
        return failure();
      narrow(operands->front());
      unsigned index =
          cast<BlockArgument>(write.getDest()).getArgNumber() - op.getRank();
      if (failed(insertSlice(write, Operands(interpreter, write, *operands),
                             results[index])))
        return failure();
    }
    return success();
  };
  if (failed(forEachPoint(op, in, runPoint)))
    return failure();
  return results;
}

static FailureOr<Arrays> runParallel(scf::ParallelOp op, Operands &in) {
  Arrays results(in[op.getInitVals()]);
  auto runPoint = [&](Arrays indices) -> LogicalResult {
    FailureOr<Arrays> terms =
        in.interpreter.run(op.getRegion(), std::move(indices));
    if (failed(terms))
      return failure();
    for (auto [result, term, reduction] : llvm::zip_equal(
             results, *terms, op.getBody()->getTerminator()->getRegions())) {
      FailureOr<Arrays> next = in.interpreter.run(reduction, {result, term});
      if (failed(next))
        return failure();
      result = next->front();
    }
    return success();
  };
  if (failed(forEachPoint(op, in, runPoint)))
    return failure();
  return results;
}

/// Returns what the reduction `kind` of an `affine.parallel` makes of two
/// values.
static FailureOr<Array> reduce(Location loc, arith::AtomicRMWKind kind,
                               const Array &a, const Array &b) {
  auto apply = [&](auto fn) {
    return compute(loc, a.getElementType(), {a, b}, fn);
  };
  using enum arith::AtomicRMWKind;
  switch (kind) {
  case addf:
    return apply([](double x, double y) { return x + y; });
  case mulf:
    return apply([](double x, double y) { return x * y; });
  case maximumf:
    return apply(maximum);
  case minimumf:
    return apply(minimum);
  case maxnumf:
    return apply(maximumNumber);
  case minnumf:
    return apply(minimumNumber);
  case addi:
    return apply([](uint64_t x, uint64_t y) { return x + y; });
  case muli:
    return apply([](uint64_t x, uint64_t y) { return x * y; });
  case maxs:
    return apply([](int64_t x, int64_t y) { return std::max(x, y); });
  case mins:
    return apply([](int64_t x, int64_t y) { return std::min(x, y); });
  case maxu:
    return apply([](uint64_t x, uint64_t y) { return std::max(x, y); });
  case minu:
    return apply([](uint64_t x, uint64_t y) { return std::min(x, y); });
  case andi:
    return apply([](int64_t x, int64_t y) { return x & y; });
  case ori:
    return apply([](int64_t x, int64_t y) { return x | y; });
  case xori:
    return apply([](int64_t x, int64_t y) { return x ^ y; });
  case assign:
    return b;
  }
  llvm_unreachable("unknown reduction");
}

static FailureOr<Arrays> runAffineParallel(affine::AffineParallelOp op,
                                           Operands &in) {
  Shape starts, ends;
  for (unsigned loop : llvm::seq(op.getNumDims())) {
    starts.push_back(
        getStart(op.getLowerBoundMap(loop), in[op.getLowerBoundsOperands()]));
    ends.push_back(
        getEnd(op.getUpperBoundMap(loop), in[op.getUpperBoundsOperands()]));
  }
  auto kinds = llvm::to_vector(
      op.getReductions().getAsValueRange<arith::AtomicRMWKindAttr>());
  Arrays results;
  OpBuilder builder(op.getContext());
  for (auto [kind, type] : llvm::zip_equal(kinds, op.getResultTypes())) {
    TypedAttr identity =
        isSupported(type)
            ? arith::getIdentityValueAttr(kind, type, builder, op.getLoc())
            : nullptr;
    if (!identity)
      return emitError(op.getLoc())
             << "--check cannot check the reduction '" << stringifyEnum(kind)
             << "' of " << type << "; use 'scf.parallel'";
    results.push_back(Array(type, {}, decodeElement(identity)));
  }
  auto runPoint = [&](Arrays indices) -> LogicalResult {
    FailureOr<Arrays> terms =
        in.interpreter.run(op.getRegion(), std::move(indices));
    if (failed(terms))
      return failure();
    for (auto [kind, result, term] : llvm::zip_equal(kinds, results, *terms))
      result = *reduce(op.getLoc(), kind, result, term);
    return success();
  };
  if (failed(forEachPoint(op, starts, ends, op.getSteps(), runPoint)))
    return failure();
  return results;
}

static FailureOr<Arrays> runWhile(scf::WhileOp op, Operands &in) {
  FailureOr<Arrays> carried = in.take(op.getInits());
  while (succeeded(carried)) {
    carried = in.interpreter.run(op.getBefore(), std::move(*carried));
    if (failed(carried))
      break;
    bool goesOn = carried->front().front();
    carried->erase(carried->begin());
    if (!goesOn)
      break;
    carried = in.interpreter.run(op.getAfter(), std::move(*carried));
  }
  return carried;
}

static FailureOr<Arrays> runTosaWhile(tosa::WhileOp op, Operands &in) {
  FailureOr<Arrays> carried = in.take(op.getInputList());
  while (succeeded(carried)) {
    FailureOr<Arrays> goesOn = in.interpreter.run(op.getCondGraph(), *carried);
    if (failed(goesOn))
      return failure();
    if (!goesOn->front().front())
      break;
    carried = in.interpreter.run(op.getBodyGraph(), std::move(*carried));
  }
  return carried;
}

void reference::addControlFlowOps(OpTable &ops) {
  ops.add(runCall);
  ops.add(runAssert);
  ops.add([](scf::ExecuteRegionOp op, Operands &in) {
    return runBranch(op.getRegion(), in);
  });
  ops.add([](scf::IfOp op, Operands &in) {
    return runBranch(in[op.getCondition()].front() ? op.getThenRegion()
                                                   : op.getElseRegion(),
                     in);
  });
  ops.add([](tosa::IfOp op, Operands &in) {
    Region &taken =
        in[op.getCondition()].front() ? op.getThenGraph() : op.getElseGraph();
    return in.interpreter.run(taken, in.take(op.getInputList()));
  });
  ops.add(runSwitch);
  ops.add(runAffineIf);
  ops.add(runFor);
  ops.add(runAffineFor);
  ops.add(runForall);
  ops.add(runParallel);
  ops.add(runAffineParallel);
  ops.add(runWhile);
  ops.add(runTosaWhile);
}
