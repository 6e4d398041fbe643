//===- TensorStore.cpp - Where each tensor's elements are -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TensorStore.h"
#include "Constants.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace npu;

//===----------------------------------------------------------------------===//
// TensorView
//===----------------------------------------------------------------------===//

TensorView TensorView::getSplat(ArrayRef<int64_t> shape, TypedAttr value) {
  return {value.getType(),
          Value(),
          value,
          0,
          SmallVector<int64_t>(shape),
          SmallVector<int64_t>(shape.size())};
}

TensorView TensorView::getLayout(ArrayRef<int64_t> shape, Type elementType) {
  return {elementType,
          Value(),
          TypedAttr(),
          0,
          SmallVector<int64_t>(shape),
          computeSuffixProduct(shape)};
}

TensorView TensorView::getDense(Value buffer, ArrayRef<int64_t> shape) {
  TensorView view = getLayout(shape, getElementTypeOrSelf(buffer));
  view.root = buffer;
  return view;
}

bool TensorView::isDense() const {
  return root && getStridedType(shape, strides, elementType, {})
                     .getLayout()
                     .isIdentity();
}

bool TensorView::isBroadcast() const {
  return !root || llvm::any_of(llvm::zip_equal(shape, strides), [](auto dim) {
    return std::get<0>(dim) > 1 && std::get<1>(dim) == 0;
  });
}

TensorView TensorView::index(const LinearMap &map,
                             ArrayRef<int64_t> extents) const {
  TensorView view = *this;
  view.shape.assign(extents);
  view.strides.assign(extents.size(), 0);
  for (auto [index, stride] : llvm::zip_equal(map, strides)) {
    view.offset += index.constant * stride;
    for (auto [loopStride, coefficient] :
         llvm::zip_equal(view.strides, index.coefficients))
      loopStride += coefficient * stride;
  }
  return view;
}

TensorView TensorView::slice(ArrayRef<int64_t> offsets, ArrayRef<int64_t> sizes,
                             ArrayRef<int64_t> steps) const {
  TensorView view = *this;
  view.shape.assign(sizes);
  view.offset += linearize(offsets, strides);
  for (auto [stride, step, size] : llvm::zip(view.strides, steps, sizes))
    stride *= size > 1 ? step : 1;
  return view;
}

FailureOr<TensorView> TensorView::reshape(ArrayRef<int64_t> newShape) const {
  TensorView view = *this;
  view.shape.assign(newShape);
  view.strides.assign(newShape.size(), 0);
  // From the inside out, new dimensions use up runs of evenly spaced elements.
  int64_t old = shape.size(), left = 1, stride = 0;
  for (int64_t dim = newShape.size() - 1; dim >= 0; --dim) {
    while (left % newShape[dim]) {
      if (shape[--old] == 1)
        continue;
      if (left == 1)
        stride = strides[old];
      else if (strides[old] != left * stride)
        return failure();
      left *= shape[old];
    }
    view.strides[dim] = stride;
    stride *= newShape[dim];
    left /= newShape[dim];
  }
  return view;
}

std::string npu::getStoredOrder(const TensorView &view, StringRef letters) {
  SmallVector<std::pair<int64_t, char>> dims;
  for (auto [letter, size, stride] :
       llvm::zip_equal(letters, view.shape, view.strides))
    if (size != 1 && stride != 0)
      dims.emplace_back(-stride, letter);
  llvm::sort(dims);
  auto ordered = llvm::make_second_range(dims);
  return {ordered.begin(), ordered.end()};
}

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
// TensorStore
//===----------------------------------------------------------------------===//

bool npu::isUniformPadding(tensor::PadOp pad) {
  return pad.getLow().empty() && pad.getHigh().empty() &&
         pad.getConstantPaddingValue();
}

TypedAttr npu::getConstantPadding(tensor::PadOp pad) {
  TypedAttr value;
  if (isUniformPadding(pad))
    (void)matchPattern(pad.getConstantPaddingValue(), m_Constant(&value));
  return value;
}

TensorView TensorStore::get(Value value) {
  if (!views.contains(value)) {
    TensorView padded = buildPadded(value.getDefiningOp<tensor::PadOp>());
    set(value, padded);
  }
  return views.at(value);
}

TensorView TensorStore::getUnextended(Value value) {
  auto found = unextended.find(value);
  return found != unextended.end() ? found->second : get(value);
}

