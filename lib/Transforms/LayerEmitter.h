//===- LayerEmitter.h - Writes out the loops of one layer -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_TRANSFORMS_LAYEREMITTER_H
#define NPU_LIB_TRANSFORMS_LAYEREMITTER_H

#include "LayerModel.h"

namespace npu {

/// Emits the loops, buffers, copies and commands that a plan stands for.
class LayerEmitter {
public:
  /// `row` is the layer's row in the report.
  LayerEmitter(mlir::OpBuilder &builder, const LayerModel &model,
               LayerPlan plan, int64_t row, const Target &target);

  void emit();

private:
  /// Where the part of an operand that is in use lies in SRAM.
  struct Storage {
    mlir::Value buffer;
    /// The position in the operand of the buffer's first element.
    llvm::SmallVector<Amount> origin;
    int64_t wrapDim = Window::kNoWrap;
  };

  /// The rows along one dimension of an operand that a step touches.
  struct Rows {
    Interval interval;
    Amount padding;
  };

  void emitLevel(int level);
  void emitLoops(int level);
  void emitStage(size_t index, int level);
  void allocate(int operand, int level);
  void emitCopy(int operand, int level);

  Interval getInterval(int loop, int level) const;
  Rows getRows(int operand, size_t dim, int level, bool fresh = false);
  Window getSramWindow(int operand, llvm::ArrayRef<Interval> intervals);
  bool skipsRows(int operand, size_t dim) const;

  mlir::OpBuilder &builder;
  const LayerModel &model;
  const Layer &layer;
  LayerPlan plan;
  Nest nest;
  int64_t row;
  const Target &target;
  mlir::Location loc;

  /// For each loop, the tile that the current step covers.
  llvm::SmallVector<Interval> tiles;
  /// The loop ops around the insertion point, with the level inside each.
  llvm::SmallVector<std::pair<TileOp, int>> loops;
  llvm::SmallVector<Storage> storage;
  /// By operand, dimension, and whether its loop and its kernel's are tiled.
  std::map<std::tuple<int, size_t, bool, bool>, Rows> halos;
};

} // namespace npu

#endif // NPU_LIB_TRANSFORMS_LAYEREMITTER_H
