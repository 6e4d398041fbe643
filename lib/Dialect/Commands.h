//===- Commands.h - What the command ops share ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_DIALECT_COMMANDS_H
#define NPU_LIB_DIALECT_COMMANDS_H

#include "npu/Dialect/NPU.h"

namespace npu::detail {

void getCommandEffects(
    CommandOpInterface op,
    llvm::SmallVectorImpl<mlir::MemoryEffects::EffectInstance> &effects);
mlir::ParseResult parseCommand(mlir::OpAsmParser &parser,
                               mlir::OperationState &result,
                               std::array<int32_t, 3> &segments,
                               llvm::SmallVectorImpl<int64_t> &amounts,
                               int64_t &layer);
void printCommand(mlir::OpAsmPrinter &printer, CommandOpInterface op);
mlir::LogicalResult verifyCommand(CommandOpInterface op);

/// Checks that the machine can address a buffer of `type`.
mlir::LogicalResult verifyBufferType(mlir::Operation *op,
                                     mlir::MemRefType type);

/// Returns the `letters` of a buffer of `type` in the order in which its
/// dimensions lie, outermost first. One that does not step keeps its place.
std::string sortByStride(llvm::StringRef letters, mlir::MemRefType type);

/// Parses an integer, or an index value, which is resolved.
mlir::ParseResult parseAmount(mlir::OpAsmParser &parser, Amount &amount);
void printAmount(mlir::OpAsmPrinter &printer, Amount amount);

} // namespace npu::detail

#endif // NPU_LIB_DIALECT_COMMANDS_H
