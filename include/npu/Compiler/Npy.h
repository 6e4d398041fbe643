//===- Npy.h - NumPy's file format ----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_COMPILER_NPY_H
#define NPU_COMPILER_NPY_H

#include "npu/Compiler/Tensor.h"

#include "llvm/Support/raw_ostream.h"

namespace npu {

/// Reads a .npy file of format 1, 2 or 3, in either order and byte order.
/// NumPy's `intN` is MLIR's signless `iN`, and two-byte voids are bf16.
llvm::Expected<Tensor> parseNpy(llvm::StringRef contents,
                                mlir::MLIRContext *context);

void writeNpy(const Tensor &tensor, llvm::raw_ostream &os);

/// Returns the element type that a file holds for elements of `type`.
mlir::Type getNpyElementType(mlir::Type type);

/// Returns NumPy's code for those elements, such as `<f4`.
std::string getNpyTypeCode(mlir::Type type);

/// Extends the elements of `tensor` to those that a file holds.
Tensor extendForNpy(Tensor tensor);

} // namespace npu

#endif // NPU_COMPILER_NPY_H
