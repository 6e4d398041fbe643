//===- HostChecks.cpp - What the body of a host op may hold ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HostChecks.h"

#include "npu/Dialect/Work.h"

#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace npu;

template <typename TypeT>
static bool worksOn(Operation *op) {
  return llvm::any_of(op->getOperandTypes(), llvm::IsaPred<TypeT>) ||
         llvm::any_of(op->getResultTypes(), llvm::IsaPred<TypeT>);
}

static bool hasUncheckedAccess(Operation *op) {
  return worksOn<BaseMemRefType>(op) ||
         isa<LLVM::LLVMDialect>(op->getDialect()) ||
         (isa<vector::VectorDialect>(op->getDialect()) &&
          worksOn<TensorType>(op));
}

static bool hasLowering(Operation *op) {
  return !worksOn<TensorType>(op) || op->hasTrait<OpTrait::IsTerminator>() ||
         OpTrait::hasElementwiseMappableTraits(op) ||
         isa<bufferization::BufferizableOpInterface, linalg::PackOp,
             linalg::UnPackOp>(op);
}

/// No index of an empty tensor is in bounds, so none can be clamped.
static bool indexesNothing(Operation *op) {
  auto isEmpty = [](ShapedType type) { return type.getNumElements() == 0; };
  if (auto read = dyn_cast<tensor::ExtractOp>(op))
    return isEmpty(read.getTensor().getType());
  auto write = dyn_cast<tensor::InsertOp>(op);
  return write && isEmpty(write.getType());
}

static LogicalResult check(Operation *op) {
  auto refuse = [&] {
    return emitError(op->getLoc()) << "'" << op->getName() << "' ";
  };
  if (hasUncheckedAccess(op))
    return refuse() << "could reach any memory from the host; use linalg, "
                       "'tensor.extract' and 'tensor.insert' on tensors";
  if (!hasLowering(op))
    return refuse() << "has no lowering for the host in upstream MLIR; write "
                       "it with 'linalg.generic', 'tensor.extract' or "
                       "'tensor.insert'";
  if (indexesNothing(op))
    return refuse() << "indexes a tensor without elements; remove it";
  return success();
}

LogicalResult npu::checkHostBody(HostOp op) {
  WalkResult result = op.getBody()->walk<WalkOrder::PreOrder>(
      [](Operation *nested) -> WalkResult { return check(nested); });
  return failure(result.wasInterrupted() ||
                 failed(getHostWork(*op.getBody()).checkLimits(op)));
}
