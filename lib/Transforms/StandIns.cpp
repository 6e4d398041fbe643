//===- StandIns.cpp - Constants that have no values -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Transforms/StandIns.h"

#include "npu/Dialect/Buffers.h"
#include "npu/Dialect/NPU.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinDialect.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/Pass/Pass.h"

#include <random>

using namespace mlir;
using namespace npu;

static constexpr llvm::StringLiteral kKeyPrefix = "npu_stand_in_";

DenseResourceElementsAttr npu::createStandIn(ShapedType type) {
  // MLIR would make a key unique by trying each number in turn, which takes
  // quadratic time.
  auto &resources =
      DenseResourceElementsHandle::getManagerInterface(type.getContext());
  auto getKey = [](uint64_t number) {
    return (kKeyPrefix + Twine(number)).str();
  };
  auto isTaken = [&](uint64_t number) {
    return resources.getBlobManager().lookup(getKey(number)) != nullptr;
  };
  uint64_t end = 1;
  while (isTaken(end))
    end *= 2;
  uint64_t number =
      *llvm::partition_point(llvm::seq_inclusive<uint64_t>(1, end), isTaken);
  return DenseResourceElementsAttr::get(type, resources.insert(getKey(number)));
}

bool npu::isStandIn(Attribute value) {
  auto resource = dyn_cast<DenseResourceElementsAttr>(value);
  return resource && !resource.getRawHandle().getBlob() &&
         resource.getRawHandle().getKey().starts_with(kKeyPrefix);
}

void npu::inventElements(Type elementType, uint64_t seed,
                         MutableArrayRef<char> bytes) {
  // An element is `base` with any of the bits of `mask` set.
  uint64_t base = 0, mask = 0;
  if (auto real = dyn_cast<FloatType>(elementType)) {
    base = APFloat(real.getFloatSemantics(), "0.5")
               .bitcastToAPInt()
               .getZExtValue();
    mask = llvm::maskTrailingOnes<uint64_t>(real.getFPMantissaWidth() - 1);
  } else {
    constexpr unsigned kMaxBits = 10;
    mask = llvm::maskTrailingOnes<uint64_t>(
        elementType.isIndex()
            ? kMaxBits
            : std::min(elementType.getIntOrFloatBitWidth(), kMaxBits));
  }
  // The standard fixes this engine's output.
  std::mt19937_64 engine(seed);
  size_t elementBytes = getElementBytes(elementType);
  for (size_t offset = 0; offset < bytes.size(); offset += elementBytes) {
    uint64_t bits = base | (engine() & mask);
    std::memcpy(&bytes[offset], &bits, elementBytes);
  }
}

namespace {
struct DropWeights : PassWrapper<DropWeights, OperationPass<func::FuncOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(DropWeights)

  void runOnOperation() override {
    for (auto constant : getOperation().getOps<npu::ConstantOp>())
      if (ElementsAttr value = constant.getValue(); !isStandIn(value))
        constant.setValueAttr(createStandIn(value.getShapedType()));
  }
};
} // namespace

std::unique_ptr<Pass> npu::createDropWeightsPass() {
  return std::make_unique<DropWeights>();
}
