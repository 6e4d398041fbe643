//===- Commands.cpp - The interfaces of commands --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Commands.h"

#include "npu/Dialect/Buffers.h"

using namespace mlir;
using namespace npu;

//===----------------------------------------------------------------------===//
// CommandOpInterface
//===----------------------------------------------------------------------===//

void npu::detail::getCommandEffects(
    CommandOpInterface op,
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  auto vector = dyn_cast<VectorOpInterface>(*op);
  bool readsOutputs =
      isa<MatrixOpInterface>(*op) || (vector && vector.accumulates());
  for (OpOperand &operand :
       op->getOpOperands().take_front(op.getBuffers().size())) {
    bool isOutput = operand.getOperandNumber() >= op.getNumInputs();
    if (!isOutput || readsOutputs)
      effects.emplace_back(MemoryEffects::Read::get(), &operand);
    if (isOutput)
      effects.emplace_back(MemoryEffects::Write::get(), &operand);
  }
}

npu_queue npu::detail::getQueue(Operation *op) {
  if (isa<MatrixOpInterface>(op))
    return NPU_QUEUE_MATRIX;
  if (isa<VectorOpInterface>(op))
    return NPU_QUEUE_VECTOR;
  return isInSram(op->getOperand(1).getType()) ? NPU_QUEUE_LOAD
                                               : NPU_QUEUE_STORE;
}

CommandState npu::detail::getState(Operation *op) {
  auto command = cast<CommandOpInterface>(op);
  CommandState state;
  state.hasWindows = command.hasWindows();
  SmallVector<Amount, 16> amounts =
      mergeAmounts(command.getAmounts(), command.getIndices());
  const Amount *next = amounts.begin();
  for (Value buffer : command.getBuffers()) {
    Window &window = state.windows.emplace_back();
    window.buffer = buffer;
    if (!state.hasWindows)
      continue;
    for (int64_t dim = 0, rank = window.getType().getRank(); dim < rank;
         ++dim, next += 2)
      window.dims.push_back({next[0], next[1]});
    window.wrapDim = (next++)->getConstant();
  }
  state.extras.assign(next, std::as_const(amounts).end());
  llvm::append_range(state.after, command.getAfter());
  state.isAsync = bool(command.getToken());
  return state;
}

CommandOpInterface npu::detail::rebuild(Operation *op, OpBuilder &builder,
                                        const CommandState &state) {
  SmallVector<Value, 8> operands;
  SmallVector<int64_t, 48> amounts;
  std::array<int32_t, 3> segments = state.flatten(operands, amounts);
  SmallVector<Type, 1> types;
  if (state.isAsync)
    types.push_back(TokenType::get(builder.getContext()));

  Operation *copy = Operation::create(
      op->getLoc(), op->getName(), types, operands, op->getRawDictionaryAttrs(),
      op->getPropertiesStorage(), {}, op->getNumRegions());
  for (auto [from, to] :
       llvm::zip_equal(op->getRegions(), copy->getRegions())) {
    IRMapping mapping;
    from.cloneInto(&to, mapping);
  }
  auto command = cast<CommandOpInterface>(builder.insert(copy));
  command.setStructure(segments, amounts);
  return command;
}

std::string npu::detail::sortByStride(StringRef letters, MemRefType type) {
  std::string sorted = letters.str();
  if (type.getLayout().isIdentity())
    return sorted;
  SmallVector<int64_t> strides = getStrides(type);
  auto places =
      llvm::filter_to_vector(llvm::seq(type.getRank()), [&](int64_t dim) {
        return type.getDimSize(dim) > 1 && strides[dim];
      });
  auto dims = places;
  llvm::stable_sort(dims, [&](int64_t lhs, int64_t rhs) {
    return strides[lhs] > strides[rhs];
  });
  for (auto [place, dim] : llvm::zip_equal(places, dims))
    sorted[place] = letters[dim];
  return sorted;
}

int64_t npu::getLayerIndex(Operation *op) {
  if (auto command = dyn_cast<CommandOpInterface>(op))
    return command.getLayer();
  if (auto host = dyn_cast<HostOp>(op))
    return host.getLayer().value_or(-1);
  return -1;
}

DmaOpInterface npu::createDma(OpBuilder &builder, Location loc,
                              const CommandState &state) {
  switch (state.extras.size() / 3) {
  case 1:
    return Dma1DOp::create(builder, loc, state);
  case 2:
    return Dma2DOp::create(builder, loc, state);
  default:
    return Dma3DOp::create(builder, loc, state);
  }
}

DmaChainOp npu::createChain(OpBuilder &builder, Location loc,
                            ArrayRef<Operation *> descriptors,
                            ValueRange tokens) {
  auto chain = DmaChainOp::create(builder, loc, tokens.getTypes());
  OpBuilder::InsertionGuard guard(builder);
  builder.createBlock(&chain.getRegion());
  Operation *yield = YieldOp::create(builder, loc, tokens);
  for (Operation *descriptor : descriptors)
    descriptor->moveBefore(yield);
  return chain;
}

