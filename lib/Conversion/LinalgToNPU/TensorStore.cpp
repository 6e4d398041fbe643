//===- TensorStore.cpp - Where each tensor's elements are -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TensorStore.h"
#include "Constants.h"
#include "Evaluate.h"
#include "Movement.h"

#include "npu/Dialect/Buffers.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace npu;

LetteredBuffer npu::createAccumulator(OpBuilder &builder, Location loc,
                                      StringRef letters,
                                      ArrayRef<int64_t> shape,
                                      Type elementType) {
  LetteredBuffer accumulator;
  SmallVector<int64_t> sizes;
  for (auto [letter, size] : llvm::zip_equal(letters, shape)) {
    if (size == 1)
      continue;
    accumulator.letters += letter;
    sizes.push_back(size);
  }
  accumulator.buffer =
      AllocOp::create(builder, loc, MemRefType::get(sizes, elementType));
  return accumulator;
}

//===----------------------------------------------------------------------===//
// Ops that compute nothing
//===----------------------------------------------------------------------===//

TensorView TensorStore::get(Value value) {
  if (!views.contains(value)) {
    TensorView padded = buildAssembled(value.getDefiningOp());
    set(value, padded);
  }
  return views.at(value);
}

TensorView TensorStore::getUnextended(Value value) {
  auto found = unextended.find(value);
  return found != unextended.end() ? found->second : get(value);
}

void TensorStore::setUndefined(Value value) {
  set(value,
      TensorView::getSplat(getShape(value.getType()),
                           builder.getZeroAttr(getElementTypeOrSelf(value))));
}

std::optional<TensorView> TensorStore::getByLoop(linalg::LinalgOp op,
                                                 Value element) {
  // Each step against the order of a buffer takes a layer.
  constexpr int64_t kMaxReversedSteps = 16;
  Value source;
  FailureOr<LinearMap> map;
  if (OpOperand *operand = getOperandOf(op, element)) {
    source = operand->get();
    map = getSignedMap(op, operand);
  } else if (auto extract = matchExtraction(op);
             extract && extract.getResult() == element) {
    source = extract.getTensor();
    map = getSignedMap(op, extract);
  }
  if (failed(map))
    return std::nullopt;
  TensorView view = get(source).index(*map, op.getStaticLoopRanges());
  int64_t steps = 1;
  for (auto [size, stride] : llvm::zip_equal(view.shape, view.strides))
    steps *= stride < 0 ? size : 1;
  if (steps > kMaxReversedSteps && !canFold(view, Part{view, view}))
    return std::nullopt;
  return steps > 1 ? copyToNew(op.getLoc(), view) : view;
}

LogicalResult TensorStore::definePointwise(linalg::LinalgOp op) {
  if (!isPointwise(op))
    return failure();
  AffineMap resultMap = op.getMatchingIndexingMap(op.getDpsInitOperand(0));
  Value element = getYielded(op);
  if (isa_and_nonnull<arith::ExtSIOp, arith::ExtFOp>(element.getDefiningOp())) {
    Value narrow = element.getDefiningOp()->getOperand(0);
    unsigned bits = narrow.getType().getIntOrFloatBitWidth();
    if (std::optional<TensorView> view = getByLoop(op, narrow);
        view && bits >= 8 && llvm::isPowerOf2_32(bits))
      unextended[op->getResult(0)] = view->project(resultMap);
  }

  std::optional<TensorView> view = getByLoop(op, element);
  if (!view)
    view = evaluate(builder, op, element, [&](Value value) {
      // A padded tensor is built only if it may be a constant.
      Value source = value;
      while (!views.contains(source))
        source = source.getDefiningOp<tensor::PadOp>().getSource();
      return isConstant(views.at(source)) && isConstant(get(value))
                 ? std::optional(get(value))
                 : std::nullopt;
    });
  if (view)
    set(op->getResult(0), view->project(resultMap));
  return success(view.has_value());
}

