//===- CommandVerifier.cpp - Verifies commands ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// Amounts that are not constants are checked once `npu-unroll` has made them
// so.

#include "Commands.h"

#include "npu/Dialect/Buffers.h"
#include "npu/Dialect/Reductions.h"
#include "npu/Dialect/ScalarBody.h"

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace npu;

/// Commands hold extents and strides in 32 bits.
static constexpr int64_t kMaxAmount = std::numeric_limits<int32_t>::max();

static bool isInRange(Amount amount, int64_t min, int64_t max) {
  return !amount.isConstant() ||
         (amount.getConstant() >= min && amount.getConstant() <= max);
}

LogicalResult npu::detail::verifyBufferType(Operation *op, MemRefType type) {
  if (!isSupportedElementType(type.getElementType()))
    return op->emitOpError()
           << "has the unsupported element type " << type.getElementType();
  if (type.getMemorySpace() && !isInSram(type))
    return op->emitOpError()
           << "needs buffers in DRAM or #npu.sram, but got " << type;
  if (!type.getLayout().isIdentity() &&
      (!type.isStrided() || llvm::any_of(getStrides(type), [](int64_t stride) {
        return stride < 0;
      })))
    return op->emitOpError()
           << "needs static strides that are not negative, but got " << type;
  if (int64_t bytes = std::max(getSpanBytes(type), getDenseBytes(type));
      bytes > kMaxBufferBytes)
    return op->emitOpError() << "has a buffer of " << bytes
                             << " bytes, but the limit is " << kMaxBufferBytes;
  // That leaves the strides of single elements, and the sizes of broadcasts and
  // of empty buffers.
  int64_t limit = (isInSram(type) ? kMaxAmount : kMaxBufferBytes) /
                  getElementBytes(type.getElementType());
  for (auto [size, stride] : llvm::zip_equal(type.getShape(), getStrides(type)))
    if (std::max(size, stride) > limit)
      return op->emitOpError() << "needs sizes and strides of at most " << limit
                               << " elements, but got " << type;
  return success();
}

static LogicalResult verifyWindow(Operation *op, size_t operand,
                                  const Window &window) {
  MemRefType type = window.getType();
  if (window.wrapDim < Window::kNoWrap || window.wrapDim >= type.getRank())
    return op->emitOpError()
           << "wraps dimension " << window.wrapDim << " of operand " << operand
           << ", which has " << type.getRank();
  for (const auto &[index, dim, extent] :
       llvm::enumerate(window.dims, type.getShape())) {
    bool wraps = int64_t(index) == window.wrapDim;
    int64_t lastOffset =
        wraps ? std::numeric_limits<int64_t>::max()
              : extent - std::max<int64_t>(dim.size.getConstant(), 0);
    if (isInRange(dim.size, 0, extent) && isInRange(dim.offset, 0, lastOffset))
      continue;
    auto show = [](Amount amount) {
      return amount.isConstant() ? std::to_string(amount.getConstant()) : "?";
    };
    return op->emitOpError()
           << "is out of bounds: the window of operand " << operand << " takes "
           << show(dim.size) << " from " << show(dim.offset)
           << " along dimension " << index << ", which has " << extent;
  }
  return success();
}

static LogicalResult verifyNumExtras(Operation *op, const CommandState &state,
                                     size_t expected) {
  if (state.extras.size() == expected)
    return success();
  return op->emitOpError() << "has " << state.extras.size()
                           << " extra amounts, but needs " << expected;
}

//===----------------------------------------------------------------------===//
// Transfers
//===----------------------------------------------------------------------===//

