//===- TosaLowerings.cpp - TOSA ops that upstream lowers wrongly ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// Each pattern takes an op once its shapes are static, and follows the
// pseudocode of the TOSA specification.

#include "Normalize.h"

#include "npu/Transforms/Transforms.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Dialect/Tosa/Utils/ConversionUtils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace npu;
using arith::CmpFPredicate;
using tosa::NanPropagationMode;

static bool hasStaticShapes(Operation *op) {
  return llvm::all_of(op->getOperandTypes(), isStatic) &&
         llvm::all_of(op->getResultTypes(), isStatic);
}

static bool takesStaticFloats(Operation *op) {
  return hasStaticShapes(op) &&
         isa<FloatType>(getElementTypeOrSelf(op->getOperand(0)));
}

static Value createConstant(ImplicitLocOpBuilder &b, Type type, double value) {
  if (isa<FloatType>(type))
    return arith::ConstantOp::create(b, b.getFloatAttr(type, value));
  return arith::ConstantOp::create(b, b.getIntegerAttr(type, int64_t(value)));
}

/// Converts a scalar to `type`. Integers are signed.
static Value convert(ImplicitLocOpBuilder &b, Value value, Type type) {
  return convertScalarToDtype(b, b.getLoc(), value, type,
                              /*isUnsignedCast=*/false);
}

static Value createFill(ImplicitLocOpBuilder &b, ArrayRef<int64_t> shape,
                        Value element) {
  Value empty = tensor::EmptyOp::create(b, shape, element.getType());
  return linalg::FillOp::create(b, element, empty).getResult(0);
}

/// Returns the tensor of `type` whose elements `compute` makes of those of
/// `inputs`. A dimension of size 1 is broadcast.
static Value createPointwise(
    ImplicitLocOpBuilder &b, ShapedType type, ValueRange inputs,
    function_ref<Value(ImplicitLocOpBuilder &, ValueRange)> compute) {
  SmallVector<AffineMap> maps;
  for (Value input : inputs) {
    SmallVector<AffineExpr> indices;
    for (auto [dim, size] :
         llvm::enumerate(cast<ShapedType>(input.getType()).getShape())) {
      bool isBroadcast =
          int64_t(dim) >= type.getRank() || size != type.getDimSize(dim);
      indices.push_back(isBroadcast ? b.getAffineConstantExpr(0)
                                    : b.getAffineDimExpr(dim));
    }
    maps.push_back(AffineMap::get(type.getRank(), /*symbolCount=*/0, indices,
                                  b.getContext()));
  }
  maps.push_back(b.getMultiDimIdentityMap(type.getRank()));
  Value empty =
      tensor::EmptyOp::create(b, type.getShape(), type.getElementType());
  auto buildBody = [&](OpBuilder &builder, Location loc, ValueRange elements) {
    ImplicitLocOpBuilder body(loc, builder);
    linalg::YieldOp::create(body, compute(body, elements));
  };
  return linalg::GenericOp::create(b, type, inputs, empty, maps,
                                   tosa::getNParallelLoopsAttrs(type.getRank()),
                                   buildBody)
      .getResult(0);
}

//===----------------------------------------------------------------------===//
// Extremes of floats
//===----------------------------------------------------------------------===//

// Upstream starts these from the end of the finite range. They start from an
// infinity, or from NaN if they ignore NaN, since that is what only NaNs give.

static SmallVector<int64_t> getShapeWithout(Value tensor, int64_t axis) {
  SmallVector<int64_t> shape(cast<ShapedType>(tensor.getType()).getShape());
  shape.erase(shape.begin() + axis);
  return shape;
}

