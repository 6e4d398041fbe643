//===- MatrixLayer.cpp - Builds matrix commands ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Constants.h"
#include "Layers.h"
#include "Movement.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace npu;

namespace {
/// The input of a matrix command before it is an operand: a view with a
/// dimension for each loop, in which an axis stands in for its loops.
struct Input {
  TensorView view;
  std::string letters;
  std::string axisLetters;
  SmallVector<int64_t> strides, dilations;
  SmallVector<Amount> pads, kernel;
};
} // namespace

/// The engine steps through every element, so a broadcast is written out. It
/// extends narrow elements itself, which spares a layer and its bytes.
static TensorView getStored(TensorStore &store, Value tensor, bool mayNarrow) {
  TensorView view = mayNarrow ? store.getUnextended(tensor) : store.get(tensor);
  return view.isBroadcast() ? store.copyToNew(tensor.getLoc(), view) : view;
}

static Input getInput(const MatrixMatch &match, const TensorView &source) {
  SmallVector<int64_t> extents =
      linalg::LinalgOp(match.op).getStaticLoopRanges();
  tensor::PadOp padOp = match.pad;
  LinearMap map = match.input.map;
  for (const MatchedAxis &axis : match.axes)
    map[axis.dim] = {SmallVector<int64_t>(extents.size()), 0};

  Input input{source.index(map, extents), match.letters, "", {}, {}, {}, {}};
  for (char &letter : input.letters)
    if (Axis::kLetters.contains(letter))
      letter = '.';
  for (auto [position, axis] : llvm::enumerate(match.axes)) {
    const LinearIndex &index = match.input.map[axis.dim];
    auto getExtent = [&](std::optional<unsigned> loop) {
      return loop ? extents[*loop] : 1;
    };
    auto getStep = [&](std::optional<unsigned> loop) {
      return getExtent(loop) > 1 ? index.coefficients[*loop] : 1;
    };
    int64_t pad = (padOp ? padOp.getStaticLow()[axis.dim] : 0) - index.constant;
    if (source.shape[axis.dim] == 1 && getExtent(axis.loop) == 1 &&
        getExtent(axis.kernelLoop) == 1 && !pad)
      continue;
    char letter = Axis::kLetters[NPU_NUM_AXES - match.axes.size() + position];
    input.view.shape.push_back(source.shape[axis.dim]);
    input.view.strides.push_back(source.strides[axis.dim]);
    input.letters += letter;
    input.axisLetters += letter;
    input.strides.push_back(getStep(axis.loop));
    input.dilations.push_back(getStep(axis.kernelLoop));
    input.pads.push_back(pad);
    input.kernel.push_back(getExtent(axis.kernelLoop));
  }
  return input;
}

static Value getSource(const MatrixMatch &match) {
  return match.pad ? tensor::PadOp(match.pad).getSource()
                   : match.input.operand->get();
}

/// Returns the letters of the result along which it varies, in declared order.
static std::string getOutputLetters(const MatrixMatch &match) {
  std::string letters;
  for (auto [letter, size] : llvm::zip_equal(
           getResultLetters(match.op, match.letters),
           cast<ShapedType>(match.op->getResult(0).getType()).getShape()))
    if (size != 1)
      letters += letter;
  return letters;
}

/// Returns the order of the `output` letters that is the layout of `input`.
static std::string followLayout(StringRef input, StringRef output) {
  if (isSameLayout(input, output))
    return output.str();
  std::string channels = output.str(), order;
  llvm::erase_if(channels, [&](char letter) { return input.contains(letter); });
  for (char letter : input) {
    if (output.contains(letter))
      order += letter;
    else if (!Axis::kLetters.contains(letter))
      order += std::exchange(channels, "");
  }
  return order + channels;
}

/// Prefers the roles in which the result needs no transposing, and then those
/// in which the filter is a constant.
static const MatrixMatch &chooseRoles(TensorStore &store,
                                      ArrayRef<MatrixMatch> matches) {
  if (matches.size() == 1)
    return matches.front();
  auto getMerit = [&](const MatrixMatch &match) {
    TensorView source = store.get(getSource(match));
    Input input = getInput(match, source);
    std::string output = getOutputLetters(match),
                order = getStoredOrder(input.view, input.letters);
    // With one row, only the filter's columns can fill the lanes.
    bool fillsLanes = output.empty() ||
                      !llvm::is_contained(order, output.back()) ||
                      order.back() == output.back();
    return std::tuple(isSameLayout(order, output) && fillsLanes,
                      !source.root ||
                          !source.root.getDefiningOp<npu::ConstantOp>());
  };
  return getMerit(matches.back()) > getMerit(matches.front()) ? matches.back()
                                                              : matches.front();
}

