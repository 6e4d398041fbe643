//===- Verify.cpp - Checks a program against the machine ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Dialect/Encoding.h"
#include "npu/Transforms/CommandTable.h"
#include "npu/Transforms/Passes.h"
#include "npu/Transforms/Transforms.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"

using namespace mlir;
using namespace npu;

namespace npu {
#define GEN_PASS_DEF_VERIFYPASS
#include "npu/Transforms/Passes.h.inc"
} // namespace npu

static LogicalResult verifyAllocated(func::FuncOp function) {
  FailureOr<CommandTable> table = CommandTable::build(
      function,
      [](VectorOpInterface, const npu_vector_command &) { return 0; });
  return failed(table) ? failure() : table->dryRun(function);
}

LogicalResult npu::verifyProgram(func::FuncOp function) {
  // The copy needs the target and the kernels around it.
  auto module = function->getParentOfType<ModuleOp>();
  OwningOpRef<ModuleOp> copy = module.clone();
  auto flat = copy->lookupSymbol<func::FuncOp>(function.getName());
  if (failed(planLayers(flat, PlanOptions())) || failed(tileLayers(flat)))
    return failure();
  doubleBuffer(flat);
  return failure(failed(unroll(flat)) || failed(allocateBuffers(flat)) ||
                 failed(legalizeDma(flat, /*copiesOnly=*/true)) ||
                 failed(verifyAllocated(flat)));
}

namespace {
struct Verify : npu::impl::VerifyPassBase<Verify> {
  void runOnOperation() override {
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (isProgram(function) && failed(verifyProgram(function)))
        return signalPassFailure();
    markAllAnalysesPreserved();
  }
};
} // namespace
