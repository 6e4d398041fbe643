//===- Window.h - The operands of commands --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_DIALECT_WINDOW_H
#define NPU_DIALECT_WINDOW_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Value.h"
#include "mlir/IR/ValueRange.h"

#include <array>

namespace npu {

/// A constant or an index value. Unlike `OpFoldResult` it interns nothing,
/// which counts in a list of a million commands.
class Amount {
public:
  Amount(int64_t constant = 0) : constant(constant) {}
  Amount(mlir::Value value) : value(value) {}
  Amount(mlir::BlockArgument value) : value(value) {}
  template <typename T>
  Amount(mlir::detail::TypedValue<T> value) : value(value) {}

  bool isConstant() const { return !value; }
  bool is(int64_t other) const { return constant == other; }
  /// `ShapedType::kDynamic` unless it is a constant.
  int64_t getConstant() const { return constant; }
  mlir::Value getValue() const { return value; }

  bool operator==(const Amount &) const = default;

private:
  mlir::Value value;
  int64_t constant = mlir::ShapedType::kDynamic;
};

/// Converts between amounts and their stored form, in which
/// `ShapedType::kDynamic` stands for the next of `indices`.
llvm::SmallVector<Amount, 16> mergeAmounts(llvm::ArrayRef<int64_t> constants,
                                           mlir::ValueRange indices);
void splitAmounts(llvm::ArrayRef<Amount> amounts,
                  llvm::SmallVectorImpl<int64_t> &constants,
                  llvm::SmallVectorImpl<mlir::Value> &indices);

/// A stretch of one dimension.
struct Interval {
  Amount offset;
  Amount size;
};

/// A box of a buffer.
struct Window {
  static constexpr int64_t kNoWrap = -1;

  /// The whole of `buffer`.
  static Window of(mlir::Value buffer);

  mlir::MemRefType getType() const {
    return llvm::cast<mlir::MemRefType>(buffer.getType());
  }
  bool isWhole() const;
  bool isEmpty() const;

  mlir::Value buffer;
  llvm::SmallVector<Interval, 5> dims;
  /// The dimension whose index is taken modulo the buffer's size.
  int64_t wrapDim = kNoWrap;
};

/// All that may differ between two instances of one command.
struct CommandState {
  /// Appends the operands and amounts of an op with this state, and returns the
  /// sizes of its operand segments.
  std::array<int32_t, 3> flatten(llvm::SmallVectorImpl<mlir::Value> &operands,
                                 llvm::SmallVectorImpl<int64_t> &amounts) const;

  /// The inputs, then the outputs. Those of a descriptor have no dimensions.
  llvm::SmallVector<Window, 4> windows;
  llvm::SmallVector<Amount, 8> extras = {};
  llvm::SmallVector<mlir::Value, 3> after = {};
  bool isAsync = false;
  bool hasWindows = true;
};

/// One of the dimensions `d`, `h` and `w` of a matrix command.
struct Axis {
  static constexpr llvm::StringLiteral kLetters = "dhw";
  static constexpr llvm::StringLiteral kKernelLetters = "trs";

  char letter;
  char kernelLetter;
  int64_t stride;
  int64_t dilation;
  /// The positions of its padding and, for a pool, its kernel size among the
  /// extras of the command.
  unsigned padExtra;
  unsigned kernelExtra;
};

} // namespace npu

#endif // NPU_DIALECT_WINDOW_H
