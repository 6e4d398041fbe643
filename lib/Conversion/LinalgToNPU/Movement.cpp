//===- Movement.cpp - Recognises ops that only move elements --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Movement.h"

#include "npu/Dialect/ScalarBody.h"

#include "mlir/IR/Matchers.h"

#include <numeric>

using namespace mlir;
using namespace npu;

bool npu::isReshape(Operation *op) {
  return isa_and_nonnull<tensor::CastOp, tensor::CollapseShapeOp,
                         tensor::ExpandShapeOp, tensor::ReshapeOp>(op);
}

/// Returns true if each point of `op` has its own element of `operand`.
static bool isVisitedOnce(linalg::LinalgOp op, OpOperand *operand) {
  AffineMap map = op.getMatchingIndexingMap(operand);
  SmallVector<int64_t> extents = op.getStaticLoopRanges();
  for (auto [loop, extent] : llvm::enumerate(extents))
    if (extent != 1 && !map.isFunctionOfDim(loop))
      return false;
  return map.isProjectedPermutation(/*allowZeroInResults=*/true) &&
         llvm::product_of(op.getShape(operand)) == llvm::product_of(extents);
}

bool npu::isPointwise(linalg::LinalgOp op) {
  return op && op.hasPureTensorSemantics() && op->getNumResults() == 1 &&
         isMemoryEffectFree(op) && isVisitedOnce(op, op.getDpsInitOperand(0));
}

bool npu::keepsOrder(linalg::LinalgOp op, OpOperand &operand) {
  auto getLoops = [&](OpOperand *used) {
    SmallVector<AffineExpr> loops;
    for (auto [index, size] : llvm::zip_equal(
             op.getMatchingIndexingMap(used).getResults(), op.getShape(used)))
      if (size != 1)
        loops.push_back(index);
    return loops;
  };
  return isPointwise(op) && isVisitedOnce(op, &operand) &&
         getLoops(&operand) == getLoops(op.getDpsInitOperand(0));
}

OpOperand *npu::findPointwiseUse(Operation *op) {
  if (op->getNumResults() != 1 || !op->hasOneUse())
    return nullptr;
  OpOperand *use = &*op->use_begin();
  auto user = dyn_cast<linalg::LinalgOp>(use->getOwner());
  return user && user->getBlock() == op->getBlock() &&
                 user.hasPureTensorSemantics() &&
                 !user.getNumReductionLoops() && isVisitedOnce(user, use)
             ? use
             : nullptr;
}

TypedAttr npu::getConstantValue(Value value) {
  TypedAttr constant;
  return matchPattern(value, m_Constant(&constant)) &&
                 constant.getType() == value.getType()
             ? constant
             : nullptr;
}

Value npu::getYielded(linalg::LinalgOp op) {
  return op.getBlock()->getTerminator()->getOperand(0);
}

OpOperand *npu::getOperandOf(linalg::LinalgOp op, Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  return argument && argument.getOwner() == op.getBlock()
             ? op.getMatchingOpOperand(argument)
             : nullptr;
}

OpOperand *npu::matchPermutation(Operation *op) {
  auto linalgOp = dyn_cast_if_present<linalg::LinalgOp>(op);
  if (!isPointwise(linalgOp))
    return nullptr;
  OpOperand *operand = getOperandOf(linalgOp, getYielded(linalgOp));
  return operand && !linalgOp.isScalar(operand) &&
                 isVisitedOnce(linalgOp, operand)
             ? operand
             : nullptr;
}

tensor::ExtractOp npu::matchExtraction(Operation *op) {
  auto linalgOp = dyn_cast_if_present<linalg::LinalgOp>(op);
  if (!isPointwise(linalgOp))
    return {};
  auto extract = getYielded(linalgOp).getDefiningOp<tensor::ExtractOp>();
  return extract && extract.getTensor().getParentBlock() != linalgOp.getBlock()
             ? extract
             : nullptr;
}

bool npu::isForwardSlice(OffsetSizeAndStrideOpInterface op) {
  return op.getOffsets().empty() && op.getSizes().empty() &&
         op.getStrides().empty() &&
         llvm::all_of(op.getStaticStrides(),
                      [](int64_t step) { return step > 0; });
}

bool npu::isUniformPadding(tensor::PadOp pad) {
  return pad.getLow().empty() && pad.getHigh().empty() &&
         pad.getConstantPaddingValue() && !hasAssertion(pad);
}

TypedAttr npu::getConstantPadding(tensor::PadOp pad) {
  return isUniformPadding(pad) ? getConstantValue(pad.getConstantPaddingValue())
                               : nullptr;
}

Box Box::getWhole(ArrayRef<int64_t> shape) {
  return {SmallVector<int64_t>(shape.size()), SmallVector<int64_t>(shape),
          SmallVector<int64_t>(shape.size(), 1)};
}

Box Box::of(OffsetSizeAndStrideOpInterface op) {
  return {SmallVector<int64_t>(op.getStaticOffsets()),
          SmallVector<int64_t>(op.getStaticSizes()),
          SmallVector<int64_t>(op.getStaticStrides())};
}

