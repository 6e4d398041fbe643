//===- Compiler.cpp - Compiling and running models from C -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu-c/Compiler.h"

#include "npu/Compiler/Model.h"
#include "npu/Compiler/Session.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/CAPI/Utils.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace npu;

namespace {
struct TimedModel {
  std::unique_ptr<Model> model;
  double compileSeconds;
};
} // namespace

DEFINE_C_API_PTR_METHODS(NpuModel, TimedModel)

void npuRegisterDialects(MlirDialectRegistry registry) {
  registerDialects(*unwrap(registry));
}

void npuRegisterPasses() { registerPasses(); }

NpuModel npuModelCreate(MlirModule module, MlirStringRef optionText) {
  Stopwatch compiling;
  OwningOpRef<ModuleOp> copy = unwrap(module).clone();
  PipelineOptions options;
  std::string problem;
  llvm::raw_string_ostream os(problem);
  if (failed(options.parseFromString(unwrap(optionText), os))) {
    emitError(copy->getLoc())
        << "cannot parse the options '" << unwrap(optionText)
        << "': " << StringRef(problem).trim();
    return {nullptr};
  }
  std::unique_ptr<Model> model =
      succeeded(verify(*copy)) && succeeded(prepare(*copy, options))
          ? Model::compile(std::move(copy), options)
          : nullptr;
  return wrap(model ? new TimedModel{std::move(model), compiling.getSeconds()}
                    : nullptr);
}

void npuModelDestroy(NpuModel model) { delete unwrap(model); }

static FunctionType getSignature(NpuModel model) {
  return unwrap(model)->model->getSignature();
}

MlirType npuModelGetSignature(NpuModel model) {
  return wrap(getSignature(model));
}

intptr_t npuModelGetNumArguments(NpuModel model) {
  return getSignature(model).getNumInputs();
}

intptr_t npuModelGetNumResults(NpuModel model) {
  return getSignature(model).getNumResults();
}

intptr_t npuModelGetArgumentBytes(NpuModel model, intptr_t pos) {
  return getDenseBytes(getBufferType(getSignature(model).getInput(pos)));
}

intptr_t npuModelGetResultBytes(NpuModel model, intptr_t pos) {
  return getDenseBytes(getBufferType(getSignature(model).getResult(pos)));
}

MlirLogicalResult npuModelRun(NpuModel model, intptr_t nArguments,
                              const void *const *arguments, intptr_t nResults,
                              void *const *results) {
  return wrap(unwrap(model)->model->run(ArrayRef(arguments, nArguments),
                                        ArrayRef(results, nResults)));
}

MlirLogicalResult npuModelPrintReport(NpuModel handle,
                                      MlirStringCallback callback,
                                      void *userData) {
  auto &[model, compileSeconds] = *unwrap(handle);
  if (failed(model->ensureTimed()))
    return mlirLogicalResultFailure();
  mlir::detail::CallbackOstream os(callback, userData);
  model->getReport(compileSeconds).writeJson(os);
  return mlirLogicalResultSuccess();
}

MlirLogicalResult npuModelPrintTrace(NpuModel handle,
                                     MlirStringCallback callback,
                                     void *userData) {
  Model &model = *unwrap(handle)->model;
  if (failed(model.ensureTimed()))
    return mlirLogicalResultFailure();
  mlir::detail::CallbackOstream os(callback, userData);
  Report report = model.getReport(/*compileSeconds=*/0);
  writeTrace(report, *report.timeline, os);
  return mlirLogicalResultSuccess();
}
