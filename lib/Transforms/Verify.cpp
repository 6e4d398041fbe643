//===- Verify.cpp - Checks a program against the machine ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Dialect/Encoding.h"
#include "npu/Runtime/Runtime.h"
#include "npu/Simulator/Simulator.h"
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
  if (failed(table))
    return failure();
  Simulator simulator(getTarget(function));
  const auto *header = reinterpret_cast<const npu_table *>(table->words.data());
  if (npu_run(simulator.getDriver(), header, nullptr, nullptr, nullptr) !=
      NPU_OK)
    return emitFault(simulator.getFault(), table->sources, function.getLoc());
  return success();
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
