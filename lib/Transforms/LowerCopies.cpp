//===- LowerCopies.cpp - Turns copies into descriptors --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"

#include "npu/Transforms/Passes.h"
#include "npu/Transforms/Transforms.h"

using namespace mlir;
using namespace npu;

namespace npu {
#define GEN_PASS_DEF_LOWERCOPIESPASS
#include "npu/Transforms/Passes.h.inc"
} // namespace npu

namespace {
/// Strides are in elements, for the source and then the destination.
struct Level {
  Term extent;
  std::array<int64_t, 2> strides;
};
} // namespace

/// Returns the levels of a copy from x outwards, as few as its constants allow.
static SmallVector<Level> getLevels(const CommandState &state) {
  const Window &source = state.windows[0], &destination = state.windows[1];
  SmallVector<int64_t> sourceStrides = getStrides(source.getType());
  SmallVector<int64_t> destinationStrides = getStrides(destination.getType());
  SmallVector<Level> levels = {{{1}, {1, 1}}};
  for (size_t dim = source.dims.size(); dim-- > 0;) {
    Amount size = source.dims[dim].size;
    if (size.is(1))
      continue;
    Level &last = levels.back();
    int64_t extent = last.extent.amount.isConstant()
                         ? last.extent.amount.getConstant() * last.extent.factor
                         : -1;
    if (extent * last.strides[0] == sourceStrides[dim] &&
        extent * last.strides[1] == destinationStrides[dim])
      last.extent = {size, extent};
    else
      levels.push_back({{size}, {sourceStrides[dim], destinationStrides[dim]}});
  }
  return levels;
}

static void lower(CopyOp copy) {
  CommandState state = cast<CommandOpInterface>(*copy).getState();
  // Sizes that may differ must still be compared once they are constants.
  if (llvm::any_of(state.windows,
                   [](const Window &window) {
                     return window.wrapDim != Window::kNoWrap;
                   }) ||
      !llvm::all_of_zip(
          state.windows[0].dims, state.windows[1].dims,
          [](Interval from, Interval to) { return from.size == to.size; }))
    return;
  SmallVector<Level> levels = getLevels(state);
  ArrayRef<Level> looped = ArrayRef(levels).drop_front(
      std::min<size_t>(levels.size(), NPU_MAX_DMA_LEVELS));
  if (!looped.empty() &&
      (state.isAsync || !llvm::all_of(looped, [](Level level) {
         return level.extent.amount.isConstant();
       })))
    return;

  OpBuilder builder(copy);
  Location loc = copy.getLoc();
  std::array<SmallVector<Term>, 2> offsets;
  for (const Level &level : llvm::reverse(looped)) {
    auto loop = TileOp::create(
        builder, loc,
        ArrayRef(level.extent.amount.getConstant() * level.extent.factor),
        ArrayRef<int64_t>(1));
    builder.setInsertionPointToStart(loop.getBody());
    for (auto [terms, stride] : llvm::zip_equal(offsets, level.strides))
      terms.push_back({loop.getStep(), stride});
  }
  for (auto [terms, window] : llvm::zip_equal(offsets, state.windows)) {
    for (auto [dim, stride] :
         llvm::zip_equal(window.dims, getStrides(window.getType())))
      terms.push_back({dim.offset, stride});
    state.extras.push_back(createSum(builder, loc, terms));
  }
  for (auto [index, level] :
       llvm::enumerate(ArrayRef(levels).drop_back(looped.size()))) {
    state.extras.push_back(createSum(builder, loc, level.extent));
    if (index)
      llvm::append_range(state.extras, level.strides);
  }
  state.hasWindows = false;
  DmaOpInterface dma = createDma(builder, loc, state);
  dma.setLayer(copy.getLayer());
  copy->replaceAllUsesWith(dma);
  copy.erase();
}

void npu::lowerCopies(func::FuncOp function) {
  SmallVector<CopyOp> copies;
  function.walk([&](CopyOp copy) { copies.push_back(copy); });
  llvm::for_each(copies, lower);
}

namespace {
struct LowerCopies : npu::impl::LowerCopiesPassBase<LowerCopies> {
  void runOnOperation() override { lowerCopies(getOperation()); }
};
} // namespace
