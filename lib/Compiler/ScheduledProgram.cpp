//===- ScheduledProgram.cpp - A function, as a command table --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Compiler/ScheduledProgram.h"

#include "Jit.h"

#include "npu/Conversion/HostCode.h"
#include "npu/Transforms/CommandTable.h"
#include "npu/Transforms/Transforms.h"

#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace npu;

static LogicalResult runPasses(ModuleOp module,
                               function_ref<void(OpPassManager &)> addPasses) {
  auto passes = PassManager::on<ModuleOp>(module.getContext());
  // The input is verified, `npu-unroll` verifies each command that it makes,
  // and the simulator checks them all.
  passes.enableVerifier(false);
  addPasses(passes);
  return passes.run(module);
}

static FailureOr<LLVM::LLVMFuncOp> selectEntry(ModuleOp module,
                                               StringRef name) {
  SmallVector<LLVM::LLVMFuncOp> entries = getEntries(module);
  FailureOr<size_t> index = selectProgram(
      module.getLoc(), llvm::map_to_vector(entries, getProgramName), name);
  if (failed(index))
    return failure();
  return entries[*index];
}

/// Erases the host's own functions, and the other programs.
static LogicalResult keepOnly(LLVM::LLVMFuncOp entry) {
  auto module = entry->getParentOfType<ModuleOp>();
  if (!hasHostCode(module))
    return success();
  for (auto symbol : module.getOps<SymbolOpInterface>()) {
    // Nothing but the code generator calls a weak function.
    auto function = dyn_cast<LLVM::LLVMFuncOp>(*symbol);
    if (function != entry &&
        (!function || function.getLinkage() != LLVM::Linkage::Weak))
      symbol.setPrivate();
  }
  return runPasses(module, [](OpPassManager &passes) {
    passes.addPass(createSymbolDCEPass());
  });
}

ScheduledProgram::ScheduledProgram(OwningOpRef<ModuleOp> source,
                                   LLVM::LLVMFuncOp entry)
    : module(std::move(source)), name(getProgramName(entry)),
      loc(entry.getLoc()), signature(getSignature(entry)) {
  MLIRContext *context = entry.getContext();
  if (ArrayAttr rows = NPUDialect::LayersAttrHelper(context).getAttr(entry))
    llvm::append_range(layers, rows.getAsRange<LayerInfoAttr>());
  if (ArrayAttr locations =
          NPUDialect::SourcesAttrHelper(context).getAttr(entry))
    llvm::append_range(sources, locations.getAsRange<LocationAttr>());
}

FailureOr<ScheduledProgram>
ScheduledProgram::schedule(OwningOpRef<ModuleOp> prepared,
                           const PipelineOptions &options,
                           bool computesValues) {
  if (failed(runPasses(*prepared, [&](OpPassManager &passes) {
        buildScheduling(passes, options,
                        computesValues ? Purpose::Simulate : Purpose::Time);
      })))
    return failure();
  FailureOr<LLVM::LLVMFuncOp> entry = selectEntry(*prepared, options.entry);
  if (failed(entry) || failed(restoreDescription(*entry)) ||
      failed(keepOnly(*entry)))
    return failure();

  ScheduledProgram program(std::move(prepared), *entry);
  std::optional<ArrayRef<char>> bytes = getResourceBytes(
      program.module->lookupSymbol((program.name + kTableSuffix).str()));
  if (!bytes || bytes->size() < sizeof(npu_table))
    return emitError(program.loc)
           << "@" << program.name
           << " has no command table; print it without eliding its resources";
  program.table = reinterpret_cast<const npu_table *>(bytes->data());
  return program;
}

LogicalResult ScheduledProgram::lowerToLLVM() {
  return runPasses(*module,
                   [](OpPassManager &passes) { addLLVMLowering(passes); });
}

LogicalResult ScheduledProgram::check(npu_status status,
                                      const Simulator &simulator) const {
  if (status == NPU_ERROR_FAULT || status == NPU_ERROR_ASSERTION)
    return emitFault(simulator.getFault(), sources, loc);
  return status == NPU_OK ? success()
                          : emitError(loc, npu_status_message(status));
}

bool ScheduledProgram::hasHostOps() const {
  return llvm::any_of(
      layers, [](LayerInfoAttr layer) { return layer.getEngine() == "host"; });
}
