//===- LegalizeDma.cpp - Fits transfers to the target's limits ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Descriptors.h"

#include "npu/Transforms/Passes.h"
#include "npu/Transforms/Transforms.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"

using namespace mlir;
using namespace npu;

namespace npu {
#define GEN_PASS_DEF_LEGALIZEDMAPASS
#include "npu/Transforms/Passes.h.inc"
} // namespace npu

/// Returns the address of `root` as far as the alignment of descriptors goes.
static int64_t getFixedAddress(Value root) {
  auto alloc = root.getDefiningOp<AllocOp>();
  return alloc ? alloc.getAddress().value_or(0) : 0;
}

static void legalize(CommandOpInterface op, const Target &target) {
  RootedTransfer rooted(op);
  Transfer transfer = rooted.transfer;
  int64_t dramBase = getFixedAddress(rooted.dram),
          sramBase = getFixedAddress(rooted.sram);
  transfer.dramOffset += dramBase;
  transfer.sramOffset += sramBase;
  SmallVector<npu_descriptor, 1> descriptors;
  forEachDescriptor(transfer, target, [&](const npu_descriptor &descriptor) {
    descriptors.push_back(descriptor);
  });
  if (auto dma = dyn_cast<DmaOpInterface>(*op);
      dma && descriptors.size() == 1 &&
      descriptors.front().num_levels == dma.getNumLevels() &&
      !findBrokenLimit(transfer.asDescriptor(), target))
    return;

  // The pieces run in one queue, so the first waits and the last is waited for.
  OpBuilder builder(op);
  CommandState state = op.getState();
  Operation *last = nullptr;
  for (npu_descriptor &descriptor : descriptors) {
    descriptor.dram_offset -= dramBase;
    descriptor.sram_address -= sramBase;
    last = createDescriptor(builder, op, state, rooted, descriptor);
    state.after.clear();
  }
  op->replaceAllUsesWith(last);
  op->erase();
}

LogicalResult npu::legalizeDma(func::FuncOp function, bool copiesOnly) {
  if (failed(verifyFlat(function, /*allowCopies=*/true)))
    return failure();
  Target target = getTarget(function);
  SmallVector<CommandOpInterface> transfers;
  int64_t expected = 0;
  WalkResult result = function.walk([&](CommandOpInterface op) -> WalkResult {
    if (!isa<CopyOp>(op) && (copiesOnly || !isa<DmaOpInterface>(*op)))
      return success();
    transfers.push_back(op);
    expected += estimateCost(RootedTransfer(op).transfer, target).descriptors;
    if (expected <= kMaxCommands)
      return success();
    return emitError(op.getLoc())
           << "the target's limits on descriptors take the program past the "
              "limit of "
           << kMaxCommands << " commands; use a smaller input";
  });
  if (result.wasInterrupted())
    return failure();
  for (CommandOpInterface op : transfers)
    legalize(op, target);
  return success();
}

namespace {
struct LegalizeDma : npu::impl::LegalizeDmaPassBase<LegalizeDma> {
  void runOnOperation() override {
    if (isProgram(getOperation()) && failed(legalizeDma(getOperation())))
      signalPassFailure();
  }
};
} // namespace
