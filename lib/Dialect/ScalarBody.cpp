//===- ScalarBody.cpp - What the vector engine can run --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Dialect/ScalarBody.h"

#include "npu/Dialect/Buffers.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/BuiltinOps.h"

using namespace mlir;
using namespace npu;

bool npu::differInSignAlone(Type lhs, Type rhs) {
  return isa<IntegerType>(lhs) && rhs.isInteger(lhs.getIntOrFloatBitWidth());
}

bool npu::isScalarOp(Operation *op) {
  if (isa<UnrealizedConversionCastOp>(op))
    return op->getNumOperands() == 1 && op->getNumResults() == 1 &&
           differInSignAlone(op->getOperand(0).getType(),
                             op->getResult(0).getType());
  if (isa<memref::LoadOp>(op))
    return true;
  if (!isa_and_nonnull<arith::ArithDialect, math::MathDialect>(
          op->getDialect()) &&
      !isa<tosa::ApplyScaleOp>(op))
    return false;
  return (isa<arith::ConstantOp>(op) ||
          op->hasTrait<OpTrait::Vectorizable>()) &&
         llvm::all_of(op->getOperandTypes(), isSupportedElementType) &&
         llvm::all_of(op->getResultTypes(), isSupportedElementType);
}

static int64_t getWeight(Operation *op) {
  if (isa<CastOpInterface, UnrealizedConversionCastOp>(op))
    return 0;
  if (isa<arith::DivFOp, arith::DivSIOp, arith::DivUIOp, arith::CeilDivSIOp,
          arith::CeilDivUIOp, arith::FloorDivSIOp, arith::RemFOp,
          arith::RemSIOp, arith::RemUIOp>(op))
    return 4;
  if (!isa_and_nonnull<math::MathDialect>(op->getDialect()))
    return 1;
  bool isSimple =
      isa<math::AbsFOp, math::AbsIOp, math::CeilOp, math::ClampFOp,
          math::CopySignOp, math::CountLeadingZerosOp,
          math::CountTrailingZerosOp, math::CtPopOp, math::FloorOp, math::FmaOp,
          math::IsFiniteOp, math::IsInfOp, math::IsNaNOp, math::IsNormalOp,
          math::RoundEvenOp, math::RoundOp, math::TruncOp>(op);
  return isSimple ? 1 : 4;
}

int64_t npu::countOps(Block &body) {
  llvm::SmallPtrSet<Operation *, 8> invariant;
  int64_t count = 0;
  body.walk([&](Operation *op) {
    if (op->hasTrait<OpTrait::IsTerminator>())
      return;
    bool isInvariant =
        op->hasTrait<OpTrait::ConstantLike>() ||
        (op->getNumOperands() &&
         llvm::all_of(op->getOperands(), [&](Value operand) {
           return invariant.contains(operand.getDefiningOp()) ||
                  !body.getParent()->isAncestor(operand.getParentRegion());
         }));
    if (isInvariant)
      invariant.insert(op);
    else
      count += getWeight(op);
  });
  return count;
}

bool npu::onlyNarrows(Block &body) {
  if (body.getNumArguments() != 1 || !llvm::hasNItems(body, 2) ||
      body.back().getNumOperands() != 1)
    return false;
  Operation *op = &body.front();
  if (body.back().getOperand(0).getDefiningOp() != op)
    return false;
  if (auto round = dyn_cast<arith::TruncFOp>(op))
    return !round.getRoundingmode();
  return isa<arith::TruncIOp>(op) &&
         op->getResult(0).getType().getIntOrFloatBitWidth() % 8 == 0;
}
