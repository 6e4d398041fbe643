//===- Kernels.h - Compiles vector bodies ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_CONVERSION_NPUTORUNTIME_KERNELS_H
#define NPU_LIB_CONVERSION_NPUTORUNTIME_KERNELS_H

#include "npu/Machine/Commands.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

#include <map>

namespace npu {

class AssertionSet;

/// The `npu_kernel`s of a program, which run the bodies of its commands on
/// vectors. Bodies that differ only in constant indices, as the slices of a
/// resize do, are compiled once, and their kernels pass those indices to it.
class KernelSet {
public:
  /// Returns the number of the kernel that runs `body` for `command`.
  uint32_t add(mlir::Location loc, mlir::Block &body,
               const npu_vector_command &command);

  /// Creates the kernels and returns them by number. Their names start with
  /// `prefix`.
  llvm::SmallVector<mlir::func::FuncOp> create(mlir::OpBuilder &builder,
                                               llvm::StringRef prefix,
                                               AssertionSet &assertions) const;

private:
  struct Member {
    mlir::Block *body;
    uint32_t number;
  };
  /// Kernels that share their code.
  struct Family {
    mlir::Location loc;
    npu_vector_command command;
    llvm::SmallVector<Member, 1> members;
  };

  static void create(mlir::OpBuilder &builder, llvm::StringRef prefix,
                     const Family &family, AssertionSet &assertions,
                     llvm::MutableArrayRef<mlir::func::FuncOp> kernels);

  std::vector<Family> families;
  /// The strings say how the operands of a command move.
  std::map<std::pair<mlir::Block *, std::string>, uint32_t> numbers;
  std::map<std::pair<std::vector<uintptr_t>, std::string>, size_t>
      familyNumbers;
};

} // namespace npu

#endif // NPU_LIB_CONVERSION_NPUTORUNTIME_KERNELS_H
