//===- Tensor.cpp - Arguments and results ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Compiler/Tensor.h"

#include "npu/Dialect/Buffers.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FormatVariadic.h"

#include <random>

using namespace mlir;
using namespace npu;

Tensor::Tensor(Type source) {
  auto shaped = dyn_cast<ShapedType>(source);
  type = RankedTensorType::get(shaped ? shaped.getShape() : ArrayRef<int64_t>(),
                               getElementTypeOrSelf(source));
  bytes.resize(getDenseBytes(type));
}

static unsigned getBits(Type type) {
  return type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
}

static APInt readBits(const Tensor &tensor, int64_t index) {
  Type type = tensor.getType().getElementType();
  int64_t elementBytes = getElementBytes(type);
  uint64_t bits = 0;
  std::memcpy(&bits, &tensor.getBytes()[index * elementBytes], elementBytes);
  return APInt(getBits(type), bits, /*isSigned=*/false, /*implicitTrunc=*/true);
}

void Tensor::setBits(int64_t index, uint64_t bits) {
  int64_t elementBytes = getElementBytes(type.getElementType());
  std::memcpy(&bytes[index * elementBytes], &bits, elementBytes);
}

int64_t Tensor::getInteger(int64_t index) const {
  APInt bits = readBits(*this, index);
  return type.getElementType().isUnsignedInteger() || bits.getBitWidth() == 1
             ? bits.getZExtValue()
             : bits.getSExtValue();
}

double Tensor::getReal(int64_t index) const {
  APInt bits = readBits(*this, index);
  auto real = cast<FloatType>(type.getElementType());
  return real.isF32()
             ? bits.bitsToFloat()
             : APFloat(real.getFloatSemantics(), bits).convertToDouble();
}

bool Tensor::hasFiniteElement() const {
  return llvm::any_of(llvm::seq(type.getNumElements()), [&](int64_t index) {
    return !isa<FloatType>(type.getElementType()) ||
           std::isfinite(getReal(index));
  });
}

Tensor Tensor::getRandom(Type type, uint64_t seed) {
  Tensor tensor(type);
  Type element = tensor.type.getElementType();
  // The standard fixes this engine's output, but not that of its distributions.
  std::mt19937_64 engine(seed);
  for (int64_t i = 0, count = tensor.type.getNumElements(); i < count; ++i) {
    uint64_t bits = engine();
    if (auto real = dyn_cast<FloatType>(element)) {
      int64_t sum = (bits & 0xFFFF) + (bits >> 16 & 0xFFFF) +
                    (bits >> 32 & 0xFFFF) + (bits >> 48);
      float value = float(sum - 2 * 0xFFFF) / 37837;
      if (real.isF32()) {
        bits = llvm::bit_cast<uint32_t>(value);
      } else {
        APFloat rounded(value);
        bool losesInfo;
        rounded.convert(real.getFloatSemantics(), APFloat::rmNearestTiesToEven,
                        &losesInfo);
        bits = rounded.bitcastToAPInt().getZExtValue();
      }
    } else if (getBits(element) <= 10) {
      bits &= llvm::maskTrailingOnes<uint64_t>(getBits(element));
    } else {
      bits = element.isUnsignedInteger() ? bits % 1001 : bits % 2001 - 1000;
    }
    tensor.setBits(i, bits);
  }
  return tensor;
}

llvm::Error npu::compare(const Tensor &actual, const Tensor &expected,
                         double tolerance) {
  RankedTensorType type = expected.getType();
  bool isReal = isa<FloatType>(type.getElementType());
  int64_t count = type.getNumElements();
  double largest = 0;
  for (int64_t i = 0; isReal && i < count; ++i)
    if (double value = expected.getReal(i); std::isfinite(value))
      largest = std::max(largest, std::abs(value));

  auto differs = [&](int64_t i) {
    if (!isReal)
      return actual.getInteger(i) != expected.getInteger(i);
    double lhs = actual.getReal(i), rhs = expected.getReal(i);
    if (std::isnan(lhs) || std::isnan(rhs))
      return std::isnan(lhs) != std::isnan(rhs);
    return lhs != rhs && std::abs(lhs - rhs) > tolerance * largest;
  };
  auto indices = llvm::seq<int64_t>(count);
  auto first = llvm::find_if(indices, differs);
  if (first == indices.end())
    return llvm::Error::success();
  auto show = [&](const Tensor &tensor) {
    return isReal ? llvm::formatv("{0:e6}", tensor.getReal(*first)).str()
                  : std::to_string(tensor.getInteger(*first));
  };
  SmallVector<int64_t> position =
      delinearize(*first, computeSuffixProduct(type.getShape()));
  return llvm::createStringError(
      llvm::formatv("{0} of {1} elements differ; the first, at [{2}], is {3} "
                    "but should be {4}",
                    llvm::count_if(indices, differs), count,
                    llvm::make_range(position.begin(), position.end()),
                    show(actual), show(expected)));
}
