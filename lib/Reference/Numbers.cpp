//===- Numbers.cpp - Arithmetic on single elements ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Numbers.h"

using namespace mlir;
using namespace npu;
using namespace npu::reference;

// The layout of a double.
static constexpr int kFractionBits = 52, kBias = 1023, kTopExponent = 2047;

static int getBiasedExponent(Cell cell) {
  return cell >> kFractionBits & kTopExponent;
}

bool reference::isSupported(Type type) {
  if (auto integer = dyn_cast<IntegerType>(type))
    return integer.getWidth() >= 1 && integer.getWidth() <= 64;
  return isHalf(type) || isa<IndexType, Float32Type, Float64Type>(type);
}

unsigned reference::getWidth(Type type) {
  return type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
}

Format::Format(Type type) : width(getWidth(type)) {
  if (auto real = dyn_cast<FloatType>(type); real && width < 64) {
    fractionBits = real.getFPMantissaWidth() - 1;
    exponentBits = width - 1 - fractionBits;
  }
}

Format::Format(const Array &array)
    : Format(array.isWide
                 ? Float32Type::get(array.getElementType().getContext())
                 : array.getElementType()) {}

Cell Format::decode(uint64_t bits) const {
  if (!exponentBits)
    return llvm::SignExtend64(bits, width);
  uint64_t sign = bits >> (width - 1) << 63,
           fraction = bits & llvm::maxUIntN(fractionBits),
           top = llvm::maxUIntN(exponentBits),
           exponent = bits >> fractionBits & top;
  if (!exponent)
    return sign | toCell(std::ldexp(fraction, 1 - getBias() - fractionBits));
  exponent = exponent == top ? kTopExponent : exponent - getBias() + kBias;
  return sign | exponent << kFractionBits |
         fraction << (kFractionBits - fractionBits);
}

uint64_t Format::encode(Cell cell) const {
  if (!exponentBits)
    return cell & llvm::maxUIntN(width);
  uint64_t sign = uint64_t(cell) >> 63 << (width - 1);
  if (double magnitude = std::abs(toReal(cell));
      magnitude < std::ldexp(1.0, 1 - getBias()))
    return sign | uint64_t(std::ldexp(magnitude, getBias() + fractionBits - 1));
  uint64_t exponent = getBiasedExponent(cell);
  exponent = exponent == kTopExponent ? llvm::maxUIntN(exponentBits)
                                      : exponent - kBias + getBias();
  return sign | exponent << fractionBits |
         (cell & llvm::maxUIntN(kFractionBits)) >>
             (kFractionBits - fractionBits);
}

Cell Format::fit(Cell cell) const {
  if (!exponentBits)
    return llvm::SignExtend64(cell, width);
  double real = toReal(cell);
  if (width == 32)
    return toCell(float(real));
  if (!std::isfinite(real))
    return cell;
  // The last bit of `large` is worth as much as that of the result, so the
  // processor rounds a sum with it in the right place.
  int exponent =
      std::clamp(getBiasedExponent(cell) - kBias, 1 - getBias(), getBias());
  double large = toReal(Cell(exponent - fractionBits + kFractionBits + kBias)
                        << kFractionBits);
  double magnitude = (std::abs(real) + large) - large;
  if (getBiasedExponent(toCell(magnitude)) - kBias > getBias())
    magnitude = INFINITY;
  return toCell(std::copysign(magnitude, real));
}

void Format::fit(MutableArrayRef<Cell> cells) const {
  if (width < 64)
    for (Cell &cell : cells)
      cell = fit(cell);
}

void reference::narrow(Array &array) {
  if (std::exchange(array.isWide, false))
    Format(array).fit(array.edit());
}

Array reference::castBits(Array array, Type type) {
  narrow(array);
  Array result(type, array.getShape());
  Format from(array), to(type);
  llvm::transform(array.getCells(), result.edit().begin(),
                  [&](Cell cell) { return to.decode(from.encode(cell)); });
  return result;
}

int64_t reference::truncateToSigned(double real, unsigned width) {
  if (std::isnan(real))
    return 0;
  if (std::abs(real) < double(uint64_t(1) << (width - 1)))
    return int64_t(real);
  return real < 0 ? llvm::minIntN(width) : llvm::maxIntN(width);
}

uint64_t reference::truncateToUnsigned(double real, unsigned width) {
  if (std::isnan(real) || real < 0)
    return 0;
  return real < std::ldexp(1.0, width) ? uint64_t(real) : llvm::maxUIntN(width);
}

int32_t reference::applyScale(int64_t value, int64_t multiplier, uint64_t shift,
                              bool roundsTwice) {
  uint64_t round = shiftLeft(1, shift) >> 1;
  if (roundsTwice && shift > 31)
    round += value >= 0 ? 1 << 30 : -(1 << 30);
  return shiftRightSigned(uint64_t(value) * multiplier + round, shift);
}
