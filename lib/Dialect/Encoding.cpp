//===- Encoding.cpp - Flat ops as the machine's commands ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Dialect/Encoding.h"

#include "Commands.h"

#include "npu/Dialect/Reductions.h"
#include "npu/Dialect/ScalarBody.h"
#include "npu/Dialect/Work.h"
#include "npu/Machine/Timing.h"

using namespace mlir;
using namespace npu;

LogicalResult npu::verifyFlat(FunctionOpInterface function, bool allowCopies) {
  auto verifyOp = [&](Operation &op) -> LogicalResult {
    if (isa<CopyOp>(op) && !allowCopies)
      return op.emitError(
          "the copy is not a descriptor yet; run 'npu-legalize-dma' first");
    if (!isa<CommandOpInterface, AllocOp, ConstantOp, ViewOp, DmaChainOp,
             WaitOp, HostOp>(op) &&
        !op.hasTrait<OpTrait::ReturnLike>())
      return op.emitOpError(
          "is not part of a flat program; run 'npu-unroll' first");
    if (auto command = dyn_cast<CommandOpInterface>(op);
        command && !command.getIndices().empty())
      return op.emitOpError(
          "has amounts that are not constants; run 'npu-unroll' first");
    return success();
  };
  for (Operation &op : function.getFunctionBody().getOps()) {
    if (failed(verifyOp(op)))
      return failure();
    if (auto chain = dyn_cast<DmaChainOp>(op))
      for (Operation &nested : *chain.getBody())
        if (failed(verifyOp(nested)))
          return failure();
  }
  return success();
}

namespace {
/// A window of constant amounts, in bytes.
struct StaticWindow {
  explicit StaticWindow(const Window &window)
      : elementBytes(getElementBytes(window.getType().getElementType())),
        strides(getStrides(window.getType())) {
    for (const auto &[index, dim, stride] :
         llvm::enumerate(window.dims, strides)) {
      stride *= elementBytes;
      sizes.push_back(dim.size.getConstant());
      if (int64_t(index) != window.wrapDim)
        offset += dim.offset.getConstant() * stride;
    }
  }

  int64_t elementBytes;
  /// Leaves out a dimension that wraps.
  int64_t offset = 0;
  SmallVector<int64_t> sizes;
  SmallVector<int64_t> strides;
};
} // namespace

//===----------------------------------------------------------------------===//
// Transfers
//===----------------------------------------------------------------------===//

RootedTransfer::RootedTransfer(CommandOpInterface op)
    : transfer(getElementBytes(
          cast<MemRefType>(op.getBuffers()[0].getType()).getElementType())),
      isLoad(op.getQueue() == NPU_QUEUE_LOAD) {
  unsigned dramSide = isLoad ? 0 : 1, sramSide = 1 - dramSide;
  int64_t elementBytes = transfer.elementBytes;
  if (op.hasWindows()) {
    CommandState state = op.getState();
    StaticWindow inDram(state.windows[dramSide]),
        inSram(state.windows[sramSide]);
    transfer.dramOffset = inDram.offset;
    transfer.sramOffset = inSram.offset;
    for (size_t i = inDram.sizes.size(); i-- > 0;)
      transfer.addLevel(
          {inDram.sizes[i], inDram.strides[i], inSram.strides[i]});
  } else {
    ArrayRef<int64_t> amounts = op.getAmounts();
    transfer.dramOffset = amounts[dramSide] * elementBytes;
    transfer.sramOffset = amounts[sramSide] * elementBytes;
    transfer.addLevel({amounts[2], elementBytes, elementBytes});
    for (size_t i = 3; i < amounts.size(); i += 3)
      transfer.addLevel({amounts[i], amounts[i + 1 + dramSide] * elementBytes,
                         amounts[i + 1 + sramSide] * elementBytes});
  }
  BufferPosition dramPosition = getPosition(op.getBuffers()[dramSide]);
  BufferPosition sramPosition = getPosition(op.getBuffers()[sramSide]);
  dram = dramPosition.root;
  sram = sramPosition.root;
  transfer.dramOffset += dramPosition.offsetBytes;
  transfer.sramOffset += sramPosition.offsetBytes;
}

