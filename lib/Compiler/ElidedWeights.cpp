//===- ElidedWeights.cpp - Stand-ins for weights that were left out -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ElidedWeights.h"

#include "npu/Compiler/Tensor.h"
#include "npu/Dialect/Buffers.h"
#include "npu/Dialect/NPU.h"
#include "npu/Transforms/StandIns.h"

#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;
using namespace npu;

static bool isElidedWeight(DenseResourceElementsAttr resource) {
  ShapedType type = resource.getType();
  Type element = type.getElementType();
  return !resource.getRawHandle().getBlob() && element.isIntOrFloat() &&
         isSupportedElementType(element) &&
         getDenseBytes(type) <= kMaxBufferBytes;
}

/// Returns true for a constant whose values upstream's passes may ask for: a
/// small one, or one with a value for each channel, such as the multipliers of
/// a `tosa.rescale`.
static bool needsValues(ShapedType type) {
  constexpr int64_t kMaxSmallElements = 256, kMaxChannels = 1 << 16;
  return type.getNumElements() <=
         (type.getRank() == 1 ? kMaxChannels : kMaxSmallElements);
}

static DenseElementsAttr toAttribute(ShapedType type, const Tensor &tensor) {
  if (!hasSpareBits(type))
    return DenseElementsAttr::getFromRawBuffer(type, tensor.getBytes());
  unsigned bits = type.getElementTypeBitWidth();
  auto values =
      llvm::map_to_vector(llvm::seq(type.getNumElements()), [&](int64_t index) {
        return APInt(64, tensor.getInteger(index)).trunc(bits);
      });
  return DenseElementsAttr::get(type, values);
}

void npu::replaceElidedWeights(ModuleOp module) {
  // The values of all constants together, which bounds the time and the memory.
  int64_t budgetBytes = 1 << 22;
  uint64_t seed = 0;
  DenseMap<Attribute, Attribute> named;
  auto replace = [&](DenseResourceElementsAttr resource) -> Attribute {
    ShapedType type = resource.getType();
    // The printer gives this one key to all the inline constants that it
    // elides. Those may differ, and upstream's folders could read them.
    if (resource.getRawHandle().getKey() != "__elided__") {
      Attribute &standIn = named[resource];
      return standIn = standIn ? standIn : createStandIn(type);
    }
    if (!needsValues(type) || getDenseBytes(type) > budgetBytes)
      return createStandIn(type);
    budgetBytes -= getDenseBytes(type);
    Tensor values(type);
    inventElements(type.getElementType(), seed++, values.getBytes());
    return toAttribute(type, values);
  };
  module.walk([&](Operation *op) {
    for (NamedAttribute attribute : op->getAttrDictionary())
      if (auto resource =
              dyn_cast<DenseResourceElementsAttr>(attribute.getValue());
          resource && isElidedWeight(resource))
        op->setAttr(attribute.getName(), replace(resource));
  });
}
