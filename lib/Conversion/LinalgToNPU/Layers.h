//===- Layers.h - Builds layers from matched ops --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_CONVERSION_LINALGTONPU_LAYERS_H
#define NPU_LIB_CONVERSION_LINALGTONPU_LAYERS_H

#include "MatrixMatch.h"
#include "TensorStore.h"
#include "VectorMatch.h"

namespace npu {

/// An elementwise op that is applied to the tiles of another op's one result.
struct Tail {
  const VectorMatch &match;
  /// Its only operand that is that result. Its map is a permutation.
  mlir::OpOperand *operand;
};

/// Each emits one layer, and sets the views of the results of its last op.
void emitMatrixLayer(TensorStore &store, llvm::ArrayRef<MatrixMatch> matches,
                     const Tail *tail);
void emitVectorLayer(TensorStore &store, const VectorMatch &match,
                     const Tail *tail);

/// Emits the commands of a matched vector op. Its buffers are made on
/// construction, so that they can lie outside the layer.
class VectorEmitter {
public:
  /// `letters` has one for each loop. The operand `piped` is given to `emit`.
  /// With `keepsResult`, the one result is an accumulator within the layer.
  /// `before` has the buffers of the layer's earlier commands.
  VectorEmitter(TensorStore &store, const VectorMatch &match,
                std::string letters, mlir::OpOperand *piped = nullptr,
                bool keepsResult = false,
                llvm::ArrayRef<LetteredBuffer> before = {});

  /// Takes the letters of a tail's loops from those of its operand.
  static VectorEmitter forTail(TensorStore &store, const Tail &tail,
                               llvm::StringRef resultLetters,
                               llvm::ArrayRef<LetteredBuffer> before);

  llvm::SmallVector<LetteredBuffer> getBuffers() const;

  /// Returns the first output.
  LetteredBuffer emit(mlir::OpBuilder &builder,
                      const LetteredBuffer &piped = {});

private:
  void buildBody(mlir::OpBuilder &builder, mlir::Region &region);

  const VectorMatch &match;
  std::string letters;
  mlir::OpOperand *piped;
  llvm::SmallVector<LetteredBuffer> inputs;
  llvm::SmallVector<LetteredBuffer> outputs;
  /// What each accumulator starts from.
  llvm::SmallVector<std::pair<LetteredBuffer, mlir::TypedAttr>> starts;
  /// The values of the op that the body's arguments, or constants, stand for.
  llvm::SmallVector<mlir::Value> arguments;
  llvm::SmallVector<std::pair<mlir::Value, mlir::TypedAttr>> constants;
};

/// Returns the letter of each dimension of the result of `op`, given those of
/// its loops.
std::string getResultLetters(mlir::linalg::LinalgOp op,
                             llvm::StringRef letters);

} // namespace npu

#endif // NPU_LIB_CONVERSION_LINALGTONPU_LAYERS_H
