//===- GraphModel.h - Describes a function's layers to the planner --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_TRANSFORMS_GRAPHMODEL_H
#define NPU_LIB_TRANSFORMS_GRAPHMODEL_H

#include "LayerModel.h"

#include "npu/Planner/Graph.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace npu {

/// The layers of a function as a graph, with the IR that each part stands for.
struct GraphModel {
  static mlir::FailureOr<GraphModel> build(mlir::func::FuncOp function);

  /// Returns true if someone has already decided something about the layers.
  bool hasPlans() const;

  Graph graph;
  std::vector<LayerModel> layers;
  /// The root buffer of each tensor.
  llvm::SmallVector<mlir::Value> roots;
  /// The SRAM that tensors are in already.
  int64_t sramBytes = 0;
};

} // namespace npu

#endif // NPU_LIB_TRANSFORMS_GRAPHMODEL_H