/// May be true of two sparse boxes that only just miss each other.
bool Box::intersects(const Box &other) const {
  auto getLast = [](const Box &box, size_t dim) {
    return box.offsets[dim] + (box.sizes[dim] - 1) * box.steps[dim];
  };
  return llvm::all_of(llvm::seq(offsets.size()), [&](size_t dim) {
    return offsets[dim] <= getLast(other, dim) &&
           other.offsets[dim] <= getLast(*this, dim) &&
           (offsets[dim] - other.offsets[dim]) %
                   std::gcd(steps[dim], other.steps[dim]) ==
               0;
  });
}

/// Each border lies within the borders of the dimensions outside it.
static Assembly getAssembly(tensor::PadOp pad) {
  Assembly assembly;
  Box box = Box::getWhole(pad.getResultType().getShape());
  for (const auto &[dim, low, size, high] :
       llvm::enumerate(pad.getStaticLow(), pad.getSourceType().getShape(),
                       pad.getStaticHigh())) {
    for (auto border : {std::pair(int64_t{0}, low), {low + size, high}}) {
      std::tie(box.offsets[dim], box.sizes[dim]) = border;
      assembly.pieces.push_back({pad.getConstantPaddingValue(), box});
    }
    box.offsets[dim] = low;
    box.sizes[dim] = size;
  }
  assembly.pieces.push_back({pad.getSource(), box});
  return assembly;
}

/// Returns the constant that every element of `tensor` is, or null.
static TypedAttr getFiller(Value tensor) {
  if (SplatElementsAttr splat; matchPattern(tensor, m_Constant(&splat)))
    return splat.getSplatValue<TypedAttr>();
  auto fill = tensor.getDefiningOp<linalg::FillOp>();
  return fill ? getConstantValue(fill.value()) : nullptr;
}

std::optional<Spread> npu::matchSpread(Value tensor) {
  Spread spread;
  if (auto pad = tensor.getDefiningOp<tensor::PadOp>()) {
    spread = {getAssembly(pad).pieces.back(), getConstantPadding(pad)};
  } else if (auto insert = tensor.getDefiningOp<tensor::InsertSliceOp>();
             insert && isForwardSlice(insert) &&
             insert.getSourceType().getRank() == insert.getType().getRank()) {
    spread = {{insert.getSource(), Box::of(insert)},
              getFiller(insert.getDest())};
  }
  if (!spread.filler || llvm::is_contained(spread.piece.box.sizes, 0) ||
      spread.filler.getType() !=
          cast<ShapedType>(tensor.getType()).getElementType())
    return std::nullopt;
  return spread;
}

bool npu::isOverwritten(Operation *op) {
  auto insert = dyn_cast_if_present<tensor::InsertSliceOp>(op);
  if (!insert || !isForwardSlice(insert) || !op->hasOneUse())
    return false;
  auto next = dyn_cast<tensor::InsertSliceOp>(*op->user_begin());
  return next && next.getDest() == insert && isForwardSlice(next) &&
         next->getBlock() == op->getBlock();
}

static bool areDisjoint(ArrayRef<Piece> pieces) {
  constexpr size_t kMaxCompared = 1024;
  for (auto [index, piece] : llvm::enumerate(pieces))
    for (const Piece &earlier : pieces.take_front(index))
      if (index > kMaxCompared || piece.box.intersects(earlier.box))
        return false;
  return true;
}

std::optional<Assembly> npu::matchAssembly(Operation *op) {
  if (auto pad = dyn_cast<tensor::PadOp>(op); pad && isUniformPadding(pad))
    return getAssembly(pad);
  Assembly assembly;
  if (auto concat = dyn_cast<tensor::ConcatOp>(op)) {
    int64_t offset = 0;
    for (Value input : concat.getInputs()) {
      Box box = Box::getWhole(cast<ShapedType>(input.getType()).getShape());
      box.offsets[concat.getDim()] =
          std::exchange(offset, offset + box.sizes[concat.getDim()]);
      assembly.pieces.push_back({input, box});
    }
    return assembly;
  }

  auto insert = dyn_cast<tensor::InsertSliceOp>(op);
  if (!insert || !isForwardSlice(insert) || isOverwritten(insert))
    return std::nullopt;
  int64_t numUnwritten = insert.getType().getNumElements();
  do {
    assembly.pieces.push_back({insert.getSource(), Box::of(insert)});
    numUnwritten -= insert.getSourceType().getNumElements();
    assembly.background = insert.getDest();
    insert = assembly.background.getDefiningOp<tensor::InsertSliceOp>();
  } while (isOverwritten(insert));
  if (numUnwritten == 0 &&
      assembly.background.getDefiningOp<tensor::EmptyOp>() &&
      areDisjoint(assembly.pieces))
    assembly.background = nullptr;
  std::reverse(assembly.pieces.begin(), assembly.pieces.end());
  return assembly;
}