template <typename ReduceOp, typename PropagatingOp, typename IgnoringOp>
static LogicalResult lowerExtreme(ReduceOp op, PatternRewriter &rewriter) {
  if (!takesStaticFloats(op))
    return failure();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  bool ignoresNaN = op.getNanMode() == NanPropagationMode::IGNORE;
  double infinity =
      std::is_same_v<ReduceOp, tosa::ReduceMaxOp> ? -INFINITY : INFINITY;
  Value start = createConstant(b, getElementTypeOrSelf(op.getType()),
                               ignoresNaN ? NAN : infinity);
  int64_t axis = op.getAxis();
  Value init = createFill(b, getShapeWithout(op.getInput(), axis), start);
  auto combine = [&](OpBuilder &body, Location loc, ValueRange pair) {
    Value best = ignoresNaN ? Value(IgnoringOp::create(body, loc, pair))
                            : Value(PropagatingOp::create(body, loc, pair));
    linalg::YieldOp::create(body, loc, best);
  };
  Value reduced =
      linalg::ReduceOp::create(b, op.getInput(), init, axis, combine)
          .getResult(0);
  rewriter.replaceOpWithNewOp<tosa::ReshapeOp>(
      op, op.getType(), reduced,
      tosa::getTosaConstShape(b, op.getType().getShape()));
  return success();
}

/// Of equal maxima, and of NaNs that propagate, the first wins.
static LogicalResult lowerArgMax(tosa::ArgMaxOp op, PatternRewriter &rewriter) {
  if (!takesStaticFloats(op))
    return failure();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  bool ignoresNaN = op.getNanMode() == NanPropagationMode::IGNORE;
  auto input = cast<ShapedType>(op.getInput().getType());
  Type position = getElementTypeOrSelf(op.getType());
  unsigned axis = op.getAxis();
  SmallVector<int64_t> shape = getShapeWithout(op.getInput(), axis);
  Value positions = createFill(b, shape, createConstant(b, position, 0));
  Value maxima = createFill(
      b, shape,
      createConstant(b, input.getElementType(), ignoresNaN ? NAN : -INFINITY));

  auto buildBody = [&](OpBuilder &builder, Location loc, ValueRange arguments) {
    ImplicitLocOpBuilder body(loc, builder);
    Value element = arguments[0], bestPosition = arguments[1],
          best = arguments[2];
    Value here = arith::IndexCastOp::create(
        body, position, linalg::IndexOp::create(body, axis));
    // The comparison holds if either is NaN, so one of them must be a number.
    Value exceeds =
        arith::CmpFOp::create(body, CmpFPredicate::UGT, element, best);
    Value number = ignoresNaN ? element : best;
    Value wins = arith::AndIOp::create(
        body, exceeds,
        arith::CmpFOp::create(body, CmpFPredicate::ORD, number, number));
    best = arith::SelectOp::create(body, wins, element, best);
    bestPosition = arith::SelectOp::create(body, wins, here, bestPosition);
    linalg::YieldOp::create(body, ValueRange{bestPosition, best});
  };
  AffineMap all = b.getMultiDimIdentityMap(input.getRank()),
            kept = all.dropResult(axis);
  SmallVector<utils::IteratorType> iterators =
      tosa::getNParallelLoopsAttrs(input.getRank());
  iterators[axis] = utils::IteratorType::reduction;
  auto search = linalg::GenericOp::create(
      b, TypeRange{positions.getType(), maxima.getType()}, op.getInput(),
      ValueRange{positions, maxima}, ArrayRef{all, kept, kept}, iterators,
      buildBody);
  rewriter.replaceOp(op, search.getResult(0));
  return success();
}

/// Returns what `op` makes of `input`, with NaN propagated.
static Value createMaxPool(ImplicitLocOpBuilder &b, tosa::MaxPool2dOp op,
                           Value input) {
  Type element = getElementTypeOrSelf(input);
  Value lowest = createConstant(b, element, -INFINITY);
  ArrayRef<int64_t> pad = op.getPad();
  input = tensor::PadOp::create(
      b, Type(), input,
      getAsIndexOpFoldResult(b.getContext(), {0, pad[0], pad[2], 0}),
      getAsIndexOpFoldResult(b.getContext(), {0, pad[1], pad[3], 0}), lowest);
  Value init = createFill(b, op.getType().getShape(), lowest);
  Value window = tensor::EmptyOp::create(b, op.getKernel(), element);
  return linalg::PoolingNhwcMaxOp::create(
             b, init.getType(), ValueRange{input, window}, init,
             b.getI64VectorAttr(op.getStride()), b.getI64VectorAttr({1, 1}))
      .getResult(0);
}

