//===- Transforms.h - What the passes do, as functions --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_TRANSFORMS_TRANSFORMS_H
#define NPU_TRANSFORMS_TRANSFORMS_H

// Passes.td describes each. One that fails has emitted an error.

#include "npu/Dialect/NPU.h"
#include "npu/Planner/LayerSearch.h"
#include "npu/Planner/LayoutSearch.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace npu {

/// The most commands, and steps of loops, that a program may run.
constexpr int64_t kMaxCommands = 1 << 22;

/// Returns true if `function` is marked `npu.offload`.
bool isOffloaded(mlir::func::FuncOp function);
/// Returns true if the functions of `module` are the host's.
bool hasHostCode(mlir::ModuleOp module);
/// Returns false for a kernel, a declaration or a function of the host, which
/// the passes leave alone.
bool isProgram(mlir::func::FuncOp function);

/// Returns the functions that the `entry` option chooses among.
llvm::SmallVector<mlir::func::FuncOp> getCandidates(mlir::ModuleOp module);
/// Returns the position of `entry` among `names`. It may be empty if there is
/// just one.
mlir::FailureOr<size_t> selectProgram(mlir::Location loc,
                                      llvm::ArrayRef<llvm::StringRef> names,
                                      llvm::StringRef entry);

/// Returns true if the program orders its commands itself, with tokens.
bool isAsynchronous(mlir::func::FuncOp function);

/// Checks what must hold before any upstream pass sees `function`: that its ops
/// are known, its element types supported, and its tensors within the limit.
mlir::LogicalResult checkTypes(mlir::func::FuncOp function);
/// Checks that no call remains, and that every shape and amount is static.
mlir::LogicalResult checkStatic(mlir::func::FuncOp function);

/// Returns the tensor of what `compute` makes of each element of `tensor`.
mlir::Value mapElements(
    mlir::OpBuilder &builder, mlir::Location loc, mlir::Value tensor,
    mlir::Type elementType,
    llvm::function_ref<mlir::Value(mlir::OpBuilder &, mlir::Value)> compute);

void widenSums(mlir::func::FuncOp function);
mlir::LogicalResult fuseElementwise(mlir::func::FuncOp function);
mlir::FailureOr<PlanOptions> parsePlanOptions(mlir::MLIRContext *context,
                                              llvm::StringRef tile,
                                              unsigned buffers, bool fuse);
/// `options` are those that the layers will be planned with.
mlir::LogicalResult selectLayouts(mlir::func::FuncOp function,
                                  std::optional<Layout> forced,
                                  const PlanOptions &options,
                                  bool explains = false);
mlir::LogicalResult planLayers(mlir::func::FuncOp function,
                               const PlanOptions &options);
mlir::LogicalResult tileLayers(mlir::func::FuncOp function);
void doubleBuffer(mlir::func::FuncOp function);
void lowerCopies(mlir::func::FuncOp function);
void outlineKernels(mlir::ModuleOp module);
mlir::LogicalResult unroll(mlir::func::FuncOp function);
mlir::LogicalResult packConstants(mlir::func::FuncOp function);
/// With `copiesOnly`, descriptors stay as they are written.
mlir::LogicalResult legalizeDma(mlir::func::FuncOp function,
                                bool copiesOnly = false);
mlir::LogicalResult allocateBuffers(mlir::func::FuncOp function);
mlir::LogicalResult scheduleCommands(mlir::func::FuncOp function);
mlir::LogicalResult overlapCommands(mlir::func::FuncOp function,
                                    bool isSerial = false);
mlir::LogicalResult chainDescriptors(mlir::func::FuncOp function,
                                     int64_t maxChain = 0);
mlir::LogicalResult verifyProgram(mlir::func::FuncOp function);

} // namespace npu

#endif // NPU_TRANSFORMS_TRANSFORMS_H