static LogicalResult verifyDma(DmaOpInterface op, const CommandState &state) {
  size_t numLevels = isa<Dma1DOp>(*op)        ? 1
                     : isa<Dma2DOp>(*op)      ? 2
                     : op.getNumLevels() == 4 ? 4
                                              : 3;
  if (failed(verifyNumExtras(op, state, 3 * numLevels)))
    return failure();
  for (Amount amount : state.extras)
    if (!isInRange(amount, 0, kMaxBufferBytes))
      return op->emitOpError()
             << "has the amount " << amount.getConstant()
             << ", but each must be between 0 and " << kMaxBufferBytes;
  ArrayRef<int64_t> amounts = op.getAmounts();
  if (!op.getIndices().empty() || !amounts[2])
    return success();

  for (size_t side : {0, 1}) {
    uint64_t end = amounts[side] + amounts[2];
    for (size_t i = 3; i < amounts.size(); i += 3) {
      if (!amounts[i])
        return success();
      end = llvm::SaturatingMultiplyAdd<uint64_t>(amounts[i] - 1,
                                                  amounts[i + 1 + side], end);
    }
    MemRefType type = state.windows[side].getType();
    uint64_t size = getSpanBytes(type) / getElementBytes(type.getElementType());
    if (end > size)
      return op->emitOpError()
             << "is out of bounds: it " << (side ? "writes" : "reads")
             << " up to element " << end << " of a buffer of " << size;
  }
  return success();
}

static LogicalResult verifyTransfer(CommandOpInterface op,
                                    const CommandState &state) {
  if (state.windows.size() != 2)
    return op->emitOpError("needs a source and a destination");
  const Window &source = state.windows[0], &destination = state.windows[1];
  if (isInSram(source.getType()) == isInSram(destination.getType()))
    return op->emitOpError("needs one buffer in DRAM and the other in SRAM");
  if (source.getType().getElementType() !=
      destination.getType().getElementType())
    return op->emitOpError("cannot change the element type");
  if (auto dma = dyn_cast<DmaOpInterface>(*op))
    return verifyDma(dma, state);

  auto mayBeEqual = [](Interval lhs, Interval rhs) {
    return !lhs.size.isConstant() || !rhs.size.isConstant() ||
           lhs.size == rhs.size;
  };
  if (!llvm::all_of_zip(source.dims, destination.dims, mayBeEqual))
    return op->emitOpError("needs windows of the same sizes");
  if (source.dims.size() > NPU_NUM_LOOPS)
    return op->emitOpError()
           << "has more than " << int(NPU_NUM_LOOPS) << " dimensions";
  return verifyNumExtras(op, state, 0);
}

//===----------------------------------------------------------------------===//
// Compute
//===----------------------------------------------------------------------===//

/// Checks that each letter has one extent, but for `sliding` in the first
/// input.
static LogicalResult verifyLetters(ComputeOpInterface op,
                                   const CommandState &state,
                                   StringRef sliding) {
  DimsAttr dims = op.getDims();
  if (dims.size() != state.windows.size())
    return op->emitOpError() << "has letters for " << dims.size()
                             << " operands, but has " << state.windows.size();
  bool inLayer = isa_and_nonnull<LayerOp>(op->getParentOp());
  std::array<std::optional<int64_t>, 26> extents;
  for (auto [i, window] : llvm::enumerate(state.windows)) {
    if (!inLayer && !isInSram(window.getType()))
      return op->emitOpError() << "computes from SRAM only, but operand " << i
                               << " is in DRAM; copy it first";
    if (dims[i] == DimsAttr::kTable && isa<VectorOpInterface>(*op))
      continue;
    if (dims[i] == DimsAttr::kTable || dims[i].size() != window.dims.size())
      return op->emitOpError()
             << "has the letters '" << dims[i] << "' for operand " << i
             << ", whose rank is " << window.dims.size();
    for (auto [letter, dim] : llvm::zip_equal(dims[i], window.dims)) {
      if (!dim.size.isConstant() || (i == 0 && sliding.contains(letter)))
        continue;
      std::optional<int64_t> &extent = extents[letter - 'a'];
      if (extent && !dim.size.is(*extent))
        return op->emitOpError()
               << "has both " << *extent << " and " << dim.size.getConstant()
               << " as the extent of '" << StringRef(&letter, 1) << "'";
      extent = dim.size.getConstant();
    }
  }
  return success();
}

