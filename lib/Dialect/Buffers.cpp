//===- Buffers.cpp - Sizes, strides and views of buffers ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Dialect/Buffers.h"

#include "npu/Dialect/NPU.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace npu;

bool npu::isSupportedElementType(Type type) {
  if (auto integer = dyn_cast<IntegerType>(type))
    return integer.getWidth() > 0 && integer.getWidth() <= 64;
  return isa<IndexType, Float16Type, BFloat16Type, Float32Type, Float64Type>(
      type);
}

int64_t npu::getElementBytes(Type type) {
  return type.isIndex() ? 8
                        : llvm::PowerOf2Ceil(llvm::divideCeil(
                              type.getIntOrFloatBitWidth(), 8));
}

bool npu::hasSpareBits(Type type) {
  auto element = dyn_cast<IntegerType>(getElementTypeOrSelf(type));
  return element && element.getWidth() != 8 * getElementBytes(element);
}

static int64_t clampToSigned(uint64_t value) {
  return std::min<uint64_t>(value, std::numeric_limits<int64_t>::max());
}

int64_t npu::getDenseBytes(ShapedType type) {
  uint64_t bytes = getElementBytes(type.getElementType());
  for (uint64_t size : type.getShape())
    bytes = llvm::SaturatingMultiply(bytes, size);
  return clampToSigned(bytes);
}

MemRefType npu::getBufferType(Type type) {
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped ? MemRefType::get(shaped.getShape(), shaped.getElementType())
                : MemRefType::get({}, type);
}

bool npu::isInSram(Type type) {
  return isa_and_nonnull<SramAttr>(cast<MemRefType>(type).getMemorySpace());
}

SmallVector<int64_t> npu::getStrides(MemRefType type) {
  if (!type.getLayout().isIdentity())
    return type.getStridesAndOffset().first;
  // The general query goes through an affine map, which is slow.
  SmallVector<int64_t> strides(type.getRank(), 1);
  for (int64_t dim = type.getRank() - 1; dim > 0; --dim)
    strides[dim - 1] = clampToSigned(
        llvm::SaturatingMultiply<uint64_t>(strides[dim], type.getDimSize(dim)));
  return strides;
}

int64_t npu::getSpanBytes(MemRefType type) {
  if (llvm::is_contained(type.getShape(), 0))
    return 0;
  uint64_t elements = 1;
  for (auto [size, stride] : llvm::zip_equal(type.getShape(), getStrides(type)))
    elements =
        llvm::SaturatingMultiplyAdd<uint64_t>(size - 1, stride, elements);
  return clampToSigned(llvm::SaturatingMultiply<uint64_t>(
      elements, getElementBytes(type.getElementType())));
}

MemRefType npu::getStridedType(ArrayRef<int64_t> shape,
                               ArrayRef<int64_t> strides, Type elementType,
                               Attribute memorySpace) {
  auto dense = MemRefType::get(shape, elementType, MemRefLayoutAttrInterface(),
                               memorySpace);
  bool isDense = true;
  for (auto [size, stride, denseStride] :
       llvm::zip_equal(shape, strides, getStrides(dense)))
    isDense &= size == 1 || stride == denseStride;
  if (isDense)
    return dense;
  return MemRefType::get(
      shape, elementType,
      StridedLayoutAttr::get(elementType.getContext(), 0, strides),
      memorySpace);
}

BufferPosition npu::getPosition(Value buffer) {
  BufferPosition position{buffer};
  while (auto view = position.root.getDefiningOp<ViewOp>())
    position = {view.getSource(),
                position.offsetBytes + int64_t(view.getOffset())};
  return position;
}

Value npu::createView(OpBuilder &builder, Location loc, BufferPosition position,
                      MemRefType type) {
  if (!position.offsetBytes && position.root.getType() == type)
    return position.root;
  return ViewOp::create(builder, loc, type, position.root,
                        position.offsetBytes);
}

FailureOr<Footprint> Footprint::of(Value buffer) {
  BufferPosition position = getPosition(buffer);
  auto view = cast<MemRefType>(buffer.getType()),
       root = cast<MemRefType>(position.root.getType());
  if (view.getElementType() != root.getElementType() ||
      !root.getLayout().isIdentity() || !root.getNumElements())
    return failure();
  SmallVector<int64_t> steps = getStrides(root);
  Footprint footprint;
  footprint.first = footprint.last = delinearize(
      position.offsetBytes / getElementBytes(view.getElementType()), steps);
  bool isBounded = true;
  for (auto [extent, stride] :
       llvm::zip_equal(view.getShape(), getStrides(view))) {
    int &found = footprint.rootDims.emplace_back(-1);
    if (extent <= 1 || !stride)
      continue;
    for (const auto &[dim, size, step, last] :
         llvm::enumerate(root.getShape(), steps, footprint.last)) {
      if (stride % step || last + (extent - 1) * (stride / step) >= size)
        continue;
      last += (extent - 1) * (stride / step);
      found = dim;
      break;
    }
    isBounded &= found >= 0;
  }
  for (auto [first, last, size] :
       llvm::zip_equal(footprint.first, footprint.last, root.getShape()))
    if (!isBounded)
      first = 0, last = size - 1;
  return footprint;
}

bool npu::mayOverlap(Value lhs, Value rhs) {
  auto endsBefore = [](Value early, Value late) {
    if (getPosition(early).offsetBytes +
            getSpanBytes(cast<MemRefType>(early.getType())) <=
        getPosition(late).offsetBytes)
      return true;
    FailureOr<Footprint> first = Footprint::of(early),
                         second = Footprint::of(late);
    return succeeded(first) && succeeded(second) &&
           !llvm::equal(first->last, second->first, std::greater_equal<>());
  };
  return getPosition(lhs).root == getPosition(rhs).root &&
         !endsBefore(lhs, rhs) && !endsBefore(rhs, lhs);
}

FailureOr<ArrayRef<char>> npu::getBytes(ElementsAttr elements,
                                        std::vector<char> &storage) {
  size_t sizeBytes = getDenseBytes(elements.getShapedType());
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(elements)) {
    AsmResourceBlob *blob = resource.getRawHandle().getBlob();
    if (!blob || blob->getData().size() != sizeBytes)
      return failure();
    return blob->getData();
  }

  Type type = elements.getElementType();
  size_t elementBytes = getElementBytes(type);
  auto dense = dyn_cast<DenseIntOrFPElementsAttr>(elements);
  if (dense && !hasSpareBits(type) && dense.getRawData().size() == sizeBytes)
    return dense.getRawData();

  storage.resize(sizeBytes);
  char *next = storage.data();
  auto append = [&](const APInt &value) {
    uint64_t bits = value.getZExtValue();
    next =
        std::copy_n(reinterpret_cast<const char *>(&bits), elementBytes, next);
  };
  if (isa<FloatType>(type)) {
    for (const APFloat &value : elements.getValues<APFloat>())
      append(value.bitcastToAPInt());
  } else {
    for (const APInt &value : elements.getValues<APInt>())
      append(value);
  }
  return ArrayRef<char>(storage);
}
