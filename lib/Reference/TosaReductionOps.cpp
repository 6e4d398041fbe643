//===- TosaReductionOps.cpp - TOSA's ops that combine elements ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// Convolutions, pools, matrix products, reductions and Fourier transforms.

#include "Interpreter.h"
#include "Products.h"
#include "TosaExtremum.h"

#include <complex>
#include <numbers>

using namespace mlir;
using namespace npu;
using namespace npu::reference;

/// Returns `array` less its zero point, which for floats is 0.
static Array center(Location loc, const Array &array, const Array &zeroPoint) {
  if (isReal(array))
    return array;
  return *compute(
      loc, IntegerType::get(loc.getContext(), 64), array,
      [zero = zeroPoint.front()](int64_t a) { return uint64_t(a) - zero; });
}

static FailureOr<Array> addBias(Operation *op, const Array &sums,
                                const Array &bias) {
  if (isReal(sums))
    return compute(op, {sums, bias}, [](double a, double b) { return a + b; });
  return compute(op, {sums, bias},
                 [](int64_t a, int64_t b) { return uint64_t(a) + b; });
}

namespace {
/// The windows that slide over an image of the shape [N, spatial..., C].
struct Windows {
  /// `padding` has the amounts before and after each spatial dimension, which
  /// are filled with `fill`. Without `dilations`, they are 1.
  Windows(const Array &image, ArrayRef<int64_t> kernel,
          ArrayRef<int64_t> padding, ArrayRef<int64_t> strides, Cell fill,
          ArrayRef<int64_t> dilations = {});

  /// Returns the view, from the same loops, of an array with an element for
  /// each window and channel.
  View getResultView() const;

  Array padded;
  /// Its loops are [N, output positions..., C, kernel positions...].
  View view;
  Shape resultShape;
};
} // namespace

Windows::Windows(const Array &image, ArrayRef<int64_t> kernel,
                 ArrayRef<int64_t> padding, ArrayRef<int64_t> strides,
                 Cell fill, ArrayRef<int64_t> dilations) {
  Shape low(image.getRank()), high(image.getRank());
  for (size_t axis : llvm::seq(kernel.size())) {
    low[1 + axis] = padding[2 * axis];
    high[1 + axis] = padding[2 * axis + 1];
  }
  padded = pad(image, low, high, fill);
  view = View::of(padded.getShape());
  for (auto [axis, size] : llvm::enumerate(kernel)) {
    size_t dim = 1 + axis;
    int64_t dilation = dilations.empty() ? 1 : dilations[axis],
            room = view.sizes[dim] - 1 - (size - 1) * dilation;
    view.insertLoop(view.sizes.size(), size, view.strides[dim] * dilation);
    view.sizes[dim] = room < 0 ? 0 : divide(room, strides[axis]) + 1;
    view.strides[dim] *= strides[axis];
  }
  resultShape.assign(ArrayRef(view.sizes).take_front(image.getRank()));
}

View Windows::getResultView() const {
  View result = View::of(resultShape);
  result.sizes = view.sizes;
  result.strides.resize(view.sizes.size());
  return result;
}

/// The weights of a dense convolution are [OC, kernel..., C]. Those of a
/// depthwise one are [kernel..., C, M], and it has the C * M output channels.
template <typename Op>
static FailureOr<Array> runConvolution(Op op, Operands &in) {
  constexpr bool kIsDepthwise = std::is_same_v<Op, tosa::DepthwiseConv2DOp>;
  Location loc = op.getLoc();
  Array image = center(loc, in[op.getInput()], in[op.getInputZp()]),
        weights = center(loc, in[op.getWeight()], in[op.getWeightZp()]);
  size_t channel = image.getRank() - 1, numSpatial = channel - 1;
  // Bring the weights' loops into the order [filter, C, kernel...].
  Shape order = kIsDepthwise ? Shape{3, 2} : Shape{0, int64_t(channel)};
  for (size_t axis : llvm::seq(numSpatial))
    order.push_back(kIsDepthwise ? axis : axis + 1);
  View filter = View::of(weights.getShape()).select(order);
  int64_t numFilters = filter.sizes[0], numChannels = filter.sizes[1];
  if (numChannels != image.getShape().back())
    return emitMisfit(loc, image.getShape(), weights.getShape());
  Windows windows(image, ArrayRef(filter.sizes).drop_front(2), op.getPad(),
                  op.getStride(), /*fill=*/0, op.getDilation());

  Shape shape = windows.resultShape;
  shape.back() = kIsDepthwise ? numChannels * numFilters : numFilters;
  Array sums(getResultType(op), shape);

  // The loops are [N, output positions..., filter, C, kernel positions...].
  View imageView = windows.view, sumView = View::of(shape);
  imageView.insertLoop(channel, numFilters, /*stride=*/0);
  for (size_t dim : llvm::seq(channel))
    filter.insertLoop(dim, shape[dim], /*stride=*/0);
  sumView.sizes = imageView.sizes;
  sumView.strides.push_back(kIsDepthwise ? numFilters : 0);
  sumView.strides.resize(sumView.sizes.size());
  addProducts(windows.padded, imageView, weights, filter, sums, sumView);
  return addBias(op, sums, in[op.getBias()]);
}