npu_descriptor npu::encode(DmaOpInterface op, const MemoryMap &memory) {
  RootedTransfer rooted(op);
  Address dram = memory.lookup(rooted.dram);
  npu_descriptor descriptor = rooted.transfer.asDescriptor();
  descriptor.queue = rooted.isLoad ? NPU_QUEUE_LOAD : NPU_QUEUE_STORE;
  descriptor.dram_buffer = dram.memory;
  descriptor.dram_offset += dram.offsetBytes;
  descriptor.sram_address += memory.lookup(rooted.sram).offsetBytes;
  return descriptor;
}

//===----------------------------------------------------------------------===//
// Matrix commands
//===----------------------------------------------------------------------===//

static npu_type getMatrixType(Type type, bool isUnsigned) {
  if (isa<FloatType>(type))
    return type.isF16()    ? NPU_TYPE_F16
           : type.isBF16() ? NPU_TYPE_BF16
                           : NPU_TYPE_F32;
  switch (getElementBytes(type)) {
  case 1:
    return isUnsigned ? NPU_TYPE_U8 : NPU_TYPE_I8;
  case 2:
    return isUnsigned ? NPU_TYPE_U16 : NPU_TYPE_I16;
  case 4:
    return NPU_TYPE_I32;
  default:
    return NPU_TYPE_I64;
  }
}

static npu_matrix_command
encodeMatrix(MatrixOpInterface op, function_ref<int64_t(Value)> getAddress) {
  CommandState state = op.getState();
  DimsAttr dims = op.getDims();
  std::array<char, NPU_NUM_LOOPS> letters = *op.getLoopLetters();
  auto findLoop = [&](char letter) {
    return llvm::find(letters, letter) - letters.begin();
  };

  npu_matrix_command command{};
  command.operation = op.getMatrixOperation();
  llvm::fill(command.extents, 1);
  // The input comes first, so that the others overrule it along the axes.
  auto encodeOperand = [&](size_t index, npu_matrix_operand &operand,
                           bool isUnsigned) {
    const Window &window = state.windows[index];
    StaticWindow bytes(window);
    operand.type = getMatrixType(window.getType().getElementType(), isUnsigned);
    operand.address = getAddress(window.buffer) + bytes.offset;
    for (auto [letter, size, stride] :
         llvm::zip_equal(dims[index], bytes.sizes, bytes.strides)) {
      operand.strides[findLoop(letter)] = stride;
      command.extents[findLoop(letter)] = size;
    }
  };

  encodeOperand(0, command.input, op.getUnsignedInput());
  for (int i = 0; i < NPU_NUM_AXES; ++i)
    command.axes[i] = {command.extents[NPU_LOOP_D + i], 1, 1, 0, 0, 0};
  const Window &input = state.windows.front();
  for (const Axis &axis : op.getAxes()) {
    int loop = findLoop(axis.letter);
    npu_axis &encoded = command.axes[loop - NPU_LOOP_D];
    encoded.stride = axis.stride;
    encoded.dilation = axis.dilation;
    encoded.pad = state.extras[axis.padExtra].getConstant();
    command.extents[loop] = 1;
    if (!op.hasFilter())
      command.extents[findLoop(axis.kernelLetter)] =
          state.extras[axis.kernelExtra].getConstant();
    if (input.wrapDim != Window::kNoWrap &&
        dims[0][input.wrapDim] == axis.letter) {
      encoded.ring_rows = input.getType().getDimSize(input.wrapDim);
      encoded.ring_start =
          input.dims[input.wrapDim].offset.getConstant() % encoded.ring_rows;
    }
  }

  // An unsigned pool compares its start value as unsigned too.
  bool isUnsignedPool = !op.hasFilter() && op.getUnsignedInput();
  if (op.hasFilter())
    encodeOperand(1, command.filter, op.getUnsignedFilter());
  if (op.hasInit())
    encodeOperand(dims.size() - 2, command.init, isUnsignedPool);
  encodeOperand(dims.size() - 1, command.output, isUnsignedPool);
  if (!state.extras.front().is(0))
    command.init = command.output;

  command.input_zero_point = op.getInputZeroPoint();
  command.filter_zero_point = op.getFilterZeroPoint();
  if (auto value = dyn_cast_if_present<IntegerAttr>(op.getPadValueAttr()))
    command.pad_bits = value.getValue().getZExtValue();
  else if (auto value = dyn_cast_if_present<FloatAttr>(op.getPadValueAttr()))
    command.pad_bits = value.getValue().bitcastToAPInt().getZExtValue();
  return command;
}

