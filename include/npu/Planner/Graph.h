//===- Graph.h - A program as the planner sees it -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_PLANNER_GRAPH_H
#define NPU_PLANNER_GRAPH_H

#include "npu/Planner/Layer.h"

namespace npu {

/// A buffer that layers read or write.
struct GraphTensor {
  int64_t getSizeBytes() const;

  std::vector<int64_t> shape;
  int64_t elementBytes = 0;
  /// Equal for two tensors if either could be stored in the other's buffer.
  int type = 0;
  /// Only layers touch it, so its place and its layout are the planner's.
  bool isFree = false;
  /// The layers that write it and that read it, in order, each once.
  std::vector<int> writers = {};
  std::vector<int> readers = {};
};

struct Graph {
  /// Returns the last layer that writes `tensor`, or -1.
  int getWriter(int tensor) const {
    return tensors[tensor].writers.empty() ? -1
                                           : tensors[tensor].writers.back();
  }
  /// Returns the last layer that touches `tensor`.
  int getLastUse(int tensor) const;

  /// In program order.
  std::vector<Layer> layers;
  std::vector<GraphTensor> tensors;
  /// For each layer, whether all before it must end first, as for a host op.
  std::vector<bool> followsBarrier;
};

} // namespace npu

#endif // NPU_PLANNER_GRAPH_H
