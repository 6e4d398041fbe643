//===- Entry.h - The symbols of a converted program -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_CONVERSION_ENTRY_H
#define NPU_CONVERSION_ENTRY_H

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/BuiltinOps.h"

namespace npu {

/// The symbols of a converted program are its name with these after it. Its
/// entry takes a driver, the scratch area, the arguments and the results, and
/// returns an `npu_status`.
constexpr llvm::StringLiteral kEntrySuffix = ".run";
constexpr llvm::StringLiteral kTableSuffix = ".table";
constexpr llvm::StringLiteral kConstantsSuffix = ".constants";

/// Returns the entry of each program in `module` that has been converted.
llvm::SmallVector<mlir::LLVM::LLVMFuncOp> getEntries(mlir::ModuleOp module);

/// Returns the name and the type of the function that `entry` was made from.
llvm::StringRef getProgramName(mlir::LLVM::LLVMFuncOp entry);
mlir::FunctionType getSignature(mlir::LLVM::LLVMFuncOp entry);

/// Replaces the rows of the report on `entry` by text, which also has the
/// target. Tools that lack the dialect can then read it.
void describeInText(mlir::LLVM::LLVMFuncOp entry);
/// Undoes that, if it was done. A target that the module has stays.
mlir::LogicalResult restoreDescription(mlir::LLVM::LLVMFuncOp entry);

} // namespace npu

#endif // NPU_CONVERSION_ENTRY_H
