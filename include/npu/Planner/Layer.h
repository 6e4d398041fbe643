//===- Layer.h - A layer as the planner sees it ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_PLANNER_LAYER_H
#define NPU_PLANNER_LAYER_H

#include "npu/Machine/Target.h"
#include "npu/Planner/Plan.h"
#include "npu/Planner/Slide.h"

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace npu {

constexpr int kMaxLoops = NPU_NUM_LOOPS;
constexpr int kNoLoop = -1;

/// A bit for each operand of a layer.
using OperandSet = uint64_t;
constexpr size_t kMaxLayerOperands = 8 * sizeof(OperandSet);

/// A number for each loop of a layer, or for each dimension of an operand.
using Extents = std::array<int64_t, kMaxLoops>;

struct LayerLoop {
  /// Returns true for the depth, height or width of a convolution.
  bool isAxis() const {
    return letter == 'd' || letter == 'h' || letter == 'w';
  }

  char letter;
  int64_t extent;
  bool isReduction;
};

struct OperandDim {
  /// The loop that indexes it; none in a table.
  int loop = kNoLoop;
  /// The loop of the kernel that slides along it, if any.
  int kernelLoop = kNoLoop;
  /// Its extent is the size of the dimension.
  Slide slide;
  int64_t strideBytes = 0;
  /// The dimension of the tensor that it is a part of, if it is of just one.
  int tensorDim = -1;
  /// It leaves out elements between its own along that dimension.
  bool isSparse = false;
};

struct LayerOperand {
  enum class Kind {
    Input,
    Output,
    Local ///< Passed from one stage to the next.
  };

  int64_t getSizeBytes() const;
  bool dependsOn(int loop) const;
  /// Returns true if each of its dimensions is a part of one of its tensor.
  bool isSlice() const;

  Kind kind;
  std::vector<OperandDim> dims;
  int64_t elementBytes;
  /// The buffer that it views, as an index into the graph, and where.
  int tensor = -1;
  int64_t offsetBytes = 0;
  /// It is that buffer, less at most its dimensions of size 1 and the ends of
  /// the others.
  bool isPrefix = false;
  /// The compiler may lay it out in DRAM as it likes.
  bool isConstant = false;
  bool isInSram = false;
};

/// A command of a layer.
struct Stage {
  bool isMatrix() const { return matrix.has_value(); }

  /// The inputs, then the outputs.
  std::vector<int> operands;
  size_t numInputs = 0;
  /// For the matrix engine, the loop in each `npu_loop`. For the vector engine,
  /// its loops from the innermost out.
  std::vector<int> loops;

  /// The operation and the types of a matrix command.
  std::optional<npu_matrix_command> matrix;
  /// Neither a pool nor a matrix product.
  bool isConvolution = false;
  bool isMatmul = false;

  int64_t ops = 0;
  /// It is a reduction whose body may not be reordered.
  bool isSerial = false;
  std::vector<int> indexedLoops;
  /// All it does is round or truncate the result of a matrix command.
  bool onlyNarrows = false;
  /// Its one output has the type and the layout of that result, which it reads.
  bool canRunInPlace = false;
  /// Its body has an assertion, so it must run even where no output is needed.
  bool asserts = false;
};

/// A loop nest around a few stages. One of them, the main stage, has all of the
/// loops; the others lack the reductions.
struct Layer {
  int findLoop(char letter) const;
  const Stage &getMainStage() const { return stages[mainStage]; }
  Extents getExtents() const;
  int64_t getKernelExtent(const OperandDim &dim) const {
    return dim.kernelLoop == kNoLoop ? 1 : loops[dim.kernelLoop].extent;
  }

  /// Returns true if the main stage reads `operand` anew at each step of a
  /// reduction, rather than once for each tile of the output.
  bool isReadInReduction(int operand) const;

  /// Returns true if only every `stride`th row of `dim` is read, so that a load
  /// can leave out the others.
  bool skipsRows(const OperandDim &dim) const;

  /// Returns true if the first or the last window of `dim` is all padding.
  bool hasEmptyWindows(const OperandDim &dim) const;

  /// Parallel loops in the order of the main stage's output, then reductions.
  std::vector<LayerLoop> loops;
  std::vector<LayerOperand> operands;
  std::vector<Stage> stages;
  size_t mainStage = 0;
};

/// The tiled loops of a plan, resolved against its layer. Level `n` is the
/// inside of the first `n` of them.
struct Nest {
  /// Loops of `order` whose tile is their whole extent are left out.
  Nest(const Layer &layer, const std::vector<int> &order, const Extents &tile);
  /// `plan` must have passed `findProblem`.
  Nest(const Layer &layer, const LayerPlan &plan);

  int getLevel(const Staging &staging) const;
  int64_t countSteps(int level) const;
  char getLetter(int level) const {
    return level ? layer.loops[loops[level - 1]].letter : Staging::kOutside;
  }
  bool isTiledAt(int loop, int level) const {
    return loop != kNoLoop && position[loop] < level;
  }
  /// Returns how much of `loop` one step at `level` covers.
  int64_t getCover(int loop, int level) const {
    return loop == kNoLoop          ? 1
           : isTiledAt(loop, level) ? tile[loop]
                                    : layer.loops[loop].extent;
  }

  /// Returns true if the matrix command writes the layer's output itself, so
  /// that there is no accumulator and no last stage.
  bool isDirect() const {
    return depth == parallelDepth && layer.stages.back().onlyNarrows;
  }
  /// Returns false for an operand in SRAM, and for an accumulator that the
  /// buffer of the output can stand in for.
  bool needsBuffer(int operand) const;
  /// Returns the operand in whose buffer one without slots is.
  int getHolder(int operand) const {
    return layer.operands[operand].kind == LayerOperand::Kind::Local
               ? layer.stages.back().operands.back()
               : operand;
  }

  /// Returns the dimension along which `operand` can keep its halo when it is
  /// loaded at `level`, or -1.
  int findRollingDim(const LayerOperand &operand, int level) const;

  const Layer &layer;
  std::array<int, kMaxLoops> loops{};
  int depth = 0;
  int parallelDepth = 0;
  /// For each loop of the layer.
  Extents tile;
  Extents trips;
  /// The size of the last tile, if it is smaller, or 0.
  Extents rest{};
  std::array<int, kMaxLoops> position;

private:
  void append(int loop, int64_t size, int64_t step);
  explicit Nest(const Layer &layer);
};

/// One slot of the buffer that an operand is staged in, or its ring of rows.
struct BufferShape {
  BufferShape(const Nest &nest, const LayerOperand &operand, int level,
              const Staging &staging, const Target &target);

  Extents sizes;
  Extents stridesBytes;
  /// Up to the next aligned address.
  int64_t sizeBytes;
};

/// Says why `plan` cannot be applied to `layer`, if it cannot.
std::optional<std::string> findProblem(const Layer &layer,
                                       const LayerPlan &plan);

} // namespace npu

#endif // NPU_PLANNER_LAYER_H