/// The machine takes a filter in any order, but is simulated by instructions
/// that take adjacent bytes along the channels. A constant is stored that way.
static LetteredBuffer getFilter(TensorStore &store, const MatrixMatch &match) {
  linalg::LinalgOp op = match.op;
  TensorView view = getStored(store, match.filter.operand->get(),
                              /*mayNarrow=*/!match.filter.isUnsigned)
                        .index(match.filter.map, op.getStaticLoopRanges());
  std::string order = getStoredOrder(view, match.letters);
  size_t channels = order.find('c');
  if (match.operation != NPU_MATRIX_DOT || !view.elementType.isInteger(8) ||
      !isConstant(view) || channels == StringRef::npos ||
      !Axis::kKernelLetters.contains(order.back()))
    return store.getOperand(op.getLoc(), view, match.letters);

  order = order.erase(channels, 1) + 'c';
  ElementsAttr values = foldView(getOrdered(view, match.letters, order));
  return {npu::ConstantOp::create(store.builder, op.getLoc(), values), order};
}

/// Returns true if the command starts from `value` when it has no start value.
static bool isIdentity(TypedAttr value, const MatrixMatch &match) {
  bool isMax = match.operation == NPU_MATRIX_POOL_MAX,
       isSum = !isMax && match.operation != NPU_MATRIX_POOL_MIN;
  if (auto real = dyn_cast<FloatAttr>(value))
    return isSum ? real.getValue().isPosZero()
                 : real.getValue().isInfinity() &&
                       real.getValue().isNegative() == isMax;
  // No element is beyond the end of its type's range, so that is as good.
  APInt integer = cast<IntegerAttr>(value).getValue();
  if (isSum || match.input.isUnsigned)
    return isSum || isMax ? integer.isZero() : integer.isAllOnes();
  return isMax ? integer.isMinSignedValue() : integer.isMaxSignedValue();
}

/// Returns the view, by loop, of what the op accumulates into. If that is a
/// narrower tensor extended, the engine extends it itself.
static TensorView getStart(TensorStore &store, const MatrixMatch &match) {
  linalg::LinalgOp op = match.op;
  OpOperand *init = op.getDpsInitOperand(0);
  TensorView view = match.filter.operand ? store.getUnextended(init->get())
                                         : store.get(init->get());
  return view.index(*getLinearMap(op.getMatchingIndexingMap(init)),
                    op.getStaticLoopRanges());
}

/// Returns the start operand for an output with `letters` and `shape`: none, a
/// vector, or a tensor in the output's layout.
static LetteredBuffer getInit(TensorStore &store, const MatrixMatch &match,
                              StringRef letters, ArrayRef<int64_t> shape) {
  Location loc = match.op->getLoc();
  TensorView start = getStart(store, match);
  if (start.splat && isIdentity(start.splat, match))
    return {};
  TensorView ordered = start;
  ordered.shape.assign(shape);
  ordered.strides = llvm::map_to_vector(letters, [&](char letter) {
    return start.strides[match.letters.find(letter)];
  });

  std::string varying = getStoredOrder(ordered, letters);
  if (varying.empty() && !letters.empty()) {
    // One value becomes a vector along the channels, or failing those any
    // letter.
    size_t dim = letters.find_last_not_of(Axis::kLetters);
    dim = dim == StringRef::npos ? 0 : dim;
    ordered.shape = {shape[dim]};
    ordered.strides = {0};
    letters = letters.substr(dim, 1);
  }
  if (ordered.splat && ordered.shape.size() <= 1) {
    auto values = DenseElementsAttr::get(
        RankedTensorType::get(ordered.shape, ordered.elementType),
        ordered.splat);
    return {npu::ConstantOp::create(store.builder, loc, values), letters.str()};
  }
  bool isBias = llvm::all_of(varying, [&](char letter) {
    return dependsOn(match.filter.map, match.letters.find(letter));
  });
  if (varying.size() != 1 && varying != letters && (varying.empty() || !isBias))
    ordered = store.copyToNew(loc, ordered);
  return store.getOperand(loc, ordered, letters);
}

