//===- ScalarBody.cpp - What the vector engine can run --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Dialect/ScalarBody.h"

#include "npu/Dialect/Buffers.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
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
  if (isa<memref::LoadOp, cf::AssertOp>(op))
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

bool npu::onlyFeedsAssertions(Operation *op) {
  return isa_and_nonnull<arith::CmpIOp, arith::CmpFOp>(op) &&
         !op->use_empty() &&
         llvm::all_of(op->getUsers(), llvm::IsaPred<cf::AssertOp>);
}

bool npu::hasAssertion(Operation *op) {
  return op->walk([](cf::AssertOp) { return WalkResult::interrupt(); })
      .wasInterrupted();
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
