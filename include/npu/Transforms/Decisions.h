//===- Decisions.h - Options against what is already decided --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_TRANSFORMS_DECISIONS_H
#define NPU_TRANSFORMS_DECISIONS_H

// The IR from a later stage holds decisions that no pass takes back: layouts,
// plans, dependencies and chains. An option that asks for something else is an
// error. It is accepted if the IR shows that it holds, or if the attribute
// `npu.options` records that the decisions were made with it.
//
// A `program` is a `func.func`, or the entry that it has been converted to. A
// function that fails has emitted an error.

#include "npu/Dialect/NPU.h"
#include "npu/Planner/LayerSearch.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace npu {

/// Makes `target` that of `module`, unless the planner has already made its
/// choices for another machine.
mlir::LogicalResult setTarget(mlir::ModuleOp module, const Target &target);

/// Fails if the program was compiled for `used`, and `asked` is another
/// machine.
mlir::LogicalResult checkSameTarget(mlir::Operation *program,
                                    const Target &used, const Target &asked);

/// Fails if the program has an op that runs on the host.
mlir::LogicalResult checkNoHostOps(mlir::Operation *program);

/// Fails unless `layout` is "auto", "nhwc" or "nchw", or if the program has
/// been tiled in a layout other than the one that it names.
mlir::LogicalResult checkLayout(mlir::Operation *program,
                                llvm::StringRef layout);

/// Fails if the program has plans that do not follow `options`. Otherwise,
/// records the options, which the caller must apply to the other layers.
mlir::LogicalResult adoptPlanOptions(mlir::Operation *program,
                                     const PlanOptions &options);

/// Fails if the commands are ordered already, unless that was done serially.
/// Otherwise, records that it is, which the caller must then bring about.
mlir::LogicalResult adoptSerialOrder(mlir::Operation *program);

/// Fails if a chain of `function` has more than `maxChain` descriptors, or if
/// one of that `length` has. 0 is no limit.
mlir::LogicalResult checkChains(mlir::func::FuncOp function, int64_t maxChain);
mlir::LogicalResult checkChainLength(mlir::Location loc, int64_t length,
                                     int64_t maxChain);

/// Copies what is recorded of the options to the entry that replaces `program`.
void copyOptions(mlir::Operation *program, mlir::Operation *entry);

/// Emits the error for an `option` that comes too late because of `reason`.
/// `pass` is the one that makes the decision.
mlir::LogicalResult refuseOption(mlir::Location loc, const llvm::Twine &option,
                                 const llvm::Twine &reason,
                                 llvm::StringRef pass);

} // namespace npu

#endif // NPU_TRANSFORMS_DECISIONS_H
