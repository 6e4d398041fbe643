//===- Wrapping.cpp - Resolves windows that wrap --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Wrapping.h"

using namespace mlir;
using namespace npu;

/// Restricts the loop that dimension `dim` of window `operand` follows to
/// `count` steps from `first` on.
static CommandState slice(CommandOpInterface op, CommandState state,
                          size_t operand, size_t dim, int64_t first,
                          int64_t count) {
  auto shift = [](Amount &amount, int64_t by) {
    amount = amount.getConstant() + by;
  };
  auto restrict = [&](Interval &interval) {
    shift(interval.offset, first);
    interval.size = count;
  };
  auto compute = dyn_cast<ComputeOpInterface>(*op);
  if (!compute) {
    for (Window &window : state.windows)
      restrict(window.dims[dim]);
    return state;
  }

  DimsAttr dims = compute.getDims();
  char letter = dims[operand][dim];
  bool slides = false;
  if (auto matrix = dyn_cast<MatrixOpInterface>(*op)) {
    for (const Axis &axis : matrix.getAxes()) {
      slides |= letter == axis.letter;
      if (letter == axis.letter || letter == axis.kernelLetter)
        shift(state.extras[axis.padExtra],
              -first * (letter == axis.letter ? axis.stride : axis.dilation));
    }
    if (first && !dims[dims.size() - 1].contains(letter))
      state.extras.front() = 1;
  } else if (size_t index =
                 cast<VectorOpInterface>(*op).getIndexed().find(letter);
             index != StringRef::npos) {
    shift(state.extras[index], first);
  }
  for (auto [index, window] : llvm::enumerate(state.windows))
    if (size_t position = dims[index].find(letter);
        position != StringRef::npos && (index != 0 || !slides))
      restrict(window.dims[position]);
  return state;
}

/// Returns true if the machine itself wraps dimension `dim` of window
/// `operand`.
static bool wrapsNatively(CommandOpInterface op, size_t operand, size_t dim) {
  auto matrix = dyn_cast<MatrixOpInterface>(*op);
  return matrix && operand == 0 &&
         llvm::any_of(matrix.getAxes(), [&](const Axis &axis) {
           return axis.letter == matrix.getDims()[0][dim];
         });
}

void npu::splitAtWraps(CommandOpInterface op, CommandState state,
                       function_ref<void(CommandState &)> emit) {
  for (auto [operand, window] : llvm::enumerate(state.windows)) {
    if (window.wrapDim == Window::kNoWrap)
      continue;
    size_t dim = window.wrapDim;
    Interval &interval = window.dims[dim];
    int64_t rows = window.getType().getDimSize(dim),
            size = interval.size.getConstant();
    // The verifier reports the amounts that make no sense.
    if (interval.offset.getConstant() < 0 || size <= 0 || size > rows)
      continue;
    interval.offset = interval.offset.getConstant() % rows;
    int64_t room = rows - interval.offset.getConstant();
    if (size <= room) {
      window.wrapDim = Window::kNoWrap;
    } else if (!wrapsNatively(op, operand, dim)) {
      splitAtWraps(op, slice(op, state, operand, dim, 0, room), emit);
      return splitAtWraps(op, slice(op, state, operand, dim, room, size - room),
                          emit);
    }
  }
  emit(state);
}

bool npu::isEmpty(CommandOpInterface op, const CommandState &state) {
  if (state.hasWindows && !isa<MatrixOpInterface>(*op))
    return llvm::any_of(state.windows,
                        [](const Window &window) { return window.isEmpty(); });
  if (state.hasWindows)
    return state.windows.back().isEmpty();
  bool isEmpty = state.extras[2].is(0);
  for (size_t i = 3; i < state.extras.size(); i += 3)
    isEmpty |= state.extras[i].is(0);
  return isEmpty;
}
