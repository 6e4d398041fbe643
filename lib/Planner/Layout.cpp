//===- Layout.cpp - The order of a layer's dimensions ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Planner/Layout.h"

#include <algorithm>
#include <numeric>

using namespace npu;

using Kind = LayerOperand::Kind;

DimOrder npu::getIdentity(size_t rank) {
  DimOrder order(rank);
  std::ranges::iota(order, 0);
  return order;
}

bool npu::hasLayout(const Layer &layer) {
  const Stage &stage = layer.getMainStage();
  return stage.isMatrix() && !stage.isMatmul &&
         std::ranges::any_of(layer.loops,
                             [](LayerLoop loop) { return loop.isAxis(); });
}

DimOrder npu::getOrder(const Layer &layer, const LayerOperand &operand,
                       Layout layout) {
  if (layout == Layout::Declared)
    return getIdentity(operand.dims.size());
  const std::vector<int> &roles = layer.getMainStage().loops;
  return sortDims(operand, [&](const OperandDim &dim) {
    int role = std::ranges::find(roles, dim.loop) - roles.begin();
    bool isAxis = layer.loops[dim.loop].isAxis();
    int part = !isAxis && role < NPU_LOOP_G         ? 0
               : isAxis == (layout == Layout::NHWC) ? 1
                                                    : 2;
    return std::pair(part, role);
  });
}

Layout npu::getLayout(const Layer &layer) {
  const Stage &stage = layer.getMainStage();
  for (Layout layout : {Layout::NHWC, Layout::NCHW}) {
    auto isIn = [&](int index) {
      const LayerOperand &operand = layer.operands[index];
      return getOrder(layer, operand, layout) ==
             getIdentity(operand.dims.size());
    };
    if (hasLayout(layer) && isIn(stage.operands.front()) &&
        isIn(stage.operands.back()))
      return layout;
  }
  return Layout::Declared;
}

LayerLayout::LayerLayout(const Layer &layer, Layout layout,
                         const std::vector<DimOrder> &tensorOrders) {
  for (const LayerOperand &operand : layer.operands) {
    DimOrder stored = getIdentity(operand.dims.size());
    if (operand.isSlice()) {
      const DimOrder &order = tensorOrders[operand.tensor];
      if (!std::is_sorted(order.begin(), order.end()))
        stored = sortDims(operand, [&](const OperandDim &dim) {
          return std::ranges::find(order, dim.tensorDim);
        });
    }
    operands.push_back({stored, stored});
  }

  const Stage &stage = layer.getMainStage();
  int output = stage.operands.back();
  if (stage.isMatrix()) {
    int init = stage.operands[stage.numInputs - 1];
    bool startsFromTile = stage.matrix->init.type != NPU_TYPE_NONE &&
                          layer.operands[init].dims.size() > 1;
    for (int index :
         {stage.operands.front(), startsFromTile ? init : output, output}) {
      const LayerOperand &operand = layer.operands[index];
      operands[index].needed = getOrder(layer, operand, layout);
      if (operand.kind == Kind::Local || operand.isConstant)
        operands[index].stored = operands[index].needed;
    }
  }

  // The constants of a map lie as its output does.
  for (const Stage &map : layer.stages) {
    const DimOrder &order = operands[map.operands.back()].stored;
    const std::vector<OperandDim> &dims =
        layer.operands[map.operands.back()].dims;
    for (int index : map.operands) {
      const LayerOperand &operand = layer.operands[index];
      if (map.isMatrix() || !operand.isConstant || operand.dims.empty() ||
          operand.dims.front().loop == kNoLoop)
        continue;
      operands[index].stored = operands[index].needed =
          sortDims(operand, [&](const OperandDim &dim) {
            return std::ranges::find_if(
                order, [&](int i) { return dims[i].loop == dim.loop; });
          });
    }
  }
}
