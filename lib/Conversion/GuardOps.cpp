//===- GuardOps.cpp - Keeps undefined results from trapping ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Conversion/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace npu {
#define GEN_PASS_DEF_GUARDOPSPASS
#include "npu/Conversion/Passes.h.inc"
} // namespace npu

static void guardDivision(Operation *op, bool isSigned) {
  Value dividend = op->getOperand(0), divisor = op->getOperand(1);
  if (APInt known; matchPattern(divisor, m_ConstantInt(&known)) &&
                   known.isStrictlyPositive())
    return;
  ImplicitLocOpBuilder b(op->getLoc(), op);
  Type element = getElementTypeOrSelf(divisor);
  unsigned bits = element.isIndex() ? IndexType::kInternalStorageBitWidth
                                    : element.getIntOrFloatBitWidth();
  auto constant = [&](const APInt &value) {
    return createScalarOrSplatConstant(b, b.getLoc(), divisor.getType(), value);
  };
  auto equals = [&](Value operand, const APInt &value) -> Value {
    return arith::CmpIOp::create(b, arith::CmpIPredicate::eq, operand,
                                 constant(value));
  };
  Value traps = equals(divisor, APInt::getZero(bits));
  if (isSigned) {
    Value isLowest = equals(dividend, APInt::getSignedMinValue(bits));
    Value overflows = arith::AndIOp::create(
        b, isLowest, equals(divisor, APInt::getAllOnes(bits)));
    traps = arith::OrIOp::create(b, traps, overflows);
  }
  op->setOperand(
      1, arith::SelectOp::create(b, traps, constant(APInt(bits, 1)), divisor));
}

static void clampIndex(OpOperand &index, int64_t first, int64_t last) {
  // Only slices may be among the parallel writes of a loop.
  Operation *user = index.getOwner();
  ImplicitLocOpBuilder b(
      user->getLoc(),
      isa<tensor::ParallelInsertSliceOp>(user) ? user->getParentOp() : user);
  index.set(arith::MinUIOp::create(
      b, index.get(),
      arith::ConstantIndexOp::create(b, std::max<int64_t>(last, 0))));
  if (first > 0)
    index.set(arith::MaxUIOp::create(b, index.get(),
                                     arith::ConstantIndexOp::create(b, first)));
}

static void guardElement(MutableOperandRange indices, ShapedType type) {
  for (auto [index, size] : llvm::zip_equal(indices, type.getShape()))
    if (ShapedType::isStatic(size))
      clampIndex(index, 0, size - 1);
}

template <typename SliceOp>
static void guardSlice(SliceOp op, ShapedType whole) {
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

static void guard(Operation *op) {
  llvm::TypeSwitch<Operation *>(op)
      .Case<arith::DivSIOp, arith::RemSIOp, arith::CeilDivSIOp,
            arith::FloorDivSIOp>([](Operation *division) {
        guardDivision(division, /*isSigned=*/true);
      })
      .Case<arith::DivUIOp, arith::RemUIOp, arith::CeilDivUIOp>(
          [](Operation *division) {
            guardDivision(division, /*isSigned=*/false);
          })
      .Case([](tensor::ExtractOp read) {
        guardElement(read.getIndicesMutable(), read.getTensor().getType());
      })
      .Case([](tensor::InsertOp write) {
        guardElement(write.getIndicesMutable(), write.getType());
      })
      .Case([](tensor::ExtractSliceOp read) {
        guardSlice(read, read.getSourceType());
      })
      .Case<tensor::InsertSliceOp, tensor::ParallelInsertSliceOp>(
          [](auto write) { guardSlice(write, write.getDestType()); });
}

namespace {
struct GuardOps : npu::impl::GuardOpsPassBase<GuardOps> {
  void runOnOperation() override { getOperation()->walk(guard); }
};
} // namespace