/// The matrix engine's maximum propagates NaN. To ignore it, one pool takes it
/// for minus infinity, and another finds the windows that hold a number.
static LogicalResult lowerMaxPool(tosa::MaxPool2dOp op,
                                  PatternRewriter &rewriter) {
  if (!takesStaticFloats(op))
    return failure();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  Value input = op.getInput();
  if (op.getNanMode() == NanPropagationMode::PROPAGATE) {
    rewriter.replaceOp(op, createMaxPool(b, op, input));
    return success();
  }
  Type element = getElementTypeOrSelf(input);
  Value lowest = createConstant(b, element, -INFINITY),
        zero = createConstant(b, element, 0),
        nan = createConstant(b, element, NAN);
  // Pools the input with `lowest` for each NaN, and any `number` for the rest.
  auto poolNumbers = [&](Value number) {
    auto choose = [&](ImplicitLocOpBuilder &body, ValueRange x) -> Value {
      Value isNaN = arith::CmpFOp::create(body, CmpFPredicate::UNO, x[0], x[0]);
      return arith::SelectOp::create(body, isNaN, lowest,
                                     number ? number : x[0]);
    };
    return createMaxPool(
        b, op,
        createPointwise(b, cast<ShapedType>(input.getType()), input, choose));
  };
  Value maxima = poolNumbers(nullptr), marks = poolNumbers(zero);
  auto restoreNaN = [&](ImplicitLocOpBuilder &body, ValueRange pair) -> Value {
    Value hasNumber =
        arith::CmpFOp::create(body, CmpFPredicate::OEQ, pair[1], zero);
    return arith::SelectOp::create(body, hasNumber, pair[0], nan);
  };
  rewriter.replaceOp(
      op, createPointwise(b, op.getType(), {maxima, marks}, restoreNaN));
  return success();
}

//===----------------------------------------------------------------------===//
// Resize
//===----------------------------------------------------------------------===//

namespace {
/// The height or the width of a resize. Output `o` lies at the position
/// `(o * denominator + offset) / numerator` of the input.
struct ResizeAxis {
  /// Returns the row of the input at or before the position of this point, and
  /// how far past it the position is, in units of `1 / numerator`.
  std::pair<Value, Value> locate(ImplicitLocOpBuilder &b) const {
    Value output = arith::IndexCastOp::create(b, b.getI32Type(),
                                              linalg::IndexOp::create(b, loop));
    Value position = arith::AddIOp::create(
        b, arith::MulIOp::create(b, output, constant(b, denominator)),
        constant(b, offset));
    Value unit = constant(b, numerator);
    Value row = arith::FloorDivSIOp::create(b, position, unit);
    return {row, arith::SubIOp::create(b, position,
                                       arith::MulIOp::create(b, row, unit))};
  }

  /// Returns the index of `row`, or of the nearest row that the input has.
  Value clamp(ImplicitLocOpBuilder &b, Value row) const {
    return arith::IndexCastOp::create(
        b, b.getIndexType(),
        tosa::clampIntHelper(b.getLoc(), row, constant(b, 0),
                             constant(b, size - 1), b, /*isUnsigned=*/false));
  }

  static Value constant(ImplicitLocOpBuilder &b, int64_t value) {
    return arith::ConstantIntOp::create(b, value, /*width=*/32);
  }

  unsigned loop;
  int64_t size, numerator, denominator, offset;
  /// Every output along the axis is the same.
  bool isUniform = false;
};

/// The rows of the input that one point of a resize reads along an axis.
struct Taps {
  SmallVector<Value, 2> rows;
  /// The weight of the second row, if there is one, in units of `1 /
  /// numerator`.
  Value weight;
};
} // namespace

static Taps findTaps(ImplicitLocOpBuilder &b, const ResizeAxis &axis,
                     bool isBilinear) {
  if (axis.isUniform)
    return {{arith::ConstantIndexOp::create(b, 0)}};
  auto [row, past] = axis.locate(b);
  if (isBilinear) {
    Value next = arith::AddIOp::create(b, row, axis.constant(b, 1));
    return {{axis.clamp(b, row), axis.clamp(b, next)}, past};
  }
  Value roundsUp =
      arith::CmpIOp::create(b, arith::CmpIPredicate::sge, past,
                            axis.constant(b, (axis.numerator + 1) / 2));
  Value step = arith::ExtUIOp::create(b, b.getI32Type(), roundsUp);
  return {{axis.clamp(b, arith::AddIOp::create(b, row, step))}};
}

