//===- Tensor.h - Arguments and results -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_COMPILER_TENSOR_H
#define NPU_COMPILER_TENSOR_H

#include "mlir/IR/BuiltinTypes.h"
#include "llvm/Support/Error.h"

namespace npu {

/// A dense, row-major array on the host, as the machine's DRAM holds it.
class Tensor {
public:
  /// Zeros, for a tensor, a memref or a scalar of a supported type.
  explicit Tensor(mlir::Type type);

  /// Floats near N(0, 1), 8-bit integers over their range, and wider integers
  /// up to 1000. Equal seeds give equal bits on every host.
  static Tensor getRandom(mlir::Type type, uint64_t seed);

  mlir::RankedTensorType getType() const { return type; }
  llvm::ArrayRef<char> getBytes() const { return bytes; }
  llvm::MutableArrayRef<char> getBytes() { return bytes; }

  /// Extends the element by the signedness of its type; i1 is 0 or 1.
  int64_t getInteger(int64_t index) const;
  double getReal(int64_t index) const;
  void setBits(int64_t index, uint64_t bits);
  /// Returns false if there are no elements, or only NaN and infinities.
  bool hasFiniteElement() const;

private:
  mlir::RankedTensorType type;
  std::vector<char> bytes;
};

/// Checks that integers are equal, and that floats are within `tolerance` times
/// the largest finite magnitude of `expected`, with the same NaN and
/// infinities.
llvm::Error compare(const Tensor &actual, const Tensor &expected,
                    double tolerance);

} // namespace npu

#endif // NPU_COMPILER_TENSOR_H
