//===- Destinations.h - Computes the parts of a tensor in place -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_CONVERSION_LINALGTONPU_DESTINATIONS_H
#define NPU_LIB_CONVERSION_LINALGTONPU_DESTINATIONS_H

#include "TensorView.h"

namespace npu {

/// For some tensors, where in a larger one they are needed in the end, so that
/// they can be computed there. The root of each view is the outermost tensor.
using Destinations = llvm::DenseMap<mlir::Value, TensorView>;

/// Two tensors get the same elements only where they have the same values.
Destinations findDestinations(mlir::Block &block);

} // namespace npu

#endif // NPU_LIB_CONVERSION_LINALGTONPU_DESTINATIONS_H
