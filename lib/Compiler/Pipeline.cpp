//===- Pipeline.cpp - From tensors to the LLVM dialect --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Compiler/Pipeline.h"

#include "CheckConverted.h"
#include "Offload.h"

#include "npu/Conversion/HostCode.h"
#include "npu/Conversion/Passes.h"
#include "npu/Dialect/NPU.h"
#include "npu/Transforms/Passes.h"
#include "npu/Transforms/StandIns.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;

void npu::registerPasses() {
  registerNpuTransformsPasses();
  registerNpuConversionPasses();
  registerPass([] { return createCheckConvertedPass(PipelineOptions()); });
  PassPipelineRegistration<PipelineOptions>(
      "npu-pipeline", "Compiles TOSA or linalg on tensors to the LLVM dialect",
      buildPipeline);
  PassPipelineRegistration<PipelineOptions>(
      "npu-offload",
      "Compiles the functions marked npu.offload, and leaves the rest",
      buildOffloadPipeline);
}

void npu::buildPreparation(OpPassManager &passes,
                           const PipelineOptions &options) {
  passes.addPass(createPreparePass(
      {options.target, options.entry, llvm::to_vector(options.inputShapes)}));
}

void npu::buildScheduling(OpPassManager &passes, const PipelineOptions &options,
                          Purpose purpose) {
  passes.addPass(createCheckConvertedPass(options));
  OpPassManager &structured = passes.nest<func::FuncOp>();
  structured.addPass(createSinkDequantizePass());
  structured.addPass(createFoldBatchNormPass());
  structured.addPass(createFuseElementwisePass());
  structured.addPass(createConvertLinalgToNPUPass({options.hostFallback}));
  structured.addPass(
      createSelectLayoutPass({options.layout, options.remarks, options.tile,
                              options.buffers, options.fuse}));
  structured.addPass(
      createPlanPass({options.tile, options.buffers, options.fuse}));
  structured.addPass(createTilePass());
  structured.addPass(createDoubleBufferPass());
  structured.addPass(createLowerCopiesPass());
  passes.addPass(createOutlineKernelsPass());

  OpPassManager &flat = passes.nest<func::FuncOp>();
  flat.addPass(createUnrollPass());
  if (purpose == Purpose::Time)
    flat.addPass(createDropWeightsPass());
  flat.addPass(createPackConstantsPass());
  flat.addPass(createLegalizeDmaPass());
  flat.addPass(createAllocatePass());
  flat.addPass(createSchedulePass());
  flat.addPass(createOverlapPass({/*serial=*/options.buffers == 1}));
  flat.addPass(createChainDmaPass({options.maxChain}));
  passes.addPass(
      createConvertNPUToRuntimePass({.dryRun = purpose == Purpose::HandOver}));
}

void npu::buildOffloadPipeline(OpPassManager &passes,
                               const PipelineOptions &options) {
  OpPassManager compilation(ModuleOp::getOperationName());
  PreparePassOptions preparation;
  preparation.target = options.target;
  compilation.addPass(createPreparePass(preparation));
  buildScheduling(compilation, options);
  addLLVMLowering(compilation);
  compilation.addPass(createEmitWrappersPass());
  passes.addPass(createOffloadPass(std::move(compilation)));
}

void npu::buildPipeline(OpPassManager &passes, const PipelineOptions &options) {
  if (options.entry.empty())
    buildOffloadPipeline(passes, options);
  buildPreparation(passes, options);
  buildScheduling(passes, options);
  passes.addPass(createEmitWrappersPass());
  addLLVMLowering(passes);
}
