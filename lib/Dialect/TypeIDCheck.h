//===- TypeIDCheck.h - Checks that we and MLIR agree on types -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_DIALECT_TYPEIDCHECK_H
#define NPU_LIB_DIALECT_TYPEIDCHECK_H

#include "mlir/IR/MLIRContext.h"

namespace npu {

/// Ends the process with an error if this code and MLIR have different
/// `TypeID`s for one C++ type, as they may if different compilers built them.
/// Passes would otherwise miss traits, and go wrong without a sign. The
/// dialects that `npu` depends on must be loaded.
void checkTypeIDs(mlir::MLIRContext *context);

} // namespace npu

#endif // NPU_LIB_DIALECT_TYPEIDCHECK_H
