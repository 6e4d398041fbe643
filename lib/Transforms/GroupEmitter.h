//===- GroupEmitter.h - Writes out the loops of a group -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_TRANSFORMS_GROUPEMITTER_H
#define NPU_LIB_TRANSFORMS_GROUPEMITTER_H

#include "LayerModel.h"

namespace npu {

/// Emits, before `group`, the loops that its layers share and each layer inside
/// them. `firstRow` is the row of the first in the report. Fails with an error
/// if their plans do not fit together.
mlir::LogicalResult emitGroup(GroupOp group, llvm::ArrayRef<LayerModel> layers,
                              int64_t firstRow, const Target &target);

} // namespace npu

#endif // NPU_LIB_TRANSFORMS_GROUPEMITTER_H
