//===- Buffers.h - Sizes, strides and views of buffers --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_DIALECT_BUFFERS_H
#define NPU_DIALECT_BUFFERS_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"

namespace npu {

/// The most that one buffer, and that all DRAM of a program, may hold.
constexpr int64_t kMaxBufferBytes = int64_t{1} << 32;
constexpr int64_t kMaxDramBytes = int64_t{1} << 34;

/// Returns true for `index`, integers of up to 64 bits, f16, bf16, f32 and f64.
bool isSupportedElementType(mlir::Type type);
/// Returns the power of two bytes that hold an element of a supported type.
int64_t getElementBytes(mlir::Type type);

/// Returns true if the elements of `type`, as an i4, do not fill their bytes.
bool hasSpareBits(mlir::Type type);
/// Returns the bytes of all the elements, saturating rather than overflowing.
int64_t getDenseBytes(mlir::ShapedType type);

/// Returns the dense buffer in DRAM that holds a tensor or a scalar of `type`.
mlir::MemRefType getBufferType(mlir::Type type);

bool isInSram(mlir::Type type);
/// Returns the strides, in elements, of a buffer that commands accept.
llvm::SmallVector<int64_t> getStrides(mlir::MemRefType type);
/// Returns the bytes from the first element to the end of the last, saturating.
int64_t getSpanBytes(mlir::MemRefType type);
/// Returns the type with these strides, which has no layout if they are dense.
mlir::MemRefType getStridedType(llvm::ArrayRef<int64_t> shape,
                                llvm::ArrayRef<int64_t> strides,
                                mlir::Type elementType,
                                mlir::Attribute memorySpace);

/// A position in an allocation, an argument or a constant.
struct BufferPosition {
  mlir::Value root;
  int64_t offsetBytes = 0;
};

/// Looks through `npu.view`.
BufferPosition getPosition(mlir::Value buffer);
/// Returns a buffer of `type` at `position`: the root itself if that is it.
mlir::Value createView(mlir::OpBuilder &builder, mlir::Location loc,
                       BufferPosition position, mlir::MemRefType type);

/// Where a view lies in the dimensions of its dense root.
struct Footprint {
  /// Fails if the root is not dense, or has another element type.
  static mlir::FailureOr<Footprint> of(mlir::Value buffer);

  /// For each dimension of the view, the one of the root that it is a part of,
  /// or -1 if there is no such one or it does not step.
  llvm::SmallVector<int> rootDims;
  /// For each dimension of the root, the first and last index that it has.
  llvm::SmallVector<int64_t> first, last;
};

/// Returns false if two buffers are sure to share no byte.
bool mayOverlap(mlir::Value lhs, mlir::Value rhs);

/// Returns the elements as they lie in memory, in `storage` unless they already
/// do in the attribute. Fails for a resource that has been elided.
mlir::FailureOr<llvm::ArrayRef<char>> getBytes(mlir::ElementsAttr elements,
                                               std::vector<char> &storage);

} // namespace npu

#endif // NPU_DIALECT_BUFFERS_H