/// Returns the weighted sum of what `read` gives for the rows of `taps`. The
/// weights of floats add up to 1, and those of integers to `numerator`.
static Value interpolate(ImplicitLocOpBuilder &b, const Taps &taps,
                         int64_t numerator, function_ref<Value(Value)> read) {
  Value first = read(taps.rows.front());
  Type type = first.getType();
  Value whole = createConstant(b, type, numerator);
  if (!taps.weight)
    return arith::MulIOp::create(b, first, whole);
  Value second = read(taps.rows.back());
  Value weight = convert(b, taps.weight, type);
  if (isa<IntegerType>(type)) {
    first = arith::MulIOp::create(b, first,
                                  arith::SubIOp::create(b, whole, weight));
    return arith::AddIOp::create(b, first,
                                 arith::MulIOp::create(b, second, weight));
  }
  weight = arith::DivFOp::create(b, weight, whole);
  first = arith::MulFOp::create(
      b, first, arith::SubFOp::create(b, createConstant(b, type, 1), weight));
  return arith::AddFOp::create(b, first,
                               arith::MulFOp::create(b, second, weight));
}

/// Upstream rounds a negative position toward zero, computes positions in the
/// element type, and makes invalid ops of an axis of size 1.
static LogicalResult lowerResize(tosa::ResizeOp op, PatternRewriter &rewriter) {
  SmallVector<int64_t> scale, offset;
  if (!hasStaticShapes(op) ||
      !tosa::getConstShapeValues(op.getScale().getDefiningOp(), scale) ||
      !tosa::getConstShapeValues(op.getOffset().getDefiningOp(), offset))
    return failure();
  Value input = op.getInput();
  ArrayRef<int64_t> sizes = cast<ShapedType>(input.getType()).getShape();
  ResizeAxis height{/*loop=*/1, sizes[1], scale[0], scale[1], offset[0]},
      width{/*loop=*/2, sizes[2], scale[2], scale[3], offset[1]};
  bool isBilinear = op.getMode() == tosa::ResizeMode::BILINEAR;
  ShapedType type = op.getType();
  Type element = type.getElementType();
  Type sum =
      isBilinear && element.isFloat(16) ? rewriter.getF32Type() : element;

  // An axis of size 1 has one row to read. Yet an interpolation of floats
  // depends on its weights, since an infinity times 0 is NaN.
  SmallVector<int64_t> distinct(type.getShape());
  for (ResizeAxis *axis : {&height, &width}) {
    axis->isUniform =
        axis->size == 1 && !(isBilinear && isa<FloatType>(element));
    if (axis->isUniform)
      distinct[axis->loop] = 1;
  }

  auto compute = [&](ImplicitLocOpBuilder &b, ValueRange) {
    Value image = linalg::IndexOp::create(b, 0),
          channel = linalg::IndexOp::create(b, 3);
    Taps ys = findTaps(b, height, isBilinear),
         xs = findTaps(b, width, isBilinear);
    auto read = [&](Value y, Value x) {
      Value pixel =
          tensor::ExtractOp::create(b, input, ValueRange{image, y, x, channel});
      return convert(b, pixel, sum);
    };
    if (!isBilinear)
      return read(ys.rows.front(), xs.rows.front());
    Value result = interpolate(b, ys, height.numerator, [&](Value y) {
      return interpolate(b, xs, width.numerator,
                         [&](Value x) { return read(y, x); });
    });
    return convert(b, result, element);
  };
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  Value resized = createPointwise(b, type.clone(distinct), {}, compute);
  rewriter.replaceOp(op, createPointwise(b, type, resized,
                                         [](ImplicitLocOpBuilder &,
                                            ValueRange x) { return x[0]; }));
  return success();
}

//===----------------------------------------------------------------------===//
// Parameters that are known only at run time
//===----------------------------------------------------------------------===//

// Upstream broadcasts such a parameter as if it had the rank of the data, and
// takes a zero point for signed.

static bool isConstant(Value value) {
  return matchPattern(value, m_Constant());
}

