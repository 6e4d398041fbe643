//===- Pipeline.h - From tensors to the LLVM dialect ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_COMPILER_PIPELINE_H
#define NPU_COMPILER_PIPELINE_H

#include "mlir/IR/DialectRegistry.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassOptions.h"

namespace npu {

struct PipelineOptions : mlir::PassPipelineOptions<PipelineOptions> {
  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method)
  /// These hide MLIR's own, which is not virtual, and also refuse an option
  /// that is given twice or is empty. The first prints its reason as an error.
  mlir::LogicalResult parseFromString(llvm::StringRef text);
  mlir::LogicalResult parseFromString(llvm::StringRef text,
                                      llvm::raw_ostream &errorStream);
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

  Option<std::string> target{
      *this, "target", llvm::cl::desc("A built-in target or a JSON file")};
  Option<std::string> entry{
      *this, "entry",
      llvm::cl::desc("The function to compile, if several are public")};
  ListOption<std::string> inputShapes{
      *this, "input-shapes", llvm::cl::desc("The shape of each argument")};
  Option<std::string> tile{*this, "tile",
                           llvm::cl::desc("Tile sizes for every convolution")};
  Option<std::string> layout{*this, "layout",
                             llvm::cl::desc("auto, nhwc or nchw"),
                             llvm::cl::init("auto")};
  Option<bool> remarks{*this, "remarks",
                       llvm::cl::desc("Say why each layout won"),
                       llvm::cl::init(false)};
  Option<unsigned> buffers{*this, "buffers",
                           llvm::cl::desc("The slots of every streamed buffer"),
                           llvm::cl::init(0)};
  Option<unsigned> maxChain{*this, "max-chain",
                            llvm::cl::desc("The longest descriptor chain"),
                            llvm::cl::init(0)};
  Option<bool> fuse{*this, "fuse",
                    llvm::cl::desc("Keep tensors in SRAM between layers"),
                    llvm::cl::init(true)};
  Option<bool> hostFallback{
      *this, "host-fallback",
      llvm::cl::desc("Run on the host what the NPU cannot"),
      llvm::cl::init(true)};
};

/// Adds the dialects and interfaces that the pipeline and its input need.
void registerDialects(mlir::DialectRegistry &registry);

/// Makes every pass and both pipelines available by name.
void registerPasses();

/// Adds `npu-offload` to a pass manager for modules. It compiles each function
/// that is marked `npu.offload`, which keeps its name and type, and whose body
/// becomes a call of the runtime. All else is left for the host to lower.
void buildOffloadPipeline(mlir::OpPassManager &passes,
                          const PipelineOptions &options);

/// Adds `npu-pipeline`, which leaves only the LLVM dialect. If any function is
/// marked, the others get upstream's plain lowering; if none is, the entry
/// function goes to the NPU. Its input may be at any stage: a pass skips what
/// is already done.
void buildPipeline(mlir::OpPassManager &passes, const PipelineOptions &options);

/// What a command table is made for.
enum class Purpose : uint8_t {
  /// Someone else will run it, so it is first checked by a dry run.
  HandOver,
  /// The caller will run it on the simulator, which makes the same checks.
  Simulate,
  /// The caller will only time it, so it needs no weights either.
  Time,
};

/// The two parts of the pipeline for one function. The first leaves a static
/// function in linalg, and the second its command table.
void buildPreparation(mlir::OpPassManager &passes,
                      const PipelineOptions &options);
void buildScheduling(mlir::OpPassManager &passes,
                     const PipelineOptions &options,
                     Purpose purpose = Purpose::HandOver);

} // namespace npu

#endif // NPU_COMPILER_PIPELINE_H