static LogicalResult verifyMatrixTypes(MatrixOpInterface op,
                                       const CommandState &state) {
  Type input = state.windows[0].getType().getElementType();
  for (auto [i, window] : llvm::enumerate(state.windows)) {
    Type type = window.getType().getElementType();
    bool isMultiplied = i == 0 || (i == 1 && op.hasFilter());
    bool isValid =
        isa<FloatType>(input)
            ? isa<Float16Type, BFloat16Type, Float32Type>(type)
            : type.isSignlessInteger(8) || type.isSignlessInteger(16) ||
                  type.isSignlessInteger(32) ||
                  (!isMultiplied && (type.isInteger(48) || type.isInteger(64)));
    if (!isValid)
      return op->emitOpError()
             << "cannot take " << type << " for operand " << i
             << "; it multiplies f16, bf16 and f32, or i8, i16 and i32";
  }
  if (op.getPadValueAttr() &&
      (op.getPadValueAttr().getType() != input ||
       !isa<IntegerAttr, FloatAttr>(op.getPadValueAttr())))
    return op->emitOpError() << "needs a 'pad_value' of type " << input;
  if ((op.getInputZeroPoint() || op.getFilterZeroPoint()) &&
      (isa<FloatType>(input) || !op.hasFilter()))
    return op->emitOpError("has zero points, which only integer products take");
  auto isNarrow = [&](size_t i) {
    Type type = state.windows[i].getType().getElementType();
    return type.isInteger(8) || type.isInteger(16);
  };
  if ((op.getUnsignedInput() && !isNarrow(0)) ||
      (op.getUnsignedFilter() && (!op.hasFilter() || !isNarrow(1))))
    return op->emitOpError(
        "has an unsigned operand that is neither i8 nor i16");
  return success();
}

static LogicalResult verifyMatrix(MatrixOpInterface op,
                                  const CommandState &state) {
  DimsAttr dims = op.getDims();
  unsigned numFactors = op.hasFilter() ? 2 : 1, numInputs = dims.getNumInputs();
  if (numInputs < numFactors || numInputs > numFactors + 1 ||
      dims.size() != numInputs + 1)
    return op->emitOpError()
           << "takes an input, " << (op.hasFilter() ? "a filter, " : "")
           << "an optional start value and one output";
  StringRef sliding = isa<MatmulOp>(*op) ? "" : Axis::kLetters;
  if (failed(verifyLetters(op, state, sliding)) ||
      failed(verifyMatrixTypes(op, state)))
    return failure();

  int64_t numAxes = llvm::count_if(
      sliding, [&](char letter) { return dims[0].contains(letter); });
  for (DenseI64ArrayAttr steps : {op.getStridesAttr(), op.getDilationsAttr()})
    if (steps && (steps.size() != numAxes ||
                  !llvm::all_of(steps.asArrayRef(), [](int64_t step) {
                    return isInRange(step, 1, kMaxAmount);
                  })))
      return op->emitOpError()
             << "needs a positive stride and dilation for each of its "
             << numAxes << " axes";
  if (failed(
          verifyNumExtras(op, state, 1 + numAxes * (op.hasFilter() ? 1 : 2))))
    return failure();
  for (const Axis &axis : op.getAxes())
    if (!isInRange(state.extras[axis.padExtra], -kMaxAmount, kMaxAmount) ||
        (!op.hasFilter() &&
         !isInRange(state.extras[axis.kernelExtra], 1, kMaxAmount)))
      return op->emitOpError(
          "needs padding and a positive kernel size within 32 bits");

  std::optional<std::array<char, NPU_NUM_LOOPS>> letters = op.getLoopLetters();
  if (!letters ||
      (op.getMatrixOperation() != NPU_MATRIX_DOT && (*letters)[NPU_LOOP_C]))
    return op->emitOpError() << "does not compute " << dims;

  // Strides can reorder the dimensions of a view. A tile that is loaded from
  // DRAM lies in the order of its letters.
  auto getOrder = [&](size_t operand) {
    MemRefType type = state.windows[operand].getType();
    return isInSram(type) ? npu::detail::sortByStride(dims[operand], type)
                          : dims[operand].str();
  };
  // A dimension of size 1 lies anywhere.
  std::string input = getOrder(0), output = getOrder(numInputs);
  for (size_t operand : {0u, numInputs}) {
    for (auto [letter, size] : llvm::zip_equal(
             dims[operand], state.windows[operand].getType().getShape())) {
      if (size != 1)
        continue;
      llvm::erase(input, letter);
      llvm::erase(output, letter);
    }
  }
  if (!isSameLayout(input, output))
    return op->emitOpError()
           << "needs its input and output in the same layout, but they are '"
           << getOrder(0) << "' and '" << getOrder(numInputs) << "'";
  // Groups and depth multipliers give the channels two letters.
  auto isChannel = [&](char letter) {
    return dims[numInputs].contains(letter) &&
           (dims[numFactors].size() == 1 ||
            (op.hasFilter() && dims[1].contains(letter)));
  };
  if (op.hasInit() && dims[numFactors] != dims[numInputs] &&
      (dims[numFactors].empty() || !llvm::all_of(dims[numFactors], isChannel)))
    return op->emitOpError(
        "starts from a vector along one letter of the "
        "output or along its channels, or from a tile with all of them");
  return success();
}