/// Each pixel adds its products with the weights [OC, KH, KW, C] to a window of
/// the result.
static FailureOr<Array> runTransposeConv(tosa::TransposeConv2DOp op,
                                         Operands &in) {
  Location loc = op.getLoc();
  Array image = center(loc, in[op.getInput()], in[op.getInputZp()]),
        weights = center(loc, in[op.getWeight()], in[op.getWeightZp()]);
  View pixels = View::of(image.getShape()),
       filter = View::of(weights.getShape());
  if (pixels.sizes[3] != filter.sizes[3])
    return emitMisfit(loc, image.getShape(), weights.getShape());

  // A negative amount of `out_pad` crops the result, and a positive one pads
  // it.
  Shape wholeShape{pixels.sizes[0], 0, 0, filter.sizes[0]},
      shape = wholeShape, starts(4), crops(4), steps(4, 1);
  for (int dim : {1, 2}) {
    int64_t before = op.getOutPad()[2 * dim - 2],
            after = op.getOutPad()[2 * dim - 1];
    steps[dim] = op.getStride()[dim - 1];
    int64_t reach = (pixels.sizes[dim] - 1) * steps[dim] + filter.sizes[dim];
    starts[dim] = std::max<int64_t>(before, 0);
    crops[dim] = starts[dim] - before;
    wholeShape[dim] = starts[dim] + reach + std::max<int64_t>(after, 0);
    shape[dim] = before + reach + after;
    if (reach < 0 || shape[dim] < 0)
      return emitMisfit(loc, image.getShape(), weights.getShape());
  }
  Array sums(getResultType(op), wholeShape);

  // For each position in the kernel, the loops are [N, H, W, OC, C].
  pixels.insertLoop(3, filter.sizes[0], /*stride=*/0);
  for (Odometer tap({filter.sizes[1], filter.sizes[2]}); tap; ++tap) {
    View filterView{filter.locate({0, tap[0], tap[1]}),
                    pixels.sizes,
                    {0, 0, 0, filter.strides[0], 1}};
    View sumView = View::of(wholeShape)
                       .slice({0, starts[1] + tap[0], starts[2] + tap[1]},
                              pixels.sizes, steps);
    sumView.strides.push_back(0);
    addProducts(image, pixels, weights, filterView, sums, sumView);
  }
  return addBias(op, read(sums, View::of(wholeShape).slice(crops, shape)),
                 in[op.getBias()]);
}

static FailureOr<Array> runMatMul(tosa::MatMulOp op, Operands &in) {
  Array a = center(op.getLoc(), in[op.getA()], in[op.getAZp()]),
        b = center(op.getLoc(), in[op.getB()], in[op.getBZp()]);
  View lhs = View::of(a.getShape()), rhs = View::of(b.getShape());
  if (lhs.sizes[0] != rhs.sizes[0] || lhs.sizes[2] != rhs.sizes[1])
    return emitMisfit(op.getLoc(), a.getShape(), b.getShape());
  Array sums(getResultType(op), {lhs.sizes[0], lhs.sizes[1], rhs.sizes[2]});
  // The loops are [N, H, C, W].
  View sumView = View::of(sums.getShape());
  sumView.insertLoop(2, lhs.sizes[2], /*stride=*/0);
  lhs.insertLoop(3, rhs.sizes[2], /*stride=*/0);
  rhs.insertLoop(1, lhs.sizes[1], /*stride=*/0);
  addProducts(a, lhs, b, rhs, sums, sumView);
  return sums;
}

