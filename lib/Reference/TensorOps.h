//===- TensorOps.h - The ops of tensor that loops need --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_REFERENCE_TENSOROPS_H
#define NPU_LIB_REFERENCE_TENSOROPS_H

#include "Interpreter.h"

#include "mlir/Interfaces/ViewLikeInterface.h"

namespace npu::reference {

/// Writes the first operand of `op` into its slice of `whole`.
mlir::LogicalResult insertSlice(mlir::OffsetSizeAndStrideOpInterface op,
                                const Operands &in, Array &whole);

} // namespace npu::reference

#endif // NPU_LIB_REFERENCE_TENSOROPS_H
