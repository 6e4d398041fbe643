//===- LayoutSearch.h - Chooses NHWC or NCHW for a graph ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_PLANNER_LAYOUTSEARCH_H
#define NPU_PLANNER_LAYOUTSEARCH_H

#include "npu/Planner/Graph.h"

namespace npu {

enum class Layout {
  Declared, ///< As the layer is written.
  NHWC,
  NCHW
};

/// The dimensions of a tensor or an operand, from the outermost in.
using DimOrder = std::vector<int>;

struct LayoutChoice {
  /// For each layer.
  std::vector<Layout> layouts;
  /// For each tensor.
  std::vector<DimOrder> orders;

  bool operator==(const LayoutChoice &other) const {
    return layouts == other.layouts && orders == other.orders;
  }
};

/// What a choice means for one layer.
struct LayerLayout {
  struct Operand {
    /// The order in which its dimensions lie in its buffer.
    DimOrder stored;
    /// The order in which the main stage needs them. If the two differ, an
    /// input is transposed before the layer, and an output by a last stage.
    DimOrder needed;
  };

  LayerLayout(const Layer &layer, Layout layout,
              const std::vector<DimOrder> &tensorOrders);

  std::vector<Operand> operands;
};

/// Where the tensors between layers are assumed to be when layouts are weighed.
enum class Traffic { OnChip, ThroughDram };

/// Returns the choice with the fewest estimated cycles. With `forced`, every
/// convolution and pool computes in that layout.
LayoutChoice chooseLayouts(const Graph &graph, std::optional<Layout> forced,
                           Traffic traffic, const Target &target);

/// Estimates the cycles of a choice, or those of one layer in `layout` with the
/// conversions that it then needs.
int64_t estimateCycles(const Graph &graph, const LayoutChoice &choice,
                       Traffic traffic, const Target &target);
int64_t estimateCycles(const Layer &layer, Layout layout,
                       const LayoutChoice &choice, Traffic traffic,
                       const Target &target);

/// Returns the layout that `layer` is written in; `Declared` if it is neither,
/// or if the layer is no convolution or pool.
Layout getLayout(const Layer &layer);
bool hasLayout(const Layer &layer);

} // namespace npu

#endif // NPU_PLANNER_LAYOUTSEARCH_H
