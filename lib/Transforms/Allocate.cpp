//===- Allocate.cpp - Gives every buffer an address -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Dialect/Encoding.h"
#include "npu/Planner/Allocator.h"
#include "npu/Transforms/Passes.h"
#include "npu/Transforms/Transforms.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"

using namespace mlir;
using namespace npu;

namespace npu {
#define GEN_PASS_DEF_ALLOCATEPASS
#include "npu/Transforms/Passes.h.inc"
} // namespace npu

namespace {
/// The allocations of one memory.
struct Memory {
  SmallVector<AllocOp> ops;
  std::vector<Allocation> buffers;
};
} // namespace

static LogicalResult emitDoesNotFit(const Memory &sram, size_t index,
                                    bool sharesMemory, const Target &target) {
  const Allocation &failed = sram.buffers[index];
  int64_t neededBytes = 0;
  for (const Allocation &buffer : sram.buffers)
    neededBytes = std::max(neededBytes, *buffer.address + buffer.sizeBytes);
  InFlightDiagnostic error =
      emitError(sram.ops[index]->getLoc())
      << "the buffer of " << failed.sizeBytes << " bytes at " << *failed.address
      << " does not fit: the program needs " << neededBytes
      << " bytes of SRAM, but the target has " << target.getUsableSramBytes()
      << " free";
  error.attachNote() << "use smaller buffers, or set 'sram_bytes' to at least "
                     << neededBytes + target.getReservedSramBytes();
  if (!sharesMemory)
    error.attachNote() << "the buffers of an asynchronous program share memory "
                          "only through their 'at' addresses";
  return error;
}

LogicalResult npu::allocateBuffers(func::FuncOp function) {
  if (failed(verifyFlat(function, /*allowCopies=*/true)))
    return failure();
  FailureOr<DenseMap<Value, unsigned>> results = findResultBuffers(function);
  if (failed(results))
    return failure();

  // In an asynchronous program, nothing would order a buffer's uses before
  // those of the next at its address.
  bool sharesMemory = !isAsynchronous(function);
  Memory sram, dram;
  DenseMap<Value, size_t> indices;
  int64_t step = 0;
  function.walk<WalkOrder::PreOrder>([&](Operation *op) {
    step += sharesMemory;
    if (auto alloc = dyn_cast<AllocOp>(op);
        alloc && !results->contains(alloc)) {
      Memory &memory = isInSram(alloc.getType()) ? sram : dram;
      indices[alloc] = memory.ops.size();
      memory.ops.push_back(alloc);
      memory.buffers.push_back(
          {getSpanBytes(alloc.getType()), -1, -1, alloc.getAddress()});
    }
    auto command = dyn_cast<CommandOpInterface>(op);
    if (!command && !isa<HostOp>(op))
      return WalkResult::advance();
    for (Value operand : command ? command.getBuffers() : op->getOperands()) {
      auto index = indices.find(getPosition(operand).root);
      if (index == indices.end())
        continue;
      Allocation &buffer =
          (isInSram(operand.getType()) ? sram : dram).buffers[index->second];
      if (buffer.first < 0) {
        buffer.first = step;
        buffer.isPrefetched = command && command.getQueue() == NPU_QUEUE_LOAD;
      }
      buffer.last = step;
    }
    return WalkResult::skip();
  });
  for (Allocation &buffer :
       llvm::concat<Allocation>(sram.buffers, dram.buffers))
    if (buffer.first < 0)
      buffer.sizeBytes = 0;

  Target target = getTarget(function);
  allocateLowest(dram.buffers, target.getDramAlignBytes());
  if (std::optional<size_t> index =
          allocateOldest(sram.buffers, target.getSramAlignBytes(),
                         target.getUsableSramBytes()))
    return emitDoesNotFit(sram, *index, sharesMemory, target);
  for (Memory *memory : {&sram, &dram})
    for (auto [op, buffer] : llvm::zip_equal(memory->ops, memory->buffers))
      op.setAddress(*buffer.address);
  return success();
}

namespace {
struct Allocate : npu::impl::AllocatePassBase<Allocate> {
  void runOnOperation() override {
    if (isProgram(getOperation()) && failed(allocateBuffers(getOperation())))
      signalPassFailure();
  }
};
} // namespace
