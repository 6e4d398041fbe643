//===- Rewriting.cpp - Builds linalg on tensors ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Rewriting.h"

#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace npu;

Value npu::createEmpty(OpBuilder &builder, Location loc,
                       ArrayRef<int64_t> shape, Type elementType) {
  return tensor::EmptyOp::create(builder, loc, shape, elementType);
}

Value npu::createSlice(OpBuilder &builder, Location loc, Value tensor,
                       const Box &box) {
  if (box.sizes == cast<ShapedType>(tensor.getType()).getShape())
    return tensor;
  MLIRContext *context = builder.getContext();
  return tensor::ExtractSliceOp::create(
      builder, loc, tensor, getAsIndexOpFoldResult(context, box.offsets),
      getAsIndexOpFoldResult(context, box.sizes),
      getAsIndexOpFoldResult(context, box.steps));
}

Value npu::createInsertion(OpBuilder &builder, Location loc, const Piece &piece,
                           Value whole) {
  MLIRContext *context = builder.getContext();
  return tensor::InsertSliceOp::create(
      builder, loc, piece.value, whole,
      getAsIndexOpFoldResult(context, piece.box.offsets),
      getAsIndexOpFoldResult(context, piece.box.sizes),
      getAsIndexOpFoldResult(context, piece.box.steps));
}

Value npu::createTranspose(OpBuilder &builder, Location loc, Value tensor,
                           ArrayRef<int64_t> permutation) {
  auto type = cast<ShapedType>(tensor.getType());
  Value empty =
      createEmpty(builder, loc, applyPermutation(type.getShape(), permutation),
                  type.getElementType());
  return linalg::TransposeOp::create(builder, loc, tensor, empty, permutation)
      ->getResult(0);
}

Value npu::createPointwise(
    OpBuilder &builder, Location loc, ShapedType resultType, ValueRange inputs,
    ArrayRef<AffineMap> maps,
    function_ref<Value(OpBuilder &, ValueRange)> compute) {
  SmallVector<AffineMap> allMaps(maps);
  allMaps.push_back(builder.getMultiDimIdentityMap(resultType.getRank()));
  Value empty = createEmpty(builder, loc, resultType.getShape(),
                            resultType.getElementType());
  return linalg::GenericOp::create(
             builder, loc, resultType, inputs, empty, allMaps,
             SmallVector<utils::IteratorType>(resultType.getRank(),
                                              utils::IteratorType::parallel),
             [&](OpBuilder &body, Location, ValueRange arguments) {
               linalg::YieldOp::create(body, loc, compute(body, arguments));
             })
      .getResult(0);
}

std::pair<Value, AffineMap> npu::createVector(OpBuilder &builder,
                                              linalg::LinalgOp op,
                                              ArrayRef<int64_t> channels,
                                              ArrayRef<float> values) {
  AffineMap byLoop = AffineMap::getFilteredIdentityMap(
      builder.getContext(), channels.size(),
      [&](AffineDimExpr loop) { return channels[loop.getPosition()] != 1; });
  auto type =
      RankedTensorType::get(byLoop.compose(channels), builder.getF32Type());
  return {arith::ConstantOp::create(builder, op.getLoc(),
                                    DenseElementsAttr::get(type, values)),
          byLoop.compose(inverseAndBroadcastProjectedPermutation(
              op.getIndexingMapsArray().back()))};
}

linalg::GenericOp npu::generalize(RewriterBase &rewriter, linalg::LinalgOp op) {
  if (auto generic = dyn_cast<linalg::GenericOp>(*op))
    return generic;
  OpBuilder::InsertionGuard guard(rewriter);
  rewriter.setInsertionPoint(op);
  return *linalg::generalizeNamedOp(rewriter, op);
}

bool npu::hasPlainMap(linalg::LinalgOp op, OpOperand &operand) {
  return op.getMatchingIndexingMap(&operand).isProjectedPermutation(
      /*allowZeroInResults=*/true);
}

/// Returns the box of an operand with a plain `map` that `loops` visit.
static Box project(const Box &loops, AffineMap map) {
  Box box = Box::getWhole(SmallVector<int64_t>(map.getNumResults(), 1));
  for (auto [dim, index] : llvm::enumerate(map.getResults())) {
    if (auto loop = dyn_cast<AffineDimExpr>(index)) {
      box.offsets[dim] = loops.offsets[loop.getPosition()];
      box.sizes[dim] = loops.sizes[loop.getPosition()];
      box.steps[dim] = loops.steps[loop.getPosition()];
    }
  }
  return box;
}

Box npu::getResultBox(linalg::LinalgOp op, const Box &loops) {
  return project(loops, op.getMatchingIndexingMap(op.getDpsInitOperand(0)));
}

linalg::GenericOp npu::createPart(RewriterBase &rewriter, linalg::GenericOp op,
                                  const Box &box, OpOperand *given,
                                  Value replacement) {
  Location loc = op.getLoc();
  auto operands =
      llvm::map_to_vector(op->getOpOperands(), [&](OpOperand &operand) {
        if (&operand == given)
          return replacement;
        if (op.isScalar(&operand))
          return operand.get();
        return createSlice(rewriter, loc, operand.get(),
                           project(box, op.getMatchingIndexingMap(&operand)));
      });
  auto part = cast<linalg::GenericOp>(rewriter.clone(*op));
  part->setOperands(operands);
  part.getResult(0).setType(operands.back().getType());

  OpBuilder::InsertionGuard guard(rewriter);
  for (auto index : llvm::to_vector(part.getOps<linalg::IndexOp>())) {
    rewriter.setInsertionPoint(index);
    auto constant = [&](ArrayRef<int64_t> amounts) -> Value {
      return arith::ConstantIndexOp::create(rewriter, loc,
                                            amounts[index.getDim()]);
    };
    Value own = linalg::IndexOp::create(rewriter, loc, index.getDim());
    Value scaled =
        rewriter.createOrFold<arith::MulIOp>(loc, own, constant(box.steps));
    rewriter.replaceOp(index, rewriter.createOrFold<arith::AddIOp>(
                                  loc, scaled, constant(box.offsets)));
  }
  return part;
}

void npu::eraseDeadOps(Block &block) {
  // Users come before what they use, so one pass erases a whole chain.
  // `Block::walk` would visit the block's own ops forwards with any iterator.
  for (Operation &root : llvm::make_early_inc_range(llvm::reverse(block)))
    root.walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
      if (isOpTriviallyDead(op))
        op->erase();
    });
}
