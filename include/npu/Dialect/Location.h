//===- Location.h - Locations as text -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_DIALECT_LOCATION_H
#define NPU_DIALECT_LOCATION_H

#include "mlir/IR/Location.h"

namespace npu {

/// Returns `file:line:column`, or nothing if `loc` is in no file.
std::string formatLocation(mlir::Location loc);

} // namespace npu

#endif // NPU_DIALECT_LOCATION_H
