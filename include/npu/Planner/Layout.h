//===- Layout.h - The order of a layer's dimensions -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_PLANNER_LAYOUT_H
#define NPU_PLANNER_LAYOUT_H

#include "npu/Planner/Layer.h"

#include <algorithm>

namespace npu {

enum class Layout {
  Declared, ///< As the layer is written.
  NHWC,
  NCHW
};

/// The dimensions of a tensor or an operand, from the outermost in.
using DimOrder = std::vector<int>;

DimOrder getIdentity(size_t rank);

/// Returns the dimensions of `operand` in order of `getKey`, and else as they
/// are.
template <typename KeyFn>
DimOrder sortDims(const LayerOperand &operand, KeyFn getKey) {
  DimOrder order = getIdentity(operand.dims.size());
  std::ranges::sort(order, [&](int lhs, int rhs) {
    return std::pair(getKey(operand.dims[lhs]), lhs) <
           std::pair(getKey(operand.dims[rhs]), rhs);
  });
  return order;
}

/// Returns the order of an input or the output of a matrix stage in `layout`.
DimOrder getOrder(const Layer &layer, const LayerOperand &operand,
                  Layout layout);

/// Returns the layout that `layer` is written in; `Declared` if it is neither,
/// or if the layer is no convolution or pool.
Layout getLayout(const Layer &layer);
bool hasLayout(const Layer &layer);

/// What a layout, and an order for each tensor, mean for one layer.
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

} // namespace npu

#endif // NPU_PLANNER_LAYOUT_H