static LogicalResult verifyVector(VectorOpInterface op,
                                  const CommandState &state) {
  DimsAttr dims = op.getDims();
  if (failed(verifyLetters(op, state, "")) ||
      failed(verifyNumExtras(op, state, op.getIndexed().size())))
    return failure();
  std::string loops = op.getLoopLetters();
  if (dims.size() - dims.getNumInputs() > NPU_MAX_VECTOR_RESULTS ||
      loops.size() > NPU_MAX_VECTOR_LOOPS ||
      dims.size() + state.extras.size() > NPU_MAX_VECTOR_OPERANDS)
    return op->emitOpError()
           << "may have at most " << int(NPU_MAX_VECTOR_RESULTS) << " outputs, "
           << int(NPU_MAX_VECTOR_LOOPS) << " letters, and "
           << int(NPU_MAX_VECTOR_OPERANDS) << " operands and indices";

  auto isSubset = [](StringRef letters, StringRef all) {
    return letters.find_first_not_of(all) == StringRef::npos;
  };
  StringRef output = dims[dims.getNumInputs()];
  for (auto [i, window] : llvm::enumerate(state.windows)) {
    if (dims[i] == DimsAttr::kTable) {
      if (!window.isWhole() || !window.getType().getLayout().isIdentity() ||
          window.isEmpty())
        return op->emitOpError(
            "needs each table to be a whole, dense buffer that is not empty");
    } else if (i >= dims.getNumInputs() && (dims[i].size() != output.size() ||
                                            !isSubset(dims[i], output))) {
      return op->emitOpError("needs the same letters in all of its outputs");
    } else if (!isSubset(dims[i], loops)) {
      return op->emitOpError() << "has letters in '" << dims[i]
                               << "' that its output lacks; use 'npu.reduce'";
    }
  }
  if (!isSubset(op.getIndexed(), loops))
    return op->emitOpError() << "indexes '" << op.getIndexed()
                             << "', but its letters are '" << loops << "'";
  if (op.getBody().empty() == !op.getKernelAttr())
    return op->emitOpError("needs either a body or a kernel");
  return success();
}

LogicalResult npu::detail::verifyCommand(CommandOpInterface op) {
  size_t numWindowAmounts = 0;
  for (Type type : op.getBuffers().getTypes()) {
    if (failed(verifyBufferType(op, cast<MemRefType>(type))))
      return failure();
    numWindowAmounts +=
        op.hasWindows() ? 2 * cast<MemRefType>(type).getRank() + 1 : 0;
  }
  if (op.getAmounts().size() < numWindowAmounts ||
      size_t(llvm::count(op.getAmounts(), ShapedType::kDynamic)) !=
          op.getIndices().size())
    return op->emitOpError("has amounts that do not match its operands");

  CommandState state = op.getState();
  if (state.hasWindows)
    for (auto [i, window] : llvm::enumerate(state.windows))
      if (failed(verifyWindow(op, i, window)))
        return failure();
  if (auto matrix = dyn_cast<MatrixOpInterface>(*op))
    return verifyMatrix(matrix, state);
  if (auto vector = dyn_cast<VectorOpInterface>(*op))
    return verifyVector(vector, state);
  return verifyTransfer(op, state);
}

