//===- host-compiler.cpp - Offloads a part of a program -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// usage: host-compiler PROGRAM.mlir [TARGET]
//
// Sends each function with a convolution to the NPU, compiles the rest for this
// processor, and prints the i32 that @main returns.

#include "npu/Compiler/Pipeline.h"
#include "npu/Runtime/Offload.h"
#include "npu/Simulator/Simulator.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/ExecutionEngine/ExecutionEngine.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassRegistry.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"

using namespace mlir;

//===----------------------------------------------------------------------===//
// Compiling
//===----------------------------------------------------------------------===//

static constexpr llvm::StringLiteral kHostLowering =
    "one-shot-bufferize{bufferize-function-boundaries "
    "allow-return-allocs-from-loops "
    "function-boundary-type-conversion=identity-layout-map},"
    "buffer-deallocation-pipeline,convert-bufferization-to-memref,"
    "convert-linalg-to-loops,convert-scf-to-cf,convert-to-llvm,"
    "reconcile-unrealized-casts";

static LogicalResult compile(ModuleOp module, const char *target) {
  module.walk([](linalg::ConvolutionOpInterface op) {
    op->getParentOfType<func::FuncOp>()->setAttr(
        "npu.offload", UnitAttr::get(op.getContext()));
  });
  auto passes = PassManager::on<ModuleOp>(module.getContext());
  npu::PipelineOptions options;
  options.target = target;
  npu::buildOffloadPipeline(passes, options);
  return failure(failed(parsePassPipeline(kHostLowering, passes)) ||
                 failed(passes.run(module)));
}

//===----------------------------------------------------------------------===//
// Running
//===----------------------------------------------------------------------===//

static std::optional<npu::Simulator> simulator;
static std::vector<char> scratch;
static npu_lease lease;
static int64_t numRuns, numCycles;

const npu_lease *npu_acquire(const npu_table *table) {
  if (!simulator)
    simulator.emplace(npu::Target{table->target, "mine"});
  scratch.resize(npu_get_buffer_bytes(table, NPU_BUFFER_SCRATCH));
  lease = {simulator->getDriver(), scratch.data()};
  return &lease;
}

void npu_release(const npu_lease *, npu_status status) {
  if (status != NPU_OK)
    llvm::reportFatalUsageError(npu_status_message(status));
  ++numRuns;
  numCycles += simulator->getTimeline().count().endCycle;
}

static llvm::Error run(ModuleOp module) {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  llvm::Expected<std::unique_ptr<ExecutionEngine>> engine =
      ExecutionEngine::create(module);
  if (!engine)
    return engine.takeError();
  (*engine)->registerSymbols([](llvm::orc::MangleAndInterner intern) {
    auto define = [](auto *function) {
      return llvm::orc::ExecutorSymbolDef::fromPtr(function);
    };
    return llvm::orc::SymbolMap{{intern("npu_run"), define(npu_run)},
                                {intern("npu_acquire"), define(npu_acquire)},
                                {intern("npu_release"), define(npu_release)}};
  });
  int32_t result;
  if (llvm::Error error =
          (*engine)->invoke("main", ExecutionEngine::result(result)))
    return error;
  llvm::outs() << "result " << result << ", from " << numRuns << " runs of "
               << numCycles << " cycles in all on the NPU\n";
  return llvm::Error::success();
}

int main(int argc, char **argv) {
  if (argc < 2) {
    llvm::errs() << "usage: host-compiler PROGRAM.mlir [TARGET]\n";
    return 1;
  }
  registerAllPasses();
  DialectRegistry registry;
  npu::registerDialects(registry);
  MLIRContext context(registry);
  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler diagnostics(sources, &context);
  OwningOpRef<ModuleOp> module =
      parseSourceFile<ModuleOp>(argv[1], sources, &context);
  if (!module || failed(compile(*module, argc > 2 ? argv[2] : "edge")))
    return 1;
  llvm::ExitOnError("error: ")(run(*module));
  return 0;
}
