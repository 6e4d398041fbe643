//===- LayoutSearch.h - Chooses NHWC or NCHW for a graph ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_PLANNER_LAYOUTSEARCH_H
#define NPU_PLANNER_LAYOUTSEARCH_H

#include "npu/Planner/Graph.h"
#include "npu/Planner/Layout.h"

namespace npu {

struct LayoutChoice {
  /// For each layer.
  std::vector<Layout> layouts;
  /// For each tensor.
  std::vector<DimOrder> orders;

  bool operator==(const LayoutChoice &) const = default;
};

/// Returns the choices that the
/// estimates, which know nothing of tiles, cannot rule out. With `forced`,
/// every convolution and pool computes in that layout.
std::vector<LayoutChoice> getLayoutCandidates(const Graph &graph,
                                              std::optional<Layout> forced,
                                              bool fuses, const Target &target);

/// Estimates the cycles of one layer in `layout`, with the conversions that it
/// needs if the tensors are as in `choice`.
int64_t estimateCycles(const Layer &layer, Layout layout,
                       const LayoutChoice &choice, const Target &target);

} // namespace npu

#endif // NPU_PLANNER_LAYOUTSEARCH_H
