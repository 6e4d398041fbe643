//===- options.cpp - Fuzzes the options of the pipeline -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Fuzzer.h"

#include "npu/Compiler/Pipeline.h"
#include "npu/Machine/Target.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;

static constexpr StringLiteral kModel = R"(
!image = tensor<1x4x4x2xi32>
!filter = tensor<1x1x2x2xi32>
func.func @main(%x: !image, %w: !filter, %unused: tensor<*xi8>) -> !image {
  %y = linalg.conv_2d_nhwc_hwcf ins(%x, %w : !image, !filter) outs(%x : !image) -> !image
  return %y : !image
})";

/// Options must give a program or an error. The passes parse their values.
bool npu::fuzz(StringRef input) {
  PipelineOptions options;
  // Any other target would be read from a path.
  if (failed(options.parseFromString(input, llvm::nulls())) ||
      (!options.target.empty() &&
       !Target::getBuiltin(options.target.getValue())))
    return true;

  MLIRContext &context = getFuzzingContext();
  bool hasError = false;
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
    hasError |= diagnostic.getSeverity() == DiagnosticSeverity::Error;
  });
  auto module = parseSourceString<ModuleOp>(kModel, &context);
  auto passes = PassManager::on<ModuleOp>(&context);
  buildPreparation(passes, options);
  buildScheduling(passes, options);
  return module && failed(passes.run(*module)) == hasError;
}
