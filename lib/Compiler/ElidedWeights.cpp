//===- ElidedWeights.cpp - Stand-ins for weights that were left out -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ElidedWeights.h"

#include "npu/Compiler/Tensor.h"
#include "npu/Dialect/Buffers.h"
#include "npu/Dialect/NPU.h"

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

/// Floats are positive, since they may be variances or scales.
static Tensor inventValues(ShapedType type, uint64_t seed) {
  Tensor tensor = Tensor::getRandom(type, seed);
  if (isa<FloatType>(type.getElementType())) {
    MutableArrayRef<char> bytes = tensor.getBytes();
    size_t elementBytes = getElementBytes(type.getElementType());
    for (size_t top = elementBytes - 1; top < bytes.size(); top += elementBytes)
      bytes[top] &= 0x7F;
  }
  return tensor;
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

static int64_t getElidedBytes(ModuleOp module) {
  int64_t bytes = 0;
  module.walk([&](Operation *op) {
    for (NamedAttribute attribute : op->getAttrDictionary())
      if (auto resource =
              dyn_cast<DenseResourceElementsAttr>(attribute.getValue());
          resource && isElidedWeight(resource))
        bytes += getDenseBytes(resource.getType());
  });
  return bytes;
}

void npu::inventElidedWeights(ModuleOp module) {
  // `npu-prepare` refuses so many.
  if (getElidedBytes(module) > kMaxDramBytes)
    return;
  uint64_t seed = 0;
  module.walk([&](Operation *op) {
    for (NamedAttribute attribute : op->getAttrDictionary()) {
      auto resource = dyn_cast<DenseResourceElementsAttr>(attribute.getValue());
      if (!resource || !isElidedWeight(resource))
        continue;
      Tensor values = inventValues(resource.getType(), seed++);
      // Each takes the form that it had, since folders tell the two apart. The
      // printer gives this one key to all the inline constants that it elides.
      DenseResourceElementsHandle handle = resource.getRawHandle();
      if (handle.getKey() == "__elided__")
        op->setAttr(attribute.getName(),
                    toAttribute(resource.getType(), values));
      else
        handle.getResource()->setBlob(
            HeapAsmResourceBlob::allocateAndCopyWithAlign(values.getBytes(),
                                                          alignof(uint64_t)));
    }
  });
}
