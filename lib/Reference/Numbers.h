//===- Numbers.h - Arithmetic on single elements --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_REFERENCE_NUMBERS_H
#define NPU_LIB_REFERENCE_NUMBERS_H

#include "npu/Reference/Array.h"

#include "mlir/IR/BuiltinTypes.h"

#include <bit>
#include <cmath>

namespace npu::reference {

inline double toReal(Cell cell) { return std::bit_cast<double>(cell); }
inline Cell toCell(double real) { return std::bit_cast<Cell>(real); }

inline bool isReal(mlir::Type type) { return mlir::isa<mlir::FloatType>(type); }
inline bool isReal(const Array &array) {
  return isReal(array.getElementType());
}
/// Returns true for f16 and bf16.
inline bool isHalf(mlir::Type type) {
  return mlir::isa<mlir::Float16Type, mlir::BFloat16Type>(type);
}
/// Returns true for the element types that an `Array` can hold.
bool isSupported(mlir::Type type);
unsigned getWidth(mlir::Type type);

/// Converts between cells and the bits that a type stores.
class Format {
public:
  explicit Format(mlir::Type type);
  /// The format that the elements of `array` are kept in.
  explicit Format(const Array &array);

  Cell decode(uint64_t bits) const;
  uint64_t encode(Cell cell) const;
  /// Rounds a float to the nearest value of the type, with ties to even, and
  /// wraps an integer around.
  Cell fit(Cell cell) const;
  void fit(llvm::MutableArrayRef<Cell> cells) const;

private:
  int getBias() const { return (1 << (exponentBits - 1)) - 1; }

  int width;
  /// Both are 0 for an integer, and for an f64, whose cell is its bits.
  int exponentBits = 0, fractionBits = 0;
};

/// Rounds the elements of `array` to their type, if they are wide.
void narrow(Array &array);
/// Returns the elements of `type` that have the same bits as those of `array`.
Array castBits(Array array, mlir::Type type);

/// Returns `divisor`, or 1 if the division has no result.
inline int64_t getDivisor(int64_t dividend, int64_t divisor) {
  return !divisor || (dividend == INT64_MIN && divisor == -1) ? 1 : divisor;
}
inline int64_t divide(int64_t a, int64_t b) { return a / getDivisor(a, b); }
inline int64_t divideDown(int64_t a, int64_t b) {
  return llvm::divideFloorSigned(a, getDivisor(a, b));
}
inline int64_t divideUp(int64_t a, int64_t b) {
  return llvm::divideCeilSigned(a, getDivisor(a, b));
}

/// Returns what `divideDown` leaves over.
inline int64_t getModulus(int64_t a, int64_t b) {
  return a - uint64_t(divideDown(a, b)) * getDivisor(a, b);
}

inline uint64_t shiftLeft(uint64_t a, uint64_t amount) {
  return amount < 64 ? a << amount : 0;
}
inline uint64_t shiftRightUnsigned(uint64_t a, uint64_t amount) {
  return amount < 64 ? a >> amount : 0;
}
inline int64_t shiftRightSigned(int64_t a, uint64_t amount) {
  return a >> std::min<uint64_t>(amount, 63);
}
inline uint64_t getMagnitude(int64_t a) { return a < 0 ? -uint64_t(a) : a; }

/// These two propagate NaN, and take -0 to be less than +0.
inline double maximum(double a, double b) {
  return std::isnan(a) || a > b || (a == b && std::signbit(b)) ? a : b;
}
inline double minimum(double a, double b) { return -maximum(-a, -b); }
/// These two give NaN only if both operands are NaN.
inline double maximumNumber(double a, double b) {
  return std::isnan(a) ? b : std::isnan(b) ? a : maximum(a, b);
}
inline double minimumNumber(double a, double b) {
  return -maximumNumber(-a, -b);
}

/// Drops the fraction of `real`, and saturates. NaN gives 0.
int64_t truncateToSigned(double real, unsigned width);
uint64_t truncateToUnsigned(double real, unsigned width);

/// Converts an integer so that it is rounded only once on its way to `type`.
template <typename Integer>
double convertToReal(Integer value, mlir::Type type) {
  return type.isF32() ? double(float(value)) : double(value);
}

/// An index outside a dimension of `size` stands for the last.
inline int64_t clampIndex(int64_t index, int64_t size) {
  return std::min<uint64_t>(index, size - 1);
}

/// TOSA's `apply_scale_32` and `apply_scale_16`: `value * multiplier /
/// 2^shift`, rounded to the nearest.
int32_t applyScale(int64_t value, int64_t multiplier, uint64_t shift,
                   bool roundsTwice);

} // namespace npu::reference

#endif // NPU_LIB_REFERENCE_NUMBERS_H