LogicalResult TensorStore::define(Operation *op) {
  if (op->getNumResults() != 1)
    return failure();
  Location loc = op->getLoc();
  Value result = op->getResult(0);
  ArrayRef<int64_t> shape = getShape(result.getType());
  auto defineAs = [&](const TensorView &view) {
    FailureOr<TensorView> reshaped = view.reshape(shape);
    set(result,
        succeeded(reshaped) ? *reshaped : *copyToNew(loc, view).reshape(shape));
    return success();
  };
  if (!isa<RankedTensorType>(result.getType()) &&
      !isSupportedElementType(result.getType()))
    return failure();
  if (TypedAttr constant = getConstantValue(result))
    return set(result, createConstant(builder, loc, constant)), success();
  if (isReshape(op))
    return defineAs(get(op->getOperand(0)));
  if (auto pad = dyn_cast<tensor::PadOp>(op))
    return success(isUniformPadding(pad));
  if (isOverwritten(op))
    return success();
  if (matchAssembly(op))
    return defineAs(buildAssembled(op));

  return llvm::TypeSwitch<Operation *, LogicalResult>(op)
      .Case(
          [&](linalg::LinalgOp linalgOp) { return definePointwise(linalgOp); })
      .Case<tensor::EmptyOp, ub::PoisonOp>(
          [&](Operation *) { return setUndefined(result), success(); })
      .Case([&](tensor::SplatOp splat) {
        return defineAs(get(splat.getInput()).index({}, shape));
      })
      .Case([&](tensor::ExtractOp extract) {
        std::optional<SmallVector<int64_t>> indices =
            getConstantIntValues(getAsOpFoldResult(extract.getIndices()));
        ArrayRef<int64_t> extents = getShape(extract.getTensor().getType());
        if (!indices ||
            !llvm::all_of_zip(*indices, extents, [](int64_t i, int64_t size) {
              return i >= 0 && i < size;
            }))
          return failure();
        return defineAs(
            get(extract.getTensor())
                .slice(*indices, SmallVector<int64_t>(extents.size(), 1)));
      })
      .Case([&](tensor::ExtractSliceOp slice) {
        if (!isForwardSlice(slice))
          return failure();
        return defineAs(get(slice.getSource())
                            .slice(slice.getStaticOffsets(),
                                   slice.getStaticSizes(),
                                   slice.getStaticStrides()));
      })
      .Default(failure());
}

//===----------------------------------------------------------------------===//
// Buffers and copies
//===----------------------------------------------------------------------===//

TensorView TensorStore::buildAssembled(Operation *op) {
  Location loc = op->getLoc();
  Value whole = op->getResult(0);
  Assembly assembly = *matchAssembly(op);
  ArrayRef<int64_t> shape = getShape(whole.getType());
  if (assembly.background)
    assembly.pieces.insert(assembly.pieces.begin(),
                           {assembly.background, Box::getWhole(shape)});
  auto getPart = [&](const Piece &piece, const TensorView &layout) {
    const auto &[offsets, sizes, steps] = piece.box;
    TensorView from;
    if (isa<ShapedType>(piece.value.getType()))
      from = get(piece.value);
    else if (TypedAttr constant = getConstantValue(piece.value))
      from = TensorView::getSplat(sizes, constant);
    else
      from = get(piece.value).index({}, sizes);
    return Part{from, layout.slice(offsets, sizes, steps)};
  };
  auto layout = TensorView::getLayout(shape, getElementTypeOrSelf(whole));
  auto parts = llvm::map_to_vector<0>(assembly.pieces, [&](const Piece &piece) {
    return getPart(piece, layout);
  });
  if (canFold(layout, parts))
    return TensorView::getDense(
        npu::ConstantOp::create(builder, loc, foldParts(layout, parts)), shape);

  TensorView target = place(whole);
  for (const Piece &piece : assembly.pieces) {
    auto [from, to] = getPart(piece, target);
    if (to.isEmpty())
      continue;
    if (!shape.empty() && piece.box.steps.back() > 1)
      interleaved.insert(target.root);
    // Nested concatenations each ask for the same copy.
    std::optional<TensorView> own = getDestination(piece.value);
    if (!own || !own->isSameAs(to) ||
        (!from.isSameAs(to) && delivered.insert(piece.value).second))
      copy(loc, from, to);
  }
  return target;
}

