//===- SinkDequantize.cpp - Multiplies integers, and then scales ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ConstantFolder.h"
#include "Constants.h"
#include "MatrixMatch.h"
#include "Rewriting.h"

#include "npu/Conversion/Passes.h"
#include "npu/Transforms/Transforms.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace npu;

namespace npu {
#define GEN_PASS_DEF_SINKDEQUANTIZEPASS
#include "npu/Conversion/Passes.h.inc"
} // namespace npu

namespace {
/// Floats that are `(integers - zeroPoint) * scale`, moved about.
struct Dequantized {
  /// Returns the largest magnitude that the difference can have.
  int64_t getBound() const {
    return std::max(zeroPoint - getRange().first,
                    getRange().second - zeroPoint);
  }
  std::pair<int64_t, int64_t> getRange() const {
    unsigned bits = getElementTypeOrSelf(integers).getIntOrFloatBitWidth();
    return isUnsigned ? std::pair<int64_t, int64_t>(0, llvm::maxUIntN(bits))
                      : std::pair(llvm::minIntN(bits), llvm::maxIntN(bits));
  }

  Value integers;
  bool isUnsigned = false;
  int64_t zeroPoint = 0;
  /// The floats before they are moved, and the scale of each.
  Value reals;
  std::optional<TensorView> scale;
  /// From the last to the first.
  SmallVector<Operation *> moves;
};
} // namespace

//===----------------------------------------------------------------------===//
// Matching
//===----------------------------------------------------------------------===//

/// If `tensor` has only elements of another and zeros, returns that other.
static Value getMoved(Value tensor) {
  Operation *op = tensor.getDefiningOp();
  if (isReshape(op) || isa_and_nonnull<tensor::ExtractSliceOp>(op))
    return op->getOperand(0);
  if (OpOperand *operand = matchPermutation(op))
    return operand->get();
  // Indices that depend on the elements or on the init need them as floats.
  if (tensor::ExtractOp extract = matchExtraction(op))
    return extract->hasOneUse() && cast<linalg::LinalgOp>(op)
                                       .getRegionOutputArgs()
                                       .front()
                                       .use_empty()
               ? extract.getTensor()
               : nullptr;
  std::optional<Spread> spread = matchSpread(tensor);
  return spread && cast<FloatAttr>(spread->filler).getValue().isZero()
             ? spread->piece.value
             : nullptr;
}

static bool isStored(Type type) {
  return type.isSignlessInteger(8) || type.isSignlessInteger(16);
}

static std::optional<int64_t> getWholeNumber(TypedAttr constant) {
  if (auto integer = dyn_cast_if_present<IntegerAttr>(constant))
    return integer.getValue().getSExtValue();
  APSInt number(32, /*isUnsigned=*/false);
  bool isExact;
  if (constant && cast<FloatAttr>(constant).getValue().convertToInteger(
                      number, APFloat::rmTowardZero, &isExact) == APFloat::opOK)
    return number.getSExtValue();
  return std::nullopt;
}

/// Walks back from the result of `op` to the element of an operand, which it
/// returns, through `scale * (cast(element) - zeroPoint)` or a part of that.
/// `hasShift` says whether the zero point has been passed.
static OpOperand *matchBody(linalg::LinalgOp op, ConstantFolder &constants,
                            Dequantized &match, bool &hasShift) {
  Value value = getYielded(op);
  while (Operation *step = value.getDefiningOp()) {
    unsigned next = 0;
    if (Type type = value.getType(); !type.isF32() && !isStored(type) &&
                                     !type.isInteger(32) && !type.isInteger(64))
      return nullptr;
    bool extendsByZeros = isa<arith::UIToFPOp, arith::ExtUIOp>(step);
    if (match.isUnsigned && !extendsByZeros)
      return nullptr;
    if (extendsByZeros) {
      match.isUnsigned = true;
    } else if (isa<arith::MulFOp>(step) && !match.scale && !hasShift) {
      std::optional<TensorView> scale = constants.get(op, step->getOperand(1));
      if (!scale || !scale->isBroadcast())
        scale = constants.get(op, step->getOperand(next++));
      if (!scale)
        return nullptr;
      match.scale = scale->project(op.getIndexingMapsArray().back());
    } else if (isa<arith::SubFOp, arith::SubIOp>(step) && !hasShift) {
      std::optional<TensorView> shift = constants.get(op, step->getOperand(1));
      std::optional<int64_t> zeroPoint =
          getWholeNumber(shift ? shift->splat : nullptr);
      // The difference is exact only if it is wider than its operand was.
      if (!zeroPoint || (isStored(value.getType()) &&
                         !isa_and_nonnull<arith::ExtSIOp, arith::ExtUIOp>(
                             step->getOperand(0).getDefiningOp())))
        return nullptr;
      match.zeroPoint = *zeroPoint;
      hasShift = true;
    } else if (!isa<arith::SIToFPOp, arith::ExtSIOp>(step)) {
      return nullptr;
    }
    value = step->getOperand(next);
  }
  return getOperandOf(op, value);
}