static Type getAccumulatorType(Type result) {
  if (isa<FloatType>(result))
    return Float32Type::get(result.getContext());
  return result.getIntOrFloatBitWidth() > 32
             ? result
             : IntegerType::get(result.getContext(), 32);
}

template <typename OpT>
static OpT createMatrix(OpBuilder &builder, const MatrixMatch &match,
                        const Input &input, ArrayRef<LetteredBuffer> inputs,
                        const LetteredBuffer &output) {
  SmallVector<Amount> extras = {0};
  extras.append(input.pads);
  if (!match.filter.operand)
    extras.append(input.kernel);
  auto op =
      createCommand<OpT>(builder, match.op->getLoc(), inputs, output, extras);
  auto isOne = [](int64_t step) { return step == 1; };
  if (!llvm::all_of(input.strides, isOne))
    op.setStrides(input.strides);
  if (!llvm::all_of(input.dilations, isOne))
    op.setDilations(input.dilations);
  if (TypedAttr value = match.pad ? getConstantPadding(match.pad) : nullptr;
      value && value != builder.getZeroAttr(value.getType()))
    op.setPadValueAttr(value);
  if (match.input.zeroPoint)
    op.setInputZeroPoint(match.input.zeroPoint);
  if (match.filter.zeroPoint)
    op.setFilterZeroPoint(match.filter.zeroPoint);
  op.setUnsignedInput(match.input.isUnsigned);
  op.setUnsignedFilter(match.filter.isUnsigned);
  return op;
}

void npu::emitMatrixLayer(TensorStore &store, ArrayRef<MatrixMatch> matches,
                          const Tail *tail) {
  const MatrixMatch &match = chooseRoles(store, matches);
  linalg::LinalgOp op = match.op;
  Location loc = op.getLoc();
  SmallVector<int64_t> extents = op.getStaticLoopRanges();

  Input input =
      getInput(match, getStored(store, getSource(match), /*mayNarrow=*/false));
  SmallVector<LetteredBuffer> inputs = {
      store.getOperand(loc, input.view, input.letters, input.axisLetters)};
  if (match.filter.operand)
    inputs.push_back(getFilter(store, match));
  std::string order = followLayout(getStoredOrder(input.view, input.letters),
                                   getOutputLetters(match));
  auto shape = llvm::map_to_vector(
      order, [&](char letter) { return extents[match.letters.find(letter)]; });
  if (LetteredBuffer init = getInit(store, match, order, shape); init.buffer)
    inputs.push_back(init);

  auto type = cast<ShapedType>(op->getResult(0).getType());
  std::string resultLetters = getResultLetters(op, match.letters);
  std::optional<VectorEmitter> last;
  LetteredBuffer result;
  if (tail) {
    last.emplace(VectorEmitter::forTail(store, *tail, resultLetters, inputs));
  } else {
    result = store.getOperand(loc, store.place(op->getResult(0), inputs),
                              resultLetters);
  }

  bool isPool = !match.filter.operand,
       isDepthwise = match.operation == NPU_MATRIX_DEPTHWISE;
  StringRef kind = isPool             ? "pool"
                   : isDepthwise      ? "depthwise"
                   : match.isMatmul() ? "matmul"
                                      : "conv";
  auto layer =
      LayerOp::create(store.builder, loc, store.getLayerName(loc, kind));
  OpBuilder inside = OpBuilder::atBlockEnd(layer.getBody());
  Type wide = getAccumulatorType(type.getElementType());
  bool isFinal =
      !tail && wide == type.getElementType() && result.letters == order;
  LetteredBuffer sums =
      isFinal ? result : createAccumulator(inside, loc, order, shape, wide);
  if (isPool)
    createMatrix<PoolOp>(inside, match, input, inputs, sums)
        .setKind(PoolKind(match.operation - NPU_MATRIX_POOL_SUM));
  else if (isDepthwise)
    createMatrix<DepthwiseOp>(inside, match, input, inputs, sums);
  else if (match.isMatmul())
    createMatrix<MatmulOp>(inside, match, input, inputs, sums);
  else
    createMatrix<ConvOp>(inside, match, input, inputs, sums);

  if (last)
    last->emit(inside, sums);
  else if (!isFinal)
    createMove(inside, loc, sums, result);
}