LogicalResult TensorStore::defineAsView(const VectorMatch &match) {
  linalg::LinalgOp op = match.op;
  if (match.accumulates || op->getNumResults() != 1)
    return failure();
  Value result = op->getResult(0),
        element = op.getBlock()->getTerminator()->getOperand(0);
  ArrayRef<int64_t> shape = cast<ShapedType>(result.getType()).getShape();
  if (TypedAttr constant; matchPattern(element, m_Constant(&constant)))
    return set(result, TensorView::getSplat(shape, constant)), success();

  bool extends =
      isa_and_nonnull<arith::ExtSIOp, arith::ExtFOp>(element.getDefiningOp());
  if (extends)
    element = element.getDefiningOp()->getOperand(0);
  if (match.inputs.size() != 1 ||
      element != op.getMatchingBlockArgument(match.inputs.front()))
    return failure();
  OpOperand *input = match.inputs.front();
  TensorView byLoop = get(input->get())
                          .index(match.maps[input->getOperandNumber()],
                                 op.getStaticLoopRanges());
  TensorView view = byLoop;
  view.shape.assign(shape);
  view.strides =
      llvm::map_to_vector(match.maps.back(), [&](const LinearIndex &index) {
        return index.getLoops().empty()
                   ? 0
                   : byLoop.strides[index.getLoops().front()];
      });
  if (!extends)
    return set(result, view), success();
  if (unsigned bits = element.getType().getIntOrFloatBitWidth();
      bits >= 8 && llvm::isPowerOf2_32(bits))
    unextended[result] = view;
  return failure();
}

LogicalResult TensorStore::defineAsExtraction(linalg::LinalgOp op) {
  // Each step against the order of a buffer takes a layer.
  constexpr int64_t kMaxReversedSteps = 16;
  if (op->getNumResults() != 1 || !isMemoryEffectFree(op) ||
      !op.getMatchingIndexingMap(op.getDpsInitOperand(0)).isIdentity())
    return failure();
  auto extract = op.getBlock()
                     ->getTerminator()
                     ->getOperand(0)
                     .getDefiningOp<tensor::ExtractOp>();
  if (!extract || extract.getTensor().getParentBlock() == op.getBlock())
    return failure();
  FailureOr<LinearMap> map = getLinearMap(op, extract);
  if (failed(map))
    return failure();

  TensorView view =
      get(extract.getTensor()).index(*map, op.getStaticLoopRanges());
  int64_t steps = 1;
  for (auto [size, stride] : llvm::zip_equal(view.shape, view.strides))
    steps *= stride < 0 ? size : 1;
  if (steps > kMaxReversedSteps && !canFold(view, Part{view, view}))
    return failure();
  set(op->getResult(0), steps > 1 ? copyToNew(op.getLoc(), view) : view);
  return success();
}

TensorView TensorStore::buildPadded(tensor::PadOp pad) {
  TensorView source = get(pad.getSource());
  TypedAttr constant = getConstantPadding(pad);
  TensorView padding = constant ? TensorView::getSplat({}, constant)
                                : get(pad.getConstantPaddingValue());
  auto padded =
      TensorView::getLayout(pad.getResultType().getShape(), source.elementType);
  // Each border is filled within the borders of the dimensions outside it.
  std::vector<Part> parts;
  SmallVector<int64_t> offsets(padded.shape.size()), sizes = padded.shape;
  for (auto [dim, low, size, high] :
       llvm::enumerate(pad.getStaticLow(), source.shape, pad.getStaticHigh())) {
    for (auto [offset, count] :
         {std::pair(int64_t{0}, low), std::pair(low + size, high)}) {
      offsets[dim] = offset;
      sizes[dim] = count;
      parts.push_back({padding.index({}, sizes), padded.slice(offsets, sizes)});
    }
    offsets[dim] = low;
    sizes[dim] = size;
  }
  parts.push_back({source, padded.slice(offsets, sizes)});
  return assemble(pad.getLoc(), padded, parts);
}

TensorView TensorStore::allocate(Location loc, ArrayRef<int64_t> shape,
                                 Type elementType) {
  auto type = MemRefType::get(
      llvm::filter_to_vector(shape, [](int64_t size) { return size != 1; }),
      elementType);
  return TensorView::getDense(AllocOp::create(builder, loc, type), shape);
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
                     : 0;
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
  auto layer = LayerOp::create(
      builder, loc, getLayerName(loc, source.root ? "copy" : "fill"));
  OpBuilder inside = OpBuilder::atBlockEnd(layer.getBody());
  createMove(inside, loc, input, output, source.splat);
}

TensorView TensorStore::assemble(Location loc, const TensorView &layout,
                                 ArrayRef<Part> parts) {
  if (canFold(layout, parts))
    return TensorView::getDense(
        npu::ConstantOp::create(builder, loc, foldParts(layout, parts)),
        layout.shape);
  TensorView whole = allocate(loc, layout.shape, layout.elementType);
  for (Part part : parts) {
    part.to.root = whole.root;
    copy(loc, part.from, part.to);
  }
  return whole;
}

TensorView TensorStore::copyToNew(Location loc, const TensorView &view) {
  auto layout = TensorView::getLayout(view.shape, view.elementType);
  return assemble(loc, layout, Part{view, layout});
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
  TensorView ordered = view;
  ordered.shape = llvm::map_to_vector(
      order, [&](char letter) { return view.shape[letters.rfind(letter)]; });
  ordered.strides = llvm::map_to_vector(
      order, [&](char letter) { return view.strides[letters.rfind(letter)]; });
  return {getBuffer(loc, ordered), order};
}

std::string TensorStore::getLayerName(Location loc, StringRef kind) {
  unsigned number = numLayers++;
  if (auto named = loc->findInstanceOf<NameLoc>())
    return named.getName().str();
  return (kind + "_" + Twine(number)).str();
}
