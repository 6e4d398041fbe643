//===- DoubleBuffer.cpp - Turns buffers in loops into rings ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"

#include "npu/Transforms/Passes.h"
#include "npu/Transforms/Transforms.h"

using namespace mlir;
using namespace npu;

namespace npu {
#define GEN_PASS_DEF_DOUBLEBUFFERPASS
#include "npu/Transforms/Passes.h.inc"
} // namespace npu

static void hoist(AllocOp alloc) {
  OpBuilder builder(alloc);
  Location loc = alloc.getLoc();
  SmallVector<Term> steps;
  int64_t depth = alloc.getSlots().value_or(2), stepsInside = 1;
  Operation *outermost = alloc;
  while (auto loop = dyn_cast<TileOp>(outermost->getParentOp())) {
    steps.push_back({loop.getStep(), stepsInside});
    // Only the step modulo the depth matters, which keeps this from
    // overflowing.
    stepsInside = stepsInside * std::min(loop.getNumSteps(), kMaxCommands);
    if (stepsInside > kMaxCommands)
      stepsInside %= depth;
    outermost = loop;
  }

  MemRefType slot = alloc.getType();
  OpBuilder outside(outermost);
  Value replacement;
  if (depth == 1) {
    replacement = AllocOp::create(outside, loc, slot);
  } else {
    SmallVector<int64_t> shape(slot.getShape()), strides = getStrides(slot);
    shape.insert(shape.begin(), depth);
    strides.insert(strides.begin(),
                   getSpanBytes(slot) / getElementBytes(slot.getElementType()));
    Value ring =
        AllocOp::create(outside, loc,
                        getStridedType(shape, strides, slot.getElementType(),
                                       slot.getMemorySpace()));
    replacement = PingPongOp::create(builder, loc, ring,
                                     createSum(builder, loc, steps).getValue());
  }
  alloc.replaceAllUsesWith(replacement);
  alloc.erase();
}

void npu::doubleBuffer(func::FuncOp function) {
  // Nothing would order the steps of an asynchronous program that share a slot.
  bool needsRequest = isAsynchronous(function);
  SmallVector<AllocOp> allocs;
  function.walk([&](AllocOp alloc) {
    if (isa<TileOp>(alloc->getParentOp()) && isInSram(alloc.getType()) &&
        !alloc.getAddress() && (alloc.getSlots() || !needsRequest))
      allocs.push_back(alloc);
  });
  llvm::for_each(allocs, hoist);
}

namespace {
struct DoubleBuffer : npu::impl::DoubleBufferPassBase<DoubleBuffer> {
  void runOnOperation() override { doubleBuffer(getOperation()); }
};
} // namespace
