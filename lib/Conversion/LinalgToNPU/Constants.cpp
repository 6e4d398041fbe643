//===- Constants.cpp - Moves elements at compile time ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Constants.h"

#include "npu/Dialect/Buffers.h"
#include "npu/Dialect/NPU.h"
#include "npu/Transforms/StandIns.h"

#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace npu;

/// Only elements that fill their bytes lie alike in buffers and in attributes.
bool npu::isConstant(const TensorView &view) {
  Type type = view.elementType;
  return view.splat || (view.root.getDefiningOp<npu::ConstantOp>() &&
                        (type.isIndex() || type.getIntOrFloatBitWidth() ==
                                               8 * getElementBytes(type)));
}

bool npu::isStandIn(const TensorView &view) {
  auto constant =
      view.splat ? nullptr : view.root.getDefiningOp<npu::ConstantOp>();
  return constant && isStandIn(constant.getValue());
}

TensorView npu::createConstant(OpBuilder &builder, Location loc,
                               TypedAttr value) {
  ArrayRef<int64_t> shape = getShape(value.getType());
  auto elements = dyn_cast<ElementsAttr>(value);
  if (!elements)
    return TensorView::getSplat(shape, value);
  if (auto splat = dyn_cast<SplatElementsAttr>(value))
    return TensorView::getSplat(shape, splat.getSplatValue<TypedAttr>());
  return TensorView::getDense(npu::ConstantOp::create(builder, loc, elements),
                              shape);
}

bool npu::canFold(const TensorView &layout, ArrayRef<Part> parts) {
  constexpr int64_t kMaxGrowth = 16;
  int64_t numStored = 0;
  for (const Part &part : parts) {
    if (part.from.splat)
      continue;
    if (!isConstant(part.from) || part.from.isBroadcast())
      return false;
    numStored += llvm::product_of(part.from.shape);
  }
  return numStored && llvm::product_of(layout.shape) <= kMaxGrowth * numStored;
}

/// Copies dimension `dim` of `part` and those within, by strides in bytes.
static void copyRuns(size_t dim, const Part &part, const char *from, char *to,
                     int64_t runBytes) {
  if (dim == part.to.shape.size()) {
    std::copy_n(from, runBytes, to);
    return;
  }
  for (int64_t i = 0; i < part.to.shape[dim]; ++i)
    copyRuns(dim + 1, part, from + i * part.from.strides[dim],
             to + i * part.to.strides[dim], runBytes);
}

static void copyPart(Part part, char *destination) {
  if (part.to.isEmpty())
    return;
  Type type = part.from.elementType;
  ElementsAttr source =
      part.from.splat
          ? DenseElementsAttr::get(RankedTensorType::get({}, type),
                                   part.from.splat)
          : part.from.root.getDefiningOp<npu::ConstantOp>().getValue();
  std::vector<char> storage;
  int64_t elementBytes = getElementBytes(type), run = 1;
  part.from = *part.from.reshape(part.to.shape);
  // Dimensions that are contiguous on both sides are copied at once.
  SmallVector<int64_t> &shape = part.to.shape;
  while (!shape.empty() &&
         (shape.back() == 1 || (part.from.strides[shape.size() - 1] == run &&
                                part.to.strides[shape.size() - 1] == run)))
    run *= shape.pop_back_val();
  for (size_t dim = 0; dim < shape.size(); ++dim) {
    part.from.strides[dim] *= elementBytes;
    part.to.strides[dim] *= elementBytes;
  }
  copyRuns(0, part,
           getBytes(source, storage)->data() + part.from.offset * elementBytes,
           destination + part.to.offset * elementBytes, run * elementBytes);
}

ElementsAttr npu::foldParts(const TensorView &layout, ArrayRef<Part> parts) {
  auto type = RankedTensorType::get(layout.shape, layout.elementType);
  if (llvm::any_of(parts,
                   [](const Part &part) { return isStandIn(part.from); }))
    return createStandIn(type);
  std::vector<char> bytes(getDenseBytes(type));
  for (const Part &part : parts)
    copyPart(part, bytes.data());
  return DenseElementsAttr::getFromRawBuffer(type, bytes);
}

ElementsAttr npu::foldView(const TensorView &view) {
  if (isStandIn(view))
    return createStandIn(RankedTensorType::get(view.shape, view.elementType));
  return getElements(view);
}

DenseElementsAttr npu::getElements(const TensorView &view) {
  auto type = RankedTensorType::get(view.shape, view.elementType);
  if (view.splat)
    return DenseElementsAttr::get(type, view.splat);
  std::vector<char> bytes(getDenseBytes(type));
  copyElements(view, bytes.data());
  return DenseElementsAttr::getFromRawBuffer(type, bytes);
}

void npu::copyElements(const TensorView &view, void *destination) {
  auto *bytes = static_cast<char *>(destination);
  if (!isStandIn(view))
    return copyPart({view, TensorView::getLayout(view.shape, view.elementType)},
                    bytes);
  auto standIn = cast<DenseResourceElementsAttr>(
      view.root.getDefiningOp<npu::ConstantOp>().getValue());
  size_t sizeBytes =
      llvm::product_of(view.shape) * getElementBytes(view.elementType);
  inventElements(view.elementType,
                 llvm::xxh3_64bits(standIn.getRawHandle().getKey()) +
                     view.offset,
                 {bytes, sizeBytes});
}
