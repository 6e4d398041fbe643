//===- NPU.h - The npu dialect --------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_DIALECT_NPU_H
#define NPU_DIALECT_NPU_H

#include "npu/Dialect/Buffers.h"
#include "npu/Dialect/Window.h"
#include "npu/Machine/Target.h"
#include "npu/Planner/Plan.h"
#include "npu/Planner/Slide.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

#include "npu/Dialect/NPUEnums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "npu/Dialect/NPUAttrs.h.inc"

#define GET_TYPEDEF_CLASSES
#include "npu/Dialect/NPUTypes.h.inc"

namespace npu {
class CommandOpInterface;

// The methods that the interfaces of commands inherit.
namespace detail {
npu_queue getQueue(mlir::Operation *op);
CommandState getState(mlir::Operation *op);
CommandOpInterface rebuild(mlir::Operation *op, mlir::OpBuilder &builder,
                           const CommandState &state);
} // namespace detail
} // namespace npu

#include "npu/Dialect/NPUDialect.h.inc"
#include "npu/Dialect/NPUInterfaces.h.inc"

#define GET_OP_CLASSES
#include "npu/Dialect/NPUOps.h.inc"

namespace npu {

/// Returns the target of the module around `op`, or the default.
Target getTarget(mlir::Operation *op);

/// Returns the row of the report that `op` is charged to, or -1.
int64_t getLayerIndex(mlir::Operation *op);

/// Creates the descriptor op with as few levels as `state` has.
DmaOpInterface createDma(mlir::OpBuilder &builder, mlir::Location loc,
                         const CommandState &state);

/// Creates a chain that yields `tokens`, and moves `descriptors` into it.
DmaChainOp createChain(mlir::OpBuilder &builder, mlir::Location loc,
                       llvm::ArrayRef<mlir::Operation *> descriptors,
                       mlir::ValueRange tokens);

/// Returns true if an input and an output with these letters are in one layout,
/// as the matrix engine demands.
bool isSameLayout(llvm::StringRef input, llvm::StringRef output);

} // namespace npu

#endif // NPU_DIALECT_NPU_H