static Array runMaxPool(tosa::MaxPool2dOp op, Operands &in) {
  Extremum greater(getResultType(op), /*isMaximum=*/true, op.getNanMode());
  Windows windows(in[op.getInput()], op.getKernel(), op.getPad(),
                  op.getStride(), greater.getIdentity());
  Array result(getResultType(op), windows.resultShape, greater.getIdentity());
  transfer(windows.padded, windows.view, result, windows.getResultView(),
           greater);
  return result;
}

static FailureOr<Array> runAvgPool(tosa::AvgPool2dOp op, Operands &in) {
  auto sumWindows = [&](const Array &image) {
    Windows windows(image, op.getKernel(), op.getPad(), op.getStride(), 0);
    Array sums(image.getElementType(), windows.resultShape);
    addTerms(windows.padded, windows.view, sums, windows.getResultView());
    return sums;
  };
  const Array &input = in[op.getInput()];
  Array sums = sumWindows(center(op.getLoc(), input, in[op.getInputZp()]));
  // Padding does not count.
  Array counts = sumWindows(
      Array(IndexType::get(op.getContext()),
            {1, input.getShape()[1], input.getShape()[2], 1}, /*fill=*/1));
  if (isReal(input))
    return compute(op, {sums, counts},
                   [](double sum, int64_t count) { return sum / count; });

  unsigned width = getWidth(getResultType(op));
  int64_t zeroPoint = in[op.getOutputZp()].front();
  return compute(op, {sums, counts}, [&](int64_t sum, int64_t count) {
    // This is the specification's `reciprocal_scale`.
    int bits = std::bit_width(uint32_t(count - 1));
    int64_t multiplier = divide(((int64_t(1) << 30) + 1) << bits, count);
    int32_t mean = applyScale(int32_t(sum), multiplier, 30 + bits,
                              /*roundsTwice=*/false);
    return std::clamp(mean + zeroPoint, llvm::minIntN(width),
                      llvm::maxIntN(width));
  });
}

namespace {
/// A result that keeps one element of the axis that its op reduces.
struct Reduction {
  Reduction(const Array &input, unsigned axis, Cell identity)
      : input(input), inputView(View::of(input.getShape())) {
    Shape shape(input.getShape());
    if (input.getRank())
      shape[axis] = 1;
    result = Array(input.getElementType(), shape, identity);
    resultView = View::of(shape).slice({}, input.getShape());
    if (input.getRank())
      resultView.strides[axis] = 0;
  }

  Array combine(function_ref<Cell(Cell, Cell)> fn) {
    transfer(input, inputView, result, resultView, fn);
    return result;
  }

  Array add() {
    addTerms(input, inputView, result, resultView);
    return result;
  }

  const Array &input;
  Array result;
  View inputView, resultView;
};
} // namespace

template <typename Op>
static Array reduceToExtremum(Op op, Operands &in) {
  Extremum extremum(getResultType(op), isa<tosa::ReduceMaxOp>(*op),
                    op.getNanMode());
  return Reduction(in[op.getInput()], op.getAxis(), extremum.getIdentity())
      .combine(extremum);
}

static Array reduceToProduct(tosa::ReduceProductOp op, Operands &in) {
  bool isFloat = isReal(getResultType(op));
  Format format(getResultType(op));
  return Reduction(in[op.getInput()], op.getAxis(), isFloat ? toCell(1.0) : 1)
      .combine([&](Cell a, Cell b) {
        return format.fit(isFloat ? toCell(toReal(a) * toReal(b))
                                  : Cell(uint64_t(a) * b));
      });
}

