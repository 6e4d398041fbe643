//===- ClampIndices.cpp - Keeps accesses within their tensors -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Freeze.h"

#include "npu/Conversion/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace npu {
#define GEN_PASS_DEF_CLAMPINDICESPASS
#include "npu/Conversion/Passes.h.inc"
} // namespace npu

static void clampIndex(OpOperand &index, int64_t first, int64_t last) {
  // Only slices may be among the parallel writes of a loop.
  Operation *user = index.getOwner();
  ImplicitLocOpBuilder b(
      user->getLoc(),
      isa<tensor::ParallelInsertSliceOp>(user) ? user->getParentOp() : user);
  index.set(arith::MinUIOp::create(
      b, npu::freeze(b, index.get()),
      arith::ConstantIndexOp::create(b, std::max<int64_t>(last, 0))));
  if (first > 0)
    index.set(arith::MaxUIOp::create(b, index.get(),
                                     arith::ConstantIndexOp::create(b, first)));
}

static void clampElement(MutableOperandRange indices, ShapedType type) {
  for (auto [index, size] : llvm::zip_equal(indices, type.getShape()))
    if (ShapedType::isStatic(size))
      clampIndex(index, 0, size - 1);
}

template <typename SliceOp>
static void clampSlice(SliceOp op, ShapedType whole) {
  unsigned numDynamic = 0;
  for (auto [offset, extent, size, step] :
       llvm::zip_equal(op.getStaticOffsets(), whole.getShape(),
                       op.getStaticSizes(), op.getStaticStrides())) {
    if (ShapedType::isStatic(offset))
      continue;
    OpOperand &operand = op.getOffsetsMutable()[numDynamic++];
    if (extent <= 0 || size <= 0 || ShapedType::isDynamic(step))
      continue;
    int64_t reach = (size - 1) * step;
    clampIndex(operand, /*first=*/-reach,
               extent - 1 - std::max<int64_t>(reach, 0));
  }
}

static void clamp(Operation *op) {
  llvm::TypeSwitch<Operation *>(op)
      .Case([](tensor::ExtractOp read) {
        clampElement(read.getIndicesMutable(), read.getTensor().getType());
      })
      .Case([](tensor::InsertOp write) {
        clampElement(write.getIndicesMutable(), write.getType());
      })
      .Case([](tensor::DimOp dim) {
        if (auto type = dyn_cast<RankedTensorType>(dim.getSource().getType()))
          clampIndex(dim.getIndexMutable(), 0, type.getRank() - 1);
      })
      .Case([](tensor::ExtractSliceOp read) {
        clampSlice(read, read.getSourceType());
      })
      .Case<tensor::InsertSliceOp, tensor::ParallelInsertSliceOp>(
          [](auto write) { clampSlice(write, write.getDestType()); });
}

namespace {
struct ClampIndices : npu::impl::ClampIndicesPassBase<ClampIndices> {
  void runOnOperation() override { getOperation()->walk(clamp); }
};
} // namespace