static std::optional<Dequantized> matchDequantized(Value tensor,
                                                   ConstantFolder &constants) {
  Dequantized match;
  if (!getElementTypeOrSelf(tensor).isF32())
    return std::nullopt;
  for (Value source; (source = getMoved(tensor)); tensor = source)
    match.moves.push_back(tensor.getDefiningOp());
  match.reals = tensor;

  for (bool hasShift = false; !isStored(getElementTypeOrSelf(tensor));) {
    auto op = tensor.getDefiningOp<linalg::LinalgOp>();
    OpOperand *operand =
        isPointwise(op) ? matchBody(op, constants, match, hasShift) : nullptr;
    if (!operand || !keepsOrder(op, *operand) ||
        op.getShape(operand) != getShape(tensor.getType()))
      return std::nullopt;
    tensor = operand->get();
  }
  match.integers = tensor;
  auto [lowest, highest] = match.getRange();
  return match.scale && lowest <= match.zeroPoint && match.zeroPoint <= highest
             ? std::optional(match)
             : std::nullopt;
}

//===----------------------------------------------------------------------===//
// Rewriting
//===----------------------------------------------------------------------===//

/// Repeats the moves of `match` on its integers.
static Value moveIntegers(OpBuilder &builder, const Dequantized &match) {
  Value integers = match.integers;
  auto type = cast<IntegerType>(getElementTypeOrSelf(integers));
  for (Operation *move : llvm::reverse(match.moves)) {
    Location loc = move->getLoc();
    Value result = move->getResult(0);
    auto resultType = cast<ShapedType>(result.getType()).clone(type);
    auto empty = [&] {
      return createEmpty(builder, loc, resultType.getShape(), type);
    };
    auto zero = [&]() -> Value {
      return arith::ConstantIntOp::create(
          builder, loc, type,
          APInt(type.getWidth(), match.zeroPoint, !match.isUnsigned));
    };
    if (auto pad = dyn_cast<tensor::PadOp>(move)) {
      integers = tensor::PadOp::create(builder, loc, resultType, integers,
                                       pad.getMixedLowPad(),
                                       pad.getMixedHighPad(), zero());
    } else if (auto insert = dyn_cast<tensor::InsertSliceOp>(move)) {
      Value filler = zero();
      Value zeros =
          linalg::FillOp::create(builder, loc, filler, empty()).getResult(0);
      integers =
          createInsertion(builder, loc, {integers, Box::of(insert)}, zeros);
    } else if (OpOperand *source = matchPermutation(move)) {
      auto op = cast<linalg::LinalgOp>(move);
      AffineMap map = op.getMatchingIndexingMap(source).compose(
          inverseAndBroadcastProjectedPermutation(
              op.getIndexingMapsArray().back()));
      integers = createPointwise(
          builder, loc, resultType, integers, map,
          [](OpBuilder &, ValueRange elements) { return elements.front(); });
    } else if (isa<linalg::LinalgOp>(move)) {
      Value init = empty();
      auto copy = cast<linalg::LinalgOp>(builder.clone(*move));
      tensor::ExtractOp extract = matchExtraction(copy);
      extract.getTensorMutable().assign(integers);
      extract.getResult().setType(type);
      copy.setDpsInitOperand(0, init);
      copy.getRegionOutputArgs().front().setType(type);
      integers = copy->getResult(0);
      integers.setType(resultType);
    } else {
      Operation *copy = builder.clone(*move);
      copy->setOperand(0, integers);
      integers = copy->getResult(0);
      integers.setType(resultType);
    }
  }
  return integers;
}

/// Returns the scale of a factor by the loops of `op`, unless that varies
/// within a sum. From now on, `constants` takes the factor to be its scale.
static std::optional<TensorView> getScale(linalg::LinalgOp op,
                                          const Factor &factor,
                                          const Dequantized &match,
                                          ConstantFolder &constants) {
  SmallVector<int64_t> extents = op.getStaticLoopRanges();
  if (match.scale->splat)
    return TensorView::getSplat(extents, match.scale->splat);
  constants.assume(match.reals, *match.scale);
  std::optional<TensorView> moved = constants.get(factor.operand->get());
  if (!moved)
    return std::nullopt;
  TensorView byLoop = moved->index(factor.map, extents);
  AffineMap result = op.getIndexingMapsArray().back();
  for (size_t loop = 0; loop < extents.size(); ++loop)
    if (byLoop.variesAlong(loop) && !result.isFunctionOfDim(loop))
      return std::nullopt;
  return byLoop;
}

/// Returns the product of the scales of the two factors for each of the
/// `channels`, which it sets. Fails unless each is a normal number.
static FailureOr<SmallVector<float>>
multiplyScales(std::array<TensorView, 2> scales,
               SmallVector<int64_t> &channels) {
  for (auto [loop, extent] : llvm::enumerate(scales[0].shape))
    channels.push_back(
        scales[0].variesAlong(loop) || scales[1].variesAlong(loop) ? extent
                                                                   : 1);
  SmallVector<float> products(llvm::product_of(channels), 1), terms = products;
  for (TensorView &scale : scales) {
    scale.shape = channels;
    copyElements(scale, terms.data());
    for (auto [product, term] : llvm::zip_equal(products, terms))
      product *= term;
  }
  if (!llvm::all_of(products, [](float value) { return std::isnormal(value); }))
    return failure();
  return products;
}