//===----------------------------------------------------------------------===//
// Bodies
//===----------------------------------------------------------------------===//

/// Returns the letters along which an operand of `op` steps, sorted.
static std::string getSteppingLetters(VectorOpInterface op,
                                      const CommandState &state,
                                      size_t operand) {
  const Window &window = state.windows[operand];
  std::string letters;
  for (auto [letter, dim, stride] : llvm::zip_equal(
           op.getDims()[operand], window.dims, getStrides(window.getType())))
    if (!dim.size.is(1) && stride)
      letters += letter;
  llvm::sort(letters);
  return letters;
}

/// Refuses a reduction that is a convolution or a matrix product: a sum of
/// products in which one of the factors serves several outputs.
static LogicalResult verifyNoMatrixWork(VectorOpInterface op, Block &body) {
  std::optional<std::array<unsigned, 2>> factors =
      findSummedFactors(body, op.getNumInputs());
  if (!factors)
    return success();
  CommandState state = op.getState();
  auto [lhs, rhs] = *factors;
  std::string left = getSteppingLetters(op, state, lhs),
              right = getSteppingLetters(op, state, rhs),
              output = getSteppingLetters(op, state, op.getNumInputs());
  auto isInOneFactor = [&](char letter) {
    return left.contains(letter) != right.contains(letter);
  };
  auto isSummedInBoth = [&](char letter) {
    return right.contains(letter) && !output.contains(letter);
  };
  if (llvm::none_of(left, isSummedInBoth) ||
      llvm::none_of(output, isInOneFactor))
    return success();
  return op->emitOpError()
         << "is a convolution or a matrix product of operands " << lhs
         << " and " << rhs
         << ", which the vector engine does not take; use 'npu.matmul', "
            "'npu.conv' or 'npu.depthwise'";
}

static LogicalResult verifyBody(VectorOpInterface op, Block &body) {
  SmallVector<Type> arguments, results;
  for (auto [i, buffer] : llvm::enumerate(op.getBuffers())) {
    auto type = cast<MemRefType>(buffer.getType());
    if (i >= op.getNumInputs())
      results.push_back(type.getElementType());
    else if (op.getDims()[i] == DimsAttr::kTable)
      arguments.push_back(
          MemRefType::get(type.getShape(), type.getElementType()));
    else
      arguments.push_back(type.getElementType());
  }
  if (op.accumulates())
    arguments.append(results);
  arguments.append(op.getIndexed().size(), IndexType::get(op->getContext()));

  if (body.getArgumentTypes() != TypeRange(arguments) ||
      body.back().getOperandTypes() != TypeRange(results))
    return op->emitOpError()
           << "needs a body of type "
           << FunctionType::get(op->getContext(), arguments, results);
  for (Operation &nested : body.without_terminator())
    if (!isScalarOp(&nested))
      return nested.emitOpError("cannot run on the vector engine");
  return op.accumulates() ? verifyNoMatrixWork(op, body) : success();
}

static LogicalResult verifyInlineBody(VectorOpInterface op) {
  return op.getBody().empty() ? success()
                              : verifyBody(op, op.getBody().front());
}

static LogicalResult verifyKernel(VectorOpInterface op,
                                  SymbolTableCollection &symbols) {
  if (!op.getKernelAttr())
    return success();
  auto kernel = symbols.lookupNearestSymbolFrom<FunctionOpInterface>(
      op, op.getKernelAttr());
  if (!kernel || !kernel.getFunctionBody().hasOneBlock())
    return op->emitOpError() << "needs " << op.getKernelAttr()
                             << " to be a function of one block";
  return verifyBody(op, kernel.front());
}

LogicalResult MapOp::verifyRegions() { return verifyInlineBody(*this); }
LogicalResult ReduceOp::verifyRegions() { return verifyInlineBody(*this); }

LogicalResult MapOp::verifySymbolUses(SymbolTableCollection &symbols) {
  return verifyKernel(*this, symbols);
}
LogicalResult ReduceOp::verifySymbolUses(SymbolTableCollection &symbols) {
  return verifyKernel(*this, symbols);
}
