//===- Constants.h - The values of constants ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_REFERENCE_CONSTANTS_H
#define NPU_LIB_REFERENCE_CONSTANTS_H

#include "npu/Reference/Array.h"

#include "mlir/IR/SymbolTable.h"

namespace npu::reference {

/// Returns the value of an `IntegerAttr` or a `FloatAttr`.
Cell decodeElement(mlir::Attribute element);

/// Returns true if the one result of `op` is given by an attribute, by a global
/// that cannot change, or is poison.
bool isConstant(mlir::Operation *op);

/// Returns the result of such an op.
mlir::FailureOr<Array> decodeConstant(mlir::Operation *op,
                                      mlir::SymbolTableCollection &symbols);

} // namespace npu::reference

#endif // NPU_LIB_REFERENCE_CONSTANTS_H
