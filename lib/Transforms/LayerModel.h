//===- LayerModel.h - Describes layers to the planner ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_TRANSFORMS_LAYERMODEL_H
#define NPU_LIB_TRANSFORMS_LAYERMODEL_H

#include "npu/Dialect/Encoding.h"
#include "npu/Planner/Layer.h"

#include "llvm/ADT/MapVector.h"

namespace npu {

/// Numbers the root buffers of a function, as `LayerOperand::tensor` does.
using TensorNumbers = llvm::MapVector<mlir::Value, int>;

/// An `npu.layer` as plain structs, with the IR that each part stands for.
struct LayerModel {
  static mlir::FailureOr<LayerModel> build(LayerOp op, TensorNumbers &tensors,
                                           BodyCache &bodies);

  /// Returns the op's plan, or an error if it has none or it does not apply.
  mlir::FailureOr<LayerPlan> getPlan() const;

  mutable LayerOp op;
  Layer layer;
  /// One for each operand.
  llvm::SmallVector<mlir::Value> buffers;
  /// One for each stage.
  llvm::SmallVector<ComputeOpInterface> commands;
};

} // namespace npu

#endif // NPU_LIB_TRANSFORMS_LAYERMODEL_H