//===----------------------------------------------------------------------===//
// MatrixOpInterface
//===----------------------------------------------------------------------===//

SmallVector<Axis, 3> MatrixOpInterface::getAxes() {
  SmallVector<Axis, 3> axes;
  if (isa<MatmulOp>(getOperation()))
    return axes;
  StringRef input = getDims()[0];
  unsigned count = llvm::count_if(
      Axis::kLetters, [&](char letter) { return input.contains(letter); });
  auto getOrOne = [&](DenseI64ArrayAttr values) {
    return values ? values[axes.size()] : 1;
  };
  for (auto [letter, kernelLetter] :
       llvm::zip_equal(Axis::kLetters, Axis::kKernelLetters)) {
    unsigned padExtra = 1 + axes.size();
    if (input.contains(letter))
      axes.push_back({letter, kernelLetter, getOrOne(getStridesAttr()),
                      getOrOne(getDilationsAttr()), padExtra,
                      padExtra + count});
  }
  return axes;
}

std::optional<std::array<char, NPU_NUM_LOOPS>>
MatrixOpInterface::getLoopLetters() {
  DimsAttr dims = getDims();
  StringRef input = dims[0], filter = hasFilter() ? dims[1] : "",
            output = dims[dims.size() - 1];
  std::array<char, NPU_NUM_LOOPS> letters{};
  for (const Axis &axis : getAxes()) {
    if (filter.contains(axis.letter) || input.contains(axis.kernelLetter) ||
        output.contains(axis.kernelLetter))
      return std::nullopt;
    letters[NPU_LOOP_D + Axis::kLetters.find(axis.letter)] = axis.letter;
    letters[NPU_LOOP_T + Axis::kLetters.find(axis.letter)] = axis.kernelLetter;
  }

  auto assign = [&](char letter, ArrayRef<npu_loop> candidates) {
    const npu_loop *loop = llvm::find_if(
        candidates, [&](npu_loop loop) { return !letters[loop]; });
    if (loop != candidates.end())
      letters[*loop] = letter;
    return loop != candidates.end();
  };
  // Inner dimensions come first, and so get the inner loops.
  std::string all = (filter + output + input).str();
  for (char letter : llvm::reverse(all)) {
    if (llvm::is_contained(letters, letter))
      continue;
    bool inInput = input.contains(letter), inFilter = filter.contains(letter),
         inOutput = output.contains(letter);
    bool isAssigned = false;
    if (inInput && inOutput && !hasFilter())
      isAssigned = assign(
          letter, {NPU_LOOP_G, NPU_LOOP_N, NPU_LOOP_D, NPU_LOOP_H, NPU_LOOP_W});
    else if (inInput && inOutput && !inFilter)
      isAssigned =
          assign(letter, {NPU_LOOP_W, NPU_LOOP_H, NPU_LOOP_N, NPU_LOOP_D});
    else if (inFilter && (inInput || inOutput))
      isAssigned = assign(letter, !inOutput ? NPU_LOOP_C
                                  : inInput ? NPU_LOOP_G
                                            : NPU_LOOP_F);
    if (!isAssigned)
      return std::nullopt;
  }
  return letters;
}

bool npu::isSameLayout(StringRef input, StringRef output) {
  // Letters that both have keep their order. The channels, which only one has,
  // must then fall between the same two of them.
  auto abstract = [](StringRef letters, StringRef other) {
    std::string result;
    for (char letter : letters)
      if (other.contains(letter) || !Axis::kLetters.contains(letter))
        result += other.contains(letter) ? letter : '.';
    result.erase(std::unique(result.begin(), result.end()), result.end());
    return result;
  };
  std::string in = abstract(input, output), out = abstract(output, input);
  if (llvm::is_contained(in, '.') != llvm::is_contained(out, '.')) {
    llvm::erase(in, '.');
    llvm::erase(out, '.');
  }
  return in == out;
}

//===----------------------------------------------------------------------===//
// VectorOpInterface
//===----------------------------------------------------------------------===//

std::string VectorOpInterface::getLoopLetters() {
  DimsAttr dims = getDims();
  StringRef leading = dims[dims.getNumInputs()];
  if (!accumulates())
    return leading.str();
  // A reduction runs along the first of its largest inputs.
  for (size_t i = dims.getNumInputs(); i-- > 0;)
    if (dims[i] != DimsAttr::kTable && dims[i].size() >= leading.size())
      leading = dims[i];
  std::string letters = leading.str();
  for (StringRef operand : dims.getOperands())
    for (char letter : operand)
      if (operand != DimsAttr::kTable && !llvm::is_contained(letters, letter))
        letters.insert(letters.begin(), letter);
  return letters;
}
