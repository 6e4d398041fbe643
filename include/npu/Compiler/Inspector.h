//===- Inspector.h - Finds where a value goes wrong -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_COMPILER_INSPECTOR_H
#define NPU_COMPILER_INSPECTOR_H

#include "npu/Compiler/Model.h"

namespace npu {

/// What a layer of the source gives, in the source's shape and layout.
struct LayerValue {
  std::string name;
  mlir::Location loc;
  Tensor tensor;
};

enum class Agreement {
  /// The results are within the tolerances of docs/numerics.md.
  Direct,
  /// They are once the reference rounds to integers the very floats that the
  /// model did, which are within those tolerances themselves.
  AfterRounding
};

/// Looks inside a model. Most of its tensors never exist whole, so this
/// compiles the source again with each as a result. Whatever fails has emitted
/// an error.
class Inspector {
public:
  /// Copies a module that is `prepared`, but not yet compiled. `options` must
  /// outlive the inspector.
  Inspector(mlir::ModuleOp prepared, const PipelineOptions &options)
      : source(prepared.clone()), options(options) {}

  /// Returns the layers in the order in which they run. `model` gives names to
  /// those that have none.
  mlir::FailureOr<std::vector<LayerValue>>
  getLayerValues(const Model &model, llvm::ArrayRef<Tensor> arguments) const;

  /// Compares the `results` of `model` with those of upstream MLIR's plain
  /// lowering. If they differ, the error names the first layer that does.
  mlir::FailureOr<Agreement> check(const Model &model,
                                   llvm::ArrayRef<Tensor> arguments,
                                   llvm::ArrayRef<Tensor> results) const;

private:
  mlir::OwningOpRef<mlir::ModuleOp> source;
  const PipelineOptions &options;
};

} // namespace npu

#endif // NPU_COMPILER_INSPECTOR_H
