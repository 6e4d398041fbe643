//===- MatrixForm.cpp - Fits sums of products to the matrix engine --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "FitToEngines.h"
#include "MatrixMatch.h"
#include "Rewriting.h"

#include "npu/Dialect/ScalarBody.h"
#include "npu/Transforms/Transforms.h"

#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/IRMapping.h"

#include <map>

using namespace mlir;
using namespace npu;

namespace {
/// The part of a body that computes a value from one tensor and from scalars.
struct Slice {
  /// Returns false if `value` needs anything else.
  bool add(linalg::GenericOp op, Value value);

  OpOperand *tensor = nullptr;
  IRMapping scalars;
  /// Each comes after those that it uses.
  SetVector<Operation *> ops;
};
} // namespace

bool Slice::add(linalg::GenericOp op, Value value) {
  if (value.getParentBlock() != op.getBlock())
    return true;
  if (Operation *source = value.getDefiningOp()) {
    if (ops.contains(source))
      return true;
    return isScalarOp(source) &&
           llvm::all_of(source->getOperands(),
                        [&](Value operand) { return add(op, operand); }) &&
           ops.insert(source);
  }
  OpOperand *operand = op.getMatchingOpOperand(cast<BlockArgument>(value));
  if (op.isScalar(operand)) {
    scalars.map(value, operand->get());
    return true;
  }
  OpOperand *other = std::exchange(tensor, operand);
  return op.isDpsInput(operand) && (!other || other == operand);
}

/// Computes `factor` for a whole tensor ahead of `op`. That serves a cast, such
/// as one from integers to floats, and a zero point that is not a constant.
static void hoistFactor(RewriterBase &rewriter, linalg::GenericOp op,
                        OpOperand &factor) {
  Value value = factor.get();
  Slice slice;
  if (succeeded(matchFactor(op, value)) || !isFactorType(value.getType()) ||
      !slice.add(op, value) || !slice.tensor)
    return;
  auto compute = [&](OpBuilder &body, Value element) {
    IRMapping mapping = slice.scalars;
    mapping.map(op.getMatchingBlockArgument(slice.tensor), element);
    for (Operation *nested : slice.ops)
      body.clone(*nested, mapping);
    return mapping.lookup(value);
  };
  Value hoisted = mapElements(rewriter, op.getLoc(), slice.tensor->get(),
                              value.getType(), compute);

  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  unsigned position = op.getNumDpsInputs();
  maps.insert(maps.begin() + position, op.getMatchingIndexingMap(slice.tensor));
  op.setIndexingMapsAttr(rewriter.getAffineMapArrayAttr(maps));
  op.getInputsMutable().append(hoisted);
  factor.set(
      op.getBlock()->insertArgument(position, value.getType(), op.getLoc()));
}

/// Merges the loops that the same operands have, such as the batch and the
/// heads of attention: the engine has one loop for each of those roles.
static void mergeLoops(RewriterBase &rewriter, linalg::GenericOp op) {
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  if (op.hasIndexSemantics() || !llvm::all_of(maps, [](AffineMap map) {
        return map.isProjectedPermutation();
      }))
    return;
  std::map<std::vector<bool>, ReassociationIndices> roles;
  for (auto [loop, iterator] : llvm::enumerate(op.getIteratorTypesArray())) {
    std::vector<bool> role = {linalg::isParallelIterator(iterator)};
    for (AffineMap map : maps)
      role.push_back(map.isFunctionOfDim(loop));
    roles[role].push_back(loop);
  }
  auto groups = llvm::to_vector(llvm::make_second_range(roles));
  if (groups.size() == op.getNumLoops())
    return;

  for (auto [operand, map] : llvm::zip_equal(op->getOpOperands(), maps)) {
    if (linalg::areDimSequencesPreserved(map, groups))
      continue;
    SmallVector<int64_t> permutation;
    for (const ReassociationIndices &group : groups)
      for (int64_t loop : group)
        if (std::optional<unsigned> dim =
                map.getResultPosition(rewriter.getAffineDimExpr(loop)))
          permutation.push_back(*dim);
    map = map.getSubMap(llvm::to_vector_of<unsigned>(permutation));
    operand.set(
        createTranspose(rewriter, op.getLoc(), operand.get(), permutation));
    if (op.isDpsInput(&operand))
      continue;
    Value result = op.getResult(0);
    result.setType(operand.get().getType());
    OpBuilder::InsertionGuard guard(rewriter);
    rewriter.setInsertionPointAfter(op);
    Value restored = createTranspose(rewriter, op.getLoc(), result,
                                     invertPermutationVector(permutation));
    rewriter.replaceAllUsesExcept(result, restored, restored.getDefiningOp());
  }
  op.setIndexingMapsAttr(rewriter.getAffineMapArrayAttr(maps));
  if (FailureOr<linalg::CollapseResult> collapsed =
          linalg::collapseOpIterationDims(op, groups, rewriter);
      succeeded(collapsed))
    rewriter.replaceOp(op, collapsed->results);
}

void npu::bringToMatrixForm(RewriterBase &rewriter, linalg::LinalgOp op) {
  linalg::GenericOp generic = generalize(rewriter, op);
  rewriter.setInsertionPoint(generic);
  for (OpOperand &factor : findProduct(generic)->getOpOperands().take_front(2))
    hoistFactor(rewriter, generic, factor);
  if (matchMatrix(generic).empty())
    mergeLoops(rewriter, generic);
}
