//===- Taps.h - The tensors that end the layers of a source ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_COMPILER_TAPS_H
#define NPU_LIB_COMPILER_TAPS_H

#include "npu/Dialect/NPU.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace npu {

struct Tap {
  mlir::Value value;
  std::string name;
  /// If not, it is a tensor of floats that its layer rounds.
  bool endsLayer;
};

/// Returns true if `op` makes a tensor of whole numbers of floats, as a
/// quantisation, an argmax or a floor does.
bool roundsToIntegers(mlir::Operation *op);
/// Returns true if `tensor` has floats, and such an op takes it.
bool isRounded(mlir::Value tensor);

/// Copies the bodies of the functions that `function` calls into it, so that
/// their tensors can be tapped. None of them may be recursive.
void inlineCalls(mlir::func::FuncOp function);

/// Returns the tensors of `function`, as parsed or as prepared, that end a run
/// of ops that would be fused, and the floats that are rounded to integers.
/// `atNames` ends the runs wherever the source's names change instead. A tap
/// takes its name from the source, or else from one of `layers`.
std::vector<Tap> findTaps(mlir::func::FuncOp function,
                          llvm::ArrayRef<LayerInfoAttr> layers, bool atNames);

/// Makes `function` return `taps` before its own results.
void returnTaps(mlir::func::FuncOp function, llvm::ArrayRef<Tap> taps);

} // namespace npu

#endif // NPU_LIB_COMPILER_TAPS_H