/// Returns the sums of `match` over the integers of its `factors`.
static Value createSums(OpBuilder &builder, const MatrixMatch &match,
                        const std::array<Dequantized, 2> &factors) {
  linalg::LinalgOp op = match.op;
  Location loc = op.getLoc();
  int64_t numResults = llvm::product_of(op.getShape(op.getDpsInitOperand(0)));
  double bound = double(llvm::product_of(op.getStaticLoopRanges())) /
                 numResults * factors[0].getBound() * factors[1].getBound();
  Type type = builder.getIntegerType(bound <= INT32_MAX ? 32 : 64);

  SmallVector<Value> operands = {moveIntegers(builder, factors[0]),
                                 moveIntegers(builder, factors[1])};
  Value zero = arith::ConstantIntOp::create(builder, loc, type, 0);
  Value empty =
      createEmpty(builder, loc, op.getShape(op.getDpsInitOperand(0)), type);
  Value init = linalg::FillOp::create(builder, loc, zero, empty).getResult(0);
  auto buildBody = [&](OpBuilder &body, Location, ValueRange arguments) {
    ImplicitLocOpBuilder b(loc, body);
    SmallVector<Value, 2> terms;
    for (auto [factor, element] : llvm::zip(factors, arguments)) {
      Value wide =
          convertScalarToDtype(b, loc, element, type, factor.isUnsigned);
      terms.push_back(arith::SubIOp::create(
          b, wide, arith::ConstantIntOp::create(b, type, factor.zeroPoint)));
    }
    Value product = arith::MulIOp::create(b, terms[0], terms[1]);
    linalg::YieldOp::create(
        b, arith::AddIOp::create(b, arguments.back(), product).getResult());
  };
  return linalg::GenericOp::create(
             builder, loc, init.getType(), operands, init,
             {op.getMatchingIndexingMap(match.input.operand),
              op.getMatchingIndexingMap(match.filter.operand),
              op.getIndexingMapsArray().back()},
             op.getIteratorTypesArray(), buildBody)
      .getResult(0);
}

static LogicalResult sink(const MatrixMatch &match) {
  linalg::LinalgOp op = match.op;
  auto type = cast<ShapedType>(op->getResult(0).getType());
  if (!match.filter.operand || !type.getElementType().isF32())
    return failure();
  std::array<Dequantized, 2> factors;
  std::array<TensorView, 2> scales;
  // What is assumed in order to move a scale must not be matched as a constant.
  ConstantFolder constants(op.getContext()), movedScales(op.getContext());
  for (auto [factor, found, scale] : llvm::zip_equal(
           std::array{match.input, match.filter}, factors, scales)) {
    std::optional<Dequantized> dequantized =
        matchDequantized(factor.operand->get(), constants);
    std::optional<TensorView> byLoop =
        dequantized ? getScale(op, factor, *dequantized, movedScales)
                    : std::nullopt;
    if (!byLoop)
      return failure();
    found = *dequantized;
    scale = *byLoop;
  }
  SmallVector<int64_t> channels;
  FailureOr<SmallVector<float>> products = multiplyScales(scales, channels);
  if (failed(products))
    return failure();

  OpBuilder builder(op);
  Location loc = op.getLoc();
  Value sums = createSums(builder, match, factors);
  auto [vector, vectorMap] = createVector(builder, op, channels, *products);
  AffineMap identity = builder.getMultiDimIdentityMap(type.getRank());
  op->getResult(0).replaceAllUsesWith(createPointwise(
      builder, loc, type, {sums, vector, op.getDpsInits().front()},
      {identity, vectorMap, identity}, [&](OpBuilder &b, ValueRange elements) {
        Value real =
            arith::SIToFPOp::create(b, loc, b.getF32Type(), elements[0]);
        Value scaled = arith::MulFOp::create(b, loc, real, elements[1]);
        return arith::AddFOp::create(b, loc, scaled, elements[2]);
      }));
  return success();
}

void npu::sinkDequantizations(func::FuncOp function) {
  bool hasChanged = false;
  for (auto op : function.getOps<linalg::LinalgOp>()) {
    SmallVector<MatrixMatch, 2> matches = matchMatrix(op);
    hasChanged |= !matches.empty() && succeeded(sink(matches.front()));
  }
  if (hasChanged)
    eraseDeadOps(function.front());
}

namespace {
struct SinkDequantize : npu::impl::SinkDequantizePassBase<SinkDequantize> {
  void runOnOperation() override {
    if (!isProgram(getOperation()))
      return;
    if (failed(checkStatic(getOperation())))
      return signalPassFailure();
    sinkDequantizations(getOperation());
  }
};
} // namespace
