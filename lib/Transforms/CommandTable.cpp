//===- CommandTable.cpp - A flat program as the runtime's table -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Transforms/CommandTable.h"

#include "npu/Dialect/Encoding.h"
#include "npu/Program/TableBuilder.h"
#include "npu/Runtime/Runtime.h"
#include "npu/Simulator/Simulator.h"

using namespace mlir;
using namespace npu;

namespace {
class Writer {
public:
  Writer(CommandTable &table, CommandTable::KernelFinder findKernel)
      : table(table), findKernel(findKernel) {}

  void write(Operation *op);

  TableBuilder builder;

private:
  /// A command: the `count`th of its queue.
  struct Position {
    npu_queue queue;
    uint32_t count;
  };

  npu_header getHeader(Operation *op, ValueRange after);
  void writeCommand(CommandOpInterface op);
  void flushChain();

  CommandTable &table;
  CommandTable::KernelFinder findKernel;
  BodyCache bodies;
  std::vector<npu_descriptor> chain;
  std::array<uint32_t, NPU_NUM_QUEUES> counts{};
  DenseMap<Value, Position> tokens;
  DenseMap<Location, uint32_t> sources;
};
} // namespace

npu_header Writer::getHeader(Operation *op, ValueRange after) {
  npu_header header{};
  for (Value token : after) {
    Position position = tokens.at(token);
    header.after[position.queue] =
        std::max(header.after[position.queue], position.count);
  }
  auto [source, isNew] = sources.try_emplace(op->getLoc(), sources.size());
  if (isNew)
    table.sources.push_back(op->getLoc());
  header.source = source->second;
  header.layer = getLayerIndex(op);
  return header;
}

void Writer::flushChain() {
  if (!chain.empty())
    builder.addChain(chain);
  chain.clear();
}

void Writer::writeCommand(CommandOpInterface op) {
  visitEncoded(op, table.memory, bodies, [&](auto command) {
    command.header = getHeader(op, op.getAfter());
    if constexpr (std::is_same_v<decltype(command), npu_vector_command>)
      command.kernel = findKernel(cast<VectorOpInterface>(*op), command);
    if constexpr (std::is_same_v<decltype(command), npu_descriptor>)
      chain.push_back(command);
    else
      builder.add(command);
  });
  npu_queue queue = op.getQueue();
  ++counts[queue];
  if (op.getToken())
    tokens[op.getToken()] = {queue, counts[queue]};
}

void Writer::write(Operation *op) {
  if (auto command = dyn_cast<CommandOpInterface>(op)) {
    writeCommand(command);
    flushChain();
    if (!command.getToken()) {
      npu_header header = getHeader(op, {});
      header.after[command.getQueue()] = counts[command.getQueue()];
      builder.addWait(header);
    }
  } else if (auto chainOp = dyn_cast<DmaChainOp>(op)) {
    for (auto descriptor : chainOp.getOps<CommandOpInterface>())
      writeCommand(descriptor);
    flushChain();
    for (auto [result, token] : llvm::zip_equal(
             op->getResults(), chainOp.getBody()->back().getOperands()))
      tokens[result] = tokens.lookup(token);
  } else if (auto wait = dyn_cast<WaitOp>(op)) {
    builder.addWait(getHeader(op, wait.getTokens()));
  } else if (auto host = dyn_cast<HostOp>(op)) {
    npu_host_command command = encode(host);
    command.header = getHeader(op, {});
    command.function = table.hostOps.size();
    table.hostOps.push_back(host);
    std::vector<npu_host_operand> operands;
    for (auto [index, buffer] : llvm::enumerate(op->getOperands())) {
      Address address = table.memory.lookup(buffer);
      operands.push_back({uint32_t(address.memory),
                          /*is_output=*/index >= host.getInputs().size(),
                          address.offsetBytes,
                          getDenseBytes(cast<ShapedType>(buffer.getType()))});
    }
    builder.add(command, operands);
  }
}

/// The code of a host op takes it that its outputs share no byte with others.
static LogicalResult checkOutputs(HostOp op, const MemoryMap &memory,
                                  int64_t numArguments) {
  auto getEnd = [&](Value buffer) {
    return memory.lookup(buffer).offsetBytes +
           getSpanBytes(cast<MemRefType>(buffer.getType()));
  };
  for (auto [index, output] : llvm::enumerate(op.getOutputsMutable())) {
    Address start = memory.lookup(output.get());
    if (start.memory != NPU_BUFFER_SCRATCH &&
        start.memory < NPU_BUFFER_FIRST_ARGUMENT + numArguments)
      return emitError(op.getLoc())
             << "output " << index
             << " of the host op is a constant or an argument, which may not "
                "be written; allocate a buffer and return it";
    for (OpOperand &other : op->getOpOperands()) {
      Address otherStart = memory.lookup(other.get());
      if (&other != &output && otherStart.memory == start.memory &&
          std::max(start.offsetBytes, otherStart.offsetBytes) <
              std::min(getEnd(output.get()), getEnd(other.get())))
        return emitError(op.getLoc())
               << "output " << index << " of the host op overlaps operand "
               << other.getOperandNumber() << "; give it a buffer of its own";
    }
  }
  return success();
}

FailureOr<CommandTable> CommandTable::build(func::FuncOp function,
                                            KernelFinder findKernel) {
  if (failed(verifyFlat(function)))
    return failure();
  FailureOr<MemoryMap> memory = MemoryMap::build(function);
  if (failed(memory))
    return failure();
  for (HostOp op : function.getOps<HostOp>())
    if (failed(checkOutputs(op, *memory, function.getNumArguments())))
      return failure();

  CommandTable table;
  table.memory = std::move(*memory);
  Writer writer(table, findKernel);
  for (Operation &op : function.front())
    writer.write(&op);
  table.words =
      writer.builder.finish(getTarget(function), table.memory.bufferBytes,
                            function.getNumArguments());
  return table;
}

LogicalResult CommandTable::dryRun(func::FuncOp function) const {
  Simulator simulator(getTarget(function));
  const auto *header = reinterpret_cast<const npu_table *>(words.data());
  if (npu_run(simulator.getDriver(), header, nullptr, nullptr, nullptr) !=
      NPU_OK)
    return emitFault(simulator.getFault(), sources, function.getLoc());
  return success();
}

LogicalResult npu::emitFault(const Fault &fault, ArrayRef<Location> sources,
                             Location fallback) {
  auto locate = [&](uint32_t source) {
    return source < sources.size() ? sources[source] : fallback;
  };
  InFlightDiagnostic error = emitError(locate(fault.source), fault.message);
  if (!fault.otherMessage.empty())
    error.attachNote(locate(fault.otherSource)) << fault.otherMessage;
  return error;
}
