//===- Assertions.cpp - Keeps assertions out of the engines' way ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Assertions.h"
#include "ConstantFolder.h"
#include "MatrixMatch.h"
#include "Rewriting.h"
#include "VectorMatch.h"

#include "npu/Dialect/ScalarBody.h"

#include "mlir/Analysis/SliceAnalysis.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/SmallBitVector.h"

using namespace mlir;
using namespace npu;

static SmallVector<cf::AssertOp> getAssertions(linalg::LinalgOp op) {
  return llvm::to_vector(op.getBlock()->getOps<cf::AssertOp>());
}

/// A comparison of scalars that stayed outside the body would run on the host.
static void sinkComparison(cf::AssertOp assertion) {
  Operation *comparison = assertion.getArg().getDefiningOp();
  if (onlyFeedsAssertions(comparison) &&
      comparison->getBlock() != assertion->getBlock())
    assertion.getArgMutable().assign(
        OpBuilder(assertion).clone(*comparison)->getResult(0));
}

static bool alwaysHolds(linalg::LinalgOp op, cf::AssertOp assertion) {
  ConstantFolder constants(op.getContext());
  std::optional<TensorView> view = constants.get(op, assertion.getArg());
  return view && view->splat && cast<BoolAttr>(view->splat).getValue();
}

static bool isMatrixOpButForAssertions(linalg::LinalgOp op,
                                       const Target &target) {
  if (!op.getNumReductionLoops())
    return false;
  OwningOpRef<Operation *> copy = op->clone();
  auto bare = cast<linalg::LinalgOp>(*copy);
  for (cf::AssertOp assertion : getAssertions(bare))
    assertion.erase();
  eraseDeadOps(*bare.getBlock());
  // A sum of products that the vector engine takes stays there.
  return !matchMatrix(bare).empty() ||
         (findProduct(bare) &&
          !llvm::expectedToOptional(matchVector(op, target)));
}

/// Moves `assertion` to a new op before `op`, with only the operands and the
/// loops that it depends on. It stays if it depends on a partial result.
static void moveToOwnOp(linalg::LinalgOp op, cf::AssertOp assertion) {
  Block *body = op.getBlock();
  BackwardSliceOptions options(
      [&](Operation *source) { return source->getBlock() == body; });
  options.inclusive = options.omitBlockArguments = true;
  options.omitUsesFromAbove = false;
  SetVector<Operation *> slice;
  (void)getBackwardSlice(assertion, &slice, options);
  if (llvm::any_of(slice, std::mem_fn(&Operation::getNumRegions)))
    return;

  SmallVector<Value> inputs, arguments;
  SmallVector<AffineMap> maps;
  for (OpOperand *operand : op.getOpOperandsMatchingBBargs()) {
    BlockArgument argument = op.getMatchingBlockArgument(operand);
    if (llvm::none_of(argument.getUsers(),
                      [&](Operation *user) { return slice.contains(user); }))
      continue;
    if (op.isDpsInit(operand))
      return;
    inputs.push_back(operand->get());
    arguments.push_back(argument);
    maps.push_back(op.getMatchingIndexingMap(operand));
  }

  // The loops that it does not need keep one step, so no map has to change.
  llvm::SmallBitVector isNeeded(op.getNumLoops());
  for (AffineMap map : maps)
    isNeeded |= ~getUnusedDimsBitVector(map);
  for (Operation *source : slice)
    if (auto index = dyn_cast<linalg::IndexOp>(source))
      isNeeded.set(index.getDim());
  SmallVector<int64_t> shape = op.getStaticLoopRanges();
  for (auto [loop, extent] : llvm::enumerate(shape))
    extent = isNeeded[loop] ? extent : 1;

  OpBuilder builder(op);
  createPointwise(builder, op.getLoc(),
                  RankedTensorType::get(shape, builder.getI1Type()), inputs,
                  maps, [&](OpBuilder &inside, ValueRange elements) {
                    IRMapping mapping;
                    mapping.map(arguments, elements);
                    for (Operation *source : slice)
                      inside.clone(*source, mapping);
                    return arith::ConstantOp::create(inside, op.getLoc(),
                                                     inside.getBoolAttr(true));
                  });
  assertion.erase();
}

void npu::fitAssertions(Block &block, const Target &target) {
  for (auto op : llvm::to_vector(block.getOps<linalg::LinalgOp>())) {
    if (!hasAssertion(op) || !op.hasPureTensorSemantics() ||
        llvm::is_contained(op.getStaticLoopRanges(), 0))
      continue;
    bool mustMove =
        !op->getNumResults() || isMatrixOpButForAssertions(op, target);
    for (cf::AssertOp assertion : getAssertions(op)) {
      sinkComparison(assertion);
      if (alwaysHolds(op, assertion))
        assertion.erase();
      else if (mustMove)
        moveToOwnOp(op, assertion);
    }
    eraseDeadOps(*op.getBlock());
    if (isOpTriviallyDead(op))
      op.erase();
  }
}