npu_matrix_command npu::encode(MatrixOpInterface op, const MemoryMap &memory) {
  return encodeMatrix(
      op, [&](Value buffer) { return memory.lookup(buffer).offsetBytes; });
}

npu_matrix_command npu::encodeShape(MatrixOpInterface op) {
  return encodeMatrix(op, [](Value) { return 0; });
}

//===----------------------------------------------------------------------===//
// Vector commands and host ops
//===----------------------------------------------------------------------===//

npu_vector_command npu::encode(VectorOpInterface op, const MemoryMap &memory) {
  CommandState state = op.getState();
  DimsAttr dims = op.getDims();
  std::string letters = op.getLoopLetters();
  // The lanes of a map follow its output as it lies in SRAM.
  if (unsigned output = dims.getNumInputs(); !op.accumulates())
    letters =
        npu::detail::sortByStride(letters, state.windows[output].getType());
  auto findLoop = [&](char letter) {
    return letters.size() - 1 - letters.find(letter);
  };

  npu_vector_command command{};
  command.num_loops = letters.size();
  for (auto [index, window] : llvm::enumerate(state.windows)) {
    StaticWindow bytes(window);
    npu_vector_operand &operand = command.operands[command.num_operands++];
    operand.element_bytes = bytes.elementBytes;
    operand.address = memory.lookup(window.buffer).offsetBytes + bytes.offset;
    if (dims[index] == DimsAttr::kTable) {
      operand.role = NPU_ROLE_TABLE;
      operand.table_bytes = getSpanBytes(window.getType());
      continue;
    }
    operand.role = index < dims.getNumInputs() ? NPU_ROLE_INPUT
                   : op.accumulates()          ? NPU_ROLE_ACCUMULATOR
                                               : NPU_ROLE_OUTPUT;
    for (auto [letter, size, stride] :
         llvm::zip_equal(dims[index], bytes.sizes, bytes.strides)) {
      operand.strides[findLoop(letter)] = stride;
      command.extents[findLoop(letter)] = size;
    }
  }
  for (auto [letter, first] : llvm::zip_equal(op.getIndexed(), state.extras)) {
    npu_vector_operand &operand = command.operands[command.num_operands++];
    operand.role = NPU_ROLE_INDEX;
    operand.address = first.getConstant();
    operand.strides[findLoop(letter)] = 1;
  }
  simplifyLoops(command);
  return command;
}

npu_host_command npu::encode(HostOp op) {
  npu_host_command command{};
  // An op with more points is refused when its code is generated.
  HostWork work = getHostWork(*op.getBody());
  command.points = std::min(work.points, HostWork::kMaxPoints);
  command.ops = work.ops;
  command.depends_on_data = !work.metered.empty();
  for (Type type : op.getInputs().getTypes())
    command.read_bytes += getDenseBytes(cast<ShapedType>(type));
  for (Type type : op.getOutputs().getTypes())
    command.write_bytes += getDenseBytes(cast<ShapedType>(type));
  return command;
}

Block &BodyCache::getBody(VectorOpInterface op) {
  if (FlatSymbolRefAttr kernel = op.getKernelAttr())
    return symbols.lookupNearestSymbolFrom<FunctionOpInterface>(op, kernel)
        .front();
  return op.getBody().front();
}

int64_t BodyCache::getOps(VectorOpInterface op) {
  Block &body = getBody(op);
  auto [entry, isNew] = ops.try_emplace(&body);
  if (isNew)
    entry->second = countOps(body);
  return entry->second;
}

bool BodyCache::isSerial(VectorOpInterface op) {
  if (!op.accumulates())
    return false;
  Block &body = getBody(op);
  auto [entry, isNew] = serial.try_emplace({&body, op.getNumInputs()});
  if (isNew)
    entry->second = !mayReorder(body, op.getNumInputs());
  return entry->second;
}