static LogicalResult lowerMul(tosa::MulOp op, PatternRewriter &rewriter) {
  if (!hasStaticShapes(op) || isConstant(op.getShift()))
    return failure();
  Type element = getElementTypeOrSelf(op.getType());
  auto multiply = [&](ImplicitLocOpBuilder &b, ValueRange x) -> Value {
    if (isa<FloatType>(element))
      return arith::MulFOp::create(b, x[0], x[1]);
    Type i32 = b.getI32Type();
    Value lhs = convert(b, x[0], i32), rhs = convert(b, x[1], i32);
    return convert(b,
                   tosa::ApplyScaleOp::create(b, i32, lhs, rhs, x[2],
                                              tosa::RoundingMode::SINGLE_ROUND),
                   element);
  };
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  rewriter.replaceOp(
      op, createPointwise(b, op.getType(), op->getOperands(), multiply));
  return success();
}

static LogicalResult lowerNegate(tosa::NegateOp op, PatternRewriter &rewriter) {
  if (!hasStaticShapes(op) ||
      (isConstant(op.getInput1Zp()) && isConstant(op.getOutputZp())))
    return failure();
  Type element = getElementTypeOrSelf(op.getType());
  auto negate = [&](ImplicitLocOpBuilder &b, ValueRange x) -> Value {
    if (isa<FloatType>(element))
      return arith::NegFOp::create(b, x[0]);
    auto wide = llvm::map_to_vector(x.take_front(3), [&](Value value) {
      return convert(b, value, b.getI64Type());
    });
    Value negated = arith::SubIOp::create(
        b, arith::AddIOp::create(b, wide[1], wide[2]), wide[0]);
    unsigned bits = element.getIntOrFloatBitWidth();
    Value lowest = arith::ConstantIntOp::create(b, llvm::minIntN(bits), 64),
          highest = arith::ConstantIntOp::create(b, llvm::maxIntN(bits), 64);
    return convert(b,
                   tosa::clampIntHelper(b.getLoc(), negated, lowest, highest, b,
                                        /*isUnsigned=*/false),
                   element);
  };
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  rewriter.replaceOp(
      op, createPointwise(b, op.getType(), op->getOperands(), negate));
  return success();
}

/// Flipping the top bit of an unsigned number and of its zero point gives two
/// signed numbers with the same difference.
static LogicalResult makeRescaleSigned(tosa::RescaleOp op,
                                       PatternRewriter &rewriter) {
  bool flipsInput = op.getInputUnsigned() && !isConstant(op.getInputZp()),
       flipsOutput = op.getOutputUnsigned() && !isConstant(op.getOutputZp());
  if (!flipsInput && !flipsOutput)
    return failure();
  Location loc = op.getLoc();
  auto flip = [&](Value tensor) {
    Type element = getElementTypeOrSelf(tensor);
    return mapElements(rewriter, loc, tensor, element,
                       [&](OpBuilder &body, Value x) {
                         Value topBit = arith::ConstantIntOp::create(
                             body, loc, element,
                             llvm::minIntN(element.getIntOrFloatBitWidth()));
                         return arith::XOrIOp::create(body, loc, x, topBit);
                       });
  };
  auto flipIf = [&](bool flips, Value tensor) {
    return flips ? flip(tensor) : tensor;
  };
  Value input = flipIf(flipsInput, op.getInput()),
        inputZp = flipIf(flipsInput, op.getInputZp()),
        outputZp = flipIf(flipsOutput, op.getOutputZp());
  Value result = tosa::RescaleOp::create(
      rewriter, loc, op.getType(), input, op.getMultiplier(), op.getShift(),
      inputZp, outputZp, op.getScale32(), op.getRoundingMode(),
      op.getPerChannel(), op.getInputUnsigned() && !flipsInput,
      op.getOutputUnsigned() && !flipsOutput);
  rewriter.replaceOp(op, flipIf(flipsOutput, result));
  return success();
}

void npu::addOwnTosaLowerings(RewritePatternSet &patterns) {
  patterns.add(lowerArgMax)
      .add(lowerExtreme<tosa::ReduceMaxOp, arith::MaximumFOp, arith::MaxNumFOp>)
      .add(lowerExtreme<tosa::ReduceMinOp, arith::MinimumFOp, arith::MinNumFOp>)
      .add(lowerMaxPool)
      .add(lowerMul)
      .add(lowerNegate)
      .add(lowerResize)
      .add(makeRescaleSigned);
}