/// Gives the first of equal maxima, where a NaN that propagates is the
/// greatest.
static Array runArgMax(tosa::ArgMaxOp op, Operands &in) {
  const Array &input = in[op.getInput()];
  View starts = View::of(input.getShape());
  int64_t axis = op.getAxis(), length = starts.sizes[axis],
          stride = starts.strides[axis];
  starts.sizes.erase(starts.sizes.begin() + axis);
  starts.strides.erase(starts.strides.begin() + axis);
  bool isFloat = isReal(input),
       ignoresNan = op.getNanMode() == tosa::NanPropagationMode::IGNORE;
  auto beats = [&](Cell challenger, Cell holder) {
    if (!isFloat)
      return challenger > holder;
    double a = toReal(challenger), b = toReal(holder);
    return std::isnan(a) == std::isnan(b) ? a > b : std::isnan(a) != ignoresNan;
  };

  Array result(getResultType(op), starts.sizes);
  ArrayRef<Cell> cells = input.getCells();
  Odometer point(starts.sizes);
  for (Cell &best : result.edit()) {
    int64_t start = starts.locate(*point);
    for (int64_t index = 1; index < length; ++index)
      if (beats(cells[start + index * stride], cells[start + best * stride]))
        best = index;
    ++point;
  }
  Format(result).fit(result.edit());
  return result;
}

/// Returns the first `numColumns` of the discrete Fourier transform of each of
/// the images [N, H, W]. `sign` is that of the exponent.
static Arrays transformImages(const Array &real, const Array &imaginary,
                              int64_t numColumns, int sign) {
  View input = View::of(real.getShape());
  int64_t height = input.sizes[1], width = input.sizes[2];
  Array zeros(real.getElementType(), {input.sizes[0], height, numColumns});
  Arrays results{zeros, zeros};
  Format format(zeros);
  int64_t next = 0;
  for (Odometer out(zeros.getShape()); out; ++out, ++next) {
    std::complex<double> sum;
    for (Odometer pixel({height, width}); pixel; ++pixel) {
      int64_t cell = input.locate({out[0], pixel[0], pixel[1]});
      double turns = double(pixel[0] * out[1] % height) / height +
                     double(pixel[1] * out[2] % width) / width;
      sum += std::complex(toReal(real.getCells()[cell]),
                          toReal(imaginary.getCells()[cell])) *
             std::polar(1.0, sign * 2 * std::numbers::pi * turns);
    }
    results[0].edit()[next] = format.fit(toCell(sum.real()));
    results[1].edit()[next] = format.fit(toCell(sum.imag()));
  }
  return results;
}

static FailureOr<Arrays> runFft(tosa::FFT2dOp op, Operands &in) {
  const Array &real = in[op.getInputReal()], &imaginary = in[op.getInputImag()];
  if (real.getShape() != imaginary.getShape())
    return emitMisfit(op.getLoc(), real.getShape(), imaginary.getShape());
  return transformImages(real, imaginary, real.getShape()[2],
                         op.getInverse() ? 1 : -1);
}

static Arrays runRealFft(tosa::RFFT2dOp op, Operands &in) {
  const Array &real = in[op.getInputReal()];
  return transformImages(real, Array(real.getElementType(), real.getShape()),
                         real.getShape()[2] / 2 + 1, /*sign=*/-1);
}

void reference::addTosaReductionOps(OpTable &ops) {
  ops.add(runConvolution<tosa::Conv2DOp>);
  ops.add(runConvolution<tosa::Conv3DOp>);
  ops.add(runConvolution<tosa::DepthwiseConv2DOp>);
  ops.add(runTransposeConv);
  ops.add(runMatMul);
  ops.add(runMaxPool);
  ops.add(runAvgPool);
  ops.add(runArgMax);
  ops.add(runFft);
  ops.add(runRealFft);
  ops.add(reduceToExtremum<tosa::ReduceMaxOp>);
  ops.add(reduceToExtremum<tosa::ReduceMinOp>);
  ops.add(reduceToProduct);
  ops.add([](tosa::ReduceSumOp op, Operands &in) {
    return Reduction(in[op.getInput()], op.getAxis(), 0).add();
  });
  ops.add([](tosa::ReduceAllOp op, Operands &in) {
    return Reduction(in[op.getInput()], op.getAxis(), -1)
        .combine(std::bit_and<Cell>());
  });
  ops.add([](tosa::ReduceAnyOp op, Operands &in) {
    return Reduction(in[op.getInput()], op.getAxis(), 0)
        .combine(std::bit_or<Cell>());
  });
}