TensorView TensorStore::allocate(Location loc, ArrayRef<int64_t> shape,
                                 Type elementType) {
  auto type = MemRefType::get(
      llvm::filter_to_vector(shape, [](int64_t size) { return size != 1; }),
      elementType);
  return TensorView::getDense(AllocOp::create(builder, loc, type), shape);
}

std::optional<TensorView> TensorStore::getDestination(Value tensor) {
  auto found = destinations.find(tensor);
  if (found == destinations.end())
    return std::nullopt;
  TensorView view = found->second;
  Value &buffer = wholes[view.root];
  if (!buffer)
    buffer = allocate(view.root.getLoc(), getShape(view.root.getType()),
                      view.elementType)
                 .root;
  view.root = buffer;
  return view;
}

TensorView TensorStore::place(Value result, ArrayRef<LetteredBuffer> used) {
  Location loc = result.getLoc();
  std::optional<TensorView> view = getDestination(result);
  if (!view || llvm::any_of(used, [&](const LetteredBuffer &other) {
        return other.buffer && mayOverlap(other.buffer, getBuffer(loc, *view));
      }))
    view =
        allocate(loc, getShape(result.getType()), getElementTypeOrSelf(result));
  set(result, *view);
  return *view;
}

void TensorStore::copy(Location loc, const TensorView &from,
                       const TensorView &to) {
  if (to.isEmpty())
    return;
  SmallVector<int64_t> shape =
      llvm::filter_to_vector(to.shape, [](int64_t size) { return size != 1; });
  TensorView source = *from.reshape(shape), destination = *to.reshape(shape);
  // A command has only so many loops, and none of them runs backwards.
  auto *reversed =
      llvm::find_if(source.strides, [](int64_t stride) { return stride < 0; });
  if (reversed != source.strides.end() || shape.size() > NPU_MAX_VECTOR_LOOPS) {
    size_t dim = reversed != source.strides.end()
                     ? reversed - source.strides.begin()
                     : llvm::min_element(shape) - shape.begin();
    SmallVector<int64_t> offsets(shape.size());
    for (int64_t extent = std::exchange(shape[dim], 1); offsets[dim] < extent;
         ++offsets[dim])
      copy(loc, source.slice(offsets, shape),
           destination.slice(offsets, shape));
    return;
  }

  StringRef letters = kPlainLetters.take_front(shape.size());
  LetteredBuffer input =
      source.root ? getOperand(loc, source, letters) : LetteredBuffer();
  LetteredBuffer output = getOperand(loc, destination, letters);
  if (input.buffer && mayOverlap(input.buffer, output.buffer))
    return copy(loc, copyToNew(loc, source), destination);
  auto layer = LayerOp::create(
      builder, loc, getLayerName(loc, source.root ? "copy" : "fill"));
  OpBuilder inside = OpBuilder::atBlockEnd(layer.getBody());
  createMove(inside, loc, input, output, source.splat);
}

TensorView TensorStore::copyToNew(Location loc, const TensorView &view) {
  if (canFold(view, Part{view, view}))
    return TensorView::getDense(
        npu::ConstantOp::create(builder, loc, foldView(view)), view.shape);
  TensorView dense = allocate(loc, view.shape, view.elementType);
  copy(loc, view, dense);
  return dense;
}

Value TensorStore::getBuffer(Location loc, const TensorView &view) {
  return createView(
      builder, loc,
      {view.root, view.offset * getElementBytes(view.elementType)},
      getStridedType(view.shape, view.strides, view.elementType, {}));
}

LetteredBuffer TensorStore::getOperand(Location loc, const TensorView &view,
                                       StringRef letters, StringRef kept) {
  // A dimension of size 1 may lie anywhere, so it goes outermost.
  std::string varying = getStoredOrder(view, letters), order = kept.str();
  llvm::erase_if(
      order, [&](char letter) { return llvm::is_contained(varying, letter); });
  order += varying;
  return {getBuffer(loc, getOrdered(view, letters, order)), order};
}

std::string TensorStore::getLayerName(Location loc, StringRef kind) {
  unsigned number = numLayers++;
  if (auto named = loc->findInstanceOf<NameLoc>())
    return named.getName().str();
  return (kind + "_" + Twine(number)).str();
}
