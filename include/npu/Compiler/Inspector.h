//===- Inspector.h - Finds where a value goes wrong -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_COMPILER_INSPECTOR_H
#define NPU_COMPILER_INSPECTOR_H

#include "npu/Compiler/Model.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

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
  AfterRounding,
  /// No result has a finite element, in the model or in the reference, so
  /// their agreement shows next to nothing.
  NothingFinite
};

/// Returns what to tell the user.
llvm::StringRef describe(Agreement agreement);

/// Looks inside a model. Most of its tensors never exist whole, so this
/// compiles the source again with each as a result. Whatever fails has emitted
/// an error.
class Inspector {
public:
  /// Takes a module as it was `parsed`, and copies it as it is `prepared`, but
  /// not yet compiled. Only `check` needs the first. `options` must outlive the
  /// inspector.
  Inspector(mlir::OwningOpRef<mlir::ModuleOp> parsed, mlir::ModuleOp prepared,
            const PipelineOptions &options)
      : parsed(std::move(parsed)), prepared(prepared.clone()),
        options(options) {}

  /// Returns the layers in the order in which they run. `model` gives names to
  /// those that have none.
  mlir::FailureOr<std::vector<LayerValue>>
  getLayerValues(const Model &model, llvm::ArrayRef<Tensor> arguments) const;

  /// Compares the `results` of `model` with what the reference makes of the
  /// parsed module. If they differ, the error names the first layer that does.
  mlir::FailureOr<Agreement> check(const Model &model,
                                   llvm::ArrayRef<Tensor> arguments,
                                   llvm::ArrayRef<Tensor> results) const;

private:
  /// Looks for the cause of the `mismatch` of `results`.
  mlir::FailureOr<Agreement> compareInLayers(mlir::func::FuncOp function,
                                             const Model &model,
                                             llvm::ArrayRef<Tensor> arguments,
                                             llvm::ArrayRef<Tensor> results,
                                             llvm::StringRef mismatch) const;

  mlir::OwningOpRef<mlir::ModuleOp> parsed, prepared;
  const PipelineOptions &options;
};

} // namespace npu

#endif // NPU_COMPILER_INSPECTOR_H
