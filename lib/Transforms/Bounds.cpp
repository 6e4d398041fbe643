//===- Bounds.cpp - Accesses that leave their tensors ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Bounds.h"

#include "mlir/Analysis/FlatLinearValueConstraints.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace npu;
using presburger::BoundType;

/// Returns true if `index` grows with each loop, too slowly to overflow.
static bool isMonotonic(AffineExpr index) {
  WalkResult result = index.walk([](AffineExpr part) {
    auto constant = dyn_cast<AffineConstantExpr>(part);
    bool grows = constant ? llvm::isUInt<16>(constant.getValue())
                          : part.getKind() != AffineExprKind::Mod;
    return grows ? WalkResult::advance() : WalkResult::interrupt();
  });
  return index.isPureAffine() && !result.wasInterrupted();
}

/// Returns true if `index` is in [0, `size`) at each point of the loops.
static bool staysWithin(AffineExpr index, ArrayRef<int64_t> extents,
                        int64_t size) {
  FlatLinearConstraints points;
  SmallVector<int64_t, 8> flat;
  if (!index.isPureAffine() ||
      failed(getFlattenedAffineExpr(index, extents.size(), /*numSymbols=*/0,
                                    &flat, &points)))
    return false;
  for (auto [loop, extent] : llvm::enumerate(extents)) {
    points.addBound(BoundType::LB, loop, 0);
    points.addBound(BoundType::UB, loop, extent - 1);
  }
  presburger::IntegerPolyhedron below = points, above = points;
  below.addBound(BoundType::UB, flat, -1);
  above.addBound(BoundType::LB, flat, size);
  return below.isIntegerEmpty() && above.isIntegerEmpty();
}

LogicalResult npu::checkMaps(linalg::LinalgOp op) {
  for (auto [operand, map] :
       llvm::zip_equal(op->getOpOperands(), op.getIndexingMapsArray()))
    for (auto [index, size] :
         llvm::zip_equal(map.getResults(), op.getShape(&operand)))
      if (!isMonotonic(index) &&
          !staysWithin(index, op.getStaticLoopRanges(), size))
        return emitError(op.getLoc())
               << "the indexing map " << AffineMapAttr::get(map)
               << " leaves operand " << operand.getOperandNumber() << ", "
               << operand.get().getType() << "; pad it, or shorten the loops";
  return success();
}

static LogicalResult checkSlice(OffsetSizeAndStrideOpInterface op,
                                ShapedType whole) {
  if (!op.getSizes().empty() || !op.getStrides().empty())
    return emitError(op.getLoc(), "the sizes and strides of the slice are not "
                                  "static; make them constants");
  if (llvm::is_contained(op.getStaticSizes(), 0))
    return success();
  for (auto [extent, offset, size, stride] :
       llvm::zip_equal(whole.getShape(), op.getStaticOffsets(),
                       op.getStaticSizes(), op.getStaticStrides())) {
    uint64_t reach =
        llvm::SaturatingMultiply<uint64_t>(size - 1, std::abs(stride));
    if (reach >= uint64_t(extent))
      return emitError(op.getLoc())
             << "a slice of " << size << " elements with a stride of " << stride
             << " fits nowhere in " << extent << "; make it smaller";
    if (stride < 0 && ShapedType::isStatic(offset) && reach > uint64_t(offset))
      return emitError(op.getLoc())
             << "a slice of " << size << " elements with a stride of " << stride
             << " runs past the start from offset " << offset
             << "; start it at " << reach << " or later";
  }
  return success();
}

LogicalResult npu::checkBounds(Operation *root) {
  WalkResult result = root->walk([](Operation *op) -> WalkResult {
    return llvm::TypeSwitch<Operation *, LogicalResult>(op)
        .Case([](linalg::LinalgOp op) {
          return op.hasPureTensorSemantics() ? checkMaps(op) : success();
        })
        .Case([](tensor::ExtractSliceOp read) {
          return checkSlice(read, read.getSourceType());
        })
        .Case<tensor::InsertSliceOp, tensor::ParallelInsertSliceOp>(
            [](auto write) { return checkSlice(write, write.getDestType()); })
        .Default(success());
  });
  return failure(result.wasInterrupted());
}
