//===- Window.cpp - The operands of commands ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Dialect/Window.h"

using namespace mlir;
using namespace npu;

SmallVector<Amount, 16> npu::mergeAmounts(ArrayRef<int64_t> constants,
                                          ValueRange indices) {
  SmallVector<Amount, 16> amounts;
  amounts.reserve(constants.size());
  size_t next = 0;
  for (int64_t constant : constants)
    amounts.push_back(ShapedType::isDynamic(constant) ? Amount(indices[next++])
                                                      : Amount(constant));
  return amounts;
}

void npu::splitAmounts(ArrayRef<Amount> amounts,
                       SmallVectorImpl<int64_t> &constants,
                       SmallVectorImpl<Value> &indices) {
  for (const Amount &amount : amounts) {
    constants.push_back(amount.getConstant());
    if (!amount.isConstant())
      indices.push_back(amount.getValue());
  }
}

Window Window::of(Value buffer) {
  Window window{buffer, {}};
  for (int64_t size : window.getType().getShape())
    window.dims.push_back({0, size});
  return window;
}

bool Window::isWhole() const {
  return wrapDim == kNoWrap &&
         llvm::all_of_zip(dims, getType().getShape(),
                          [](const Interval &dim, int64_t size) {
                            return dim.offset.is(0) && dim.size.is(size);
                          });
}

bool Window::isEmpty() const {
  return llvm::any_of(dims, [](const Interval &dim) { return dim.size.is(0); });
}

std::array<int32_t, 3>
CommandState::flatten(SmallVectorImpl<Value> &operands,
                      SmallVectorImpl<int64_t> &amounts) const {
  for (const Window &window : windows)
    operands.push_back(window.buffer);
  size_t firstIndex = operands.size();
  if (hasWindows) {
    for (const Window &window : windows) {
      for (const Interval &dim : window.dims)
        splitAmounts({dim.offset, dim.size}, amounts, operands);
      amounts.push_back(window.wrapDim);
    }
  }
  splitAmounts(extras, amounts, operands);
  int32_t numIndices = operands.size() - firstIndex;
  operands.append(after);
  return {int32_t(windows.size()), numIndices, int32_t(after.size())};
}
