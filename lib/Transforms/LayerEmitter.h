//===- LayerEmitter.h - Writes out the loops of one layer -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_TRANSFORMS_LAYEREMITTER_H
#define NPU_LIB_TRANSFORMS_LAYEREMITTER_H

#include "LayerModel.h"

#include "npu/Planner/Group.h"

namespace npu {

/// Returns those of `rows` that exist, of `extent`, at the step of `loop`.
Interval createStripe(mlir::OpBuilder &builder, mlir::Location loc, TileOp loop,
                      const Stripe &rows, int64_t extent);

/// Emits the loops, buffers, copies and commands that a plan stands for.
class LayerEmitter {
public:
  /// `row` is the layer's row in the report.
  LayerEmitter(mlir::OpBuilder &builder, const LayerModel &model,
               LayerPlan plan, int64_t row, const Target &target);

  /// Where the part of an operand that is in use lies in SRAM.
  struct Storage {
    mlir::Value buffer;
    /// The position in the operand of the buffer's first element.
    llvm::SmallVector<Amount> origin;
    int64_t wrapDim = Window::kNoWrap;
  };

  /// Emits all that is at `level` and inside it; at 0, the whole layer.
  void emitLevel(int level);

  // A group emits the shared loops itself, and drives its layers with these.

  /// What the layer needs in one step of its group, if it has an accumulator.
  struct Accumulators {
    int64_t slots = 0;
    int64_t sizeBytes = 0;
    int64_t tilesPerStep = 0;
  };
  /// A ring of accumulators, and the layer's turn among the tiles of a step.
  struct Pool {
    mlir::Value ring;
    int64_t firstTile = 0;
    int64_t tilesPerStep = 0;
  };

  Accumulators getAccumulators() const;
  void setPool(const Pool &shared) { pool = shared; }
  void setStorage(int tensor, const Storage &place);
  /// Takes `loop`, at whose start the builder is, as the next shared loop.
  void enterShared(TileOp loop);
  void emitLoads(int level);

private:
  /// The rows along one dimension of an operand that a step touches.
  struct Rows {
    Interval interval;
    Amount padding;
  };

  void emitLoops(int level);
  void emitStores(int level);
  void emitStage(size_t index, int level);
  void allocate(int operand, int level);
  void emitCopy(int operand, int level);

  mlir::Value takeFromPool(mlir::MemRefType type);
  bool isStagedAt(int operand, int level) const;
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
  size_t numShared = 0;
  Pool pool;
  llvm::SmallVector<Storage> storage;
  /// By operand, dimension, and whether its loop and its kernel's are tiled.
  std::map<std::tuple<int, size_t, bool, bool>, Rows> halos;
};

} // namespace npu

#endif // NPU_LIB_TRANSFORMS_LAYEREMITTER_H
