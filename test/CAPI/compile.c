//===- compile.c - Tests of the C API -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// RUN: %build/test/npu-capi-test | FileCheck %s

#include "npu-c/Compiler.h"

#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/Diagnostics.h"

#include <stdio.h>

static const char *const kSource =
    "func.func @main(%x: tensor<?x2xi32>) -> tensor<?x2xi32> {\n"
    "  %y = arith.muli %x, %x : tensor<?x2xi32>\n"
    "  return %y : tensor<?x2xi32>\n"
    "}";

static void print(MlirStringRef text, void *file) {
  fwrite(text.data, 1, text.length, file);
}

static MlirLogicalResult printDiagnostic(MlirDiagnostic diagnostic,
                                         void *file) {
  fputs("diagnostic: ", file);
  mlirDiagnosticPrint(diagnostic, print, file);
  fputs("\n", file);
  return mlirLogicalResultSuccess();
}

static NpuModel create(MlirModule module, const char *options) {
  NpuModel model =
      npuModelCreate(module, mlirStringRefCreateFromCString(options));
  printf("%s\n", npuModelIsNull(model) ? "refused" : "compiled");
  return model;
}

static void testErrors(MlirModule module) {
  // CHECK:      diagnostic: argument 0 of @main {{.*}} shapes must be static
  // CHECK-NEXT: refused
  create(module, "");
  // CHECK-NEXT: diagnostic: cannot parse the options 'tagret=micro'
  // CHECK:      refused
  create(module, "tagret=micro");
  // CHECK-NEXT: diagnostic: cannot parse the options 'buffers=many'
  // CHECK:      refused
  create(module, "buffers=many");
  // CHECK-NEXT: diagnostic: {{.*}} the option 'target' is empty
  // CHECK-NEXT: refused
  create(module, "target= buffers=2");
  // CHECK-NEXT: diagnostic: {{.*}} the option 'target' is given twice
  // CHECK-NEXT: refused
  create(module, "target=micro target=large");

  // A module that was built by calls need not be valid.
  MlirOperation op = mlirModuleGetOperation(module);
  MlirStringRef name = mlirStringRefCreateFromCString("npu.target");
  mlirOperationSetDiscardableAttributeByName(
      op, name, mlirUnitAttrGet(mlirModuleGetContext(module)));
  // CHECK-NEXT: diagnostic: 'npu.target' must be an #npu.target on a module
  // CHECK:      refused
  create(module, "input-shapes=2x2");
  mlirOperationRemoveDiscardableAttributeByName(op, name);
}

static void testRun(MlirModule module) {
  // CHECK-NEXT: compiled
  // CHECK-NEXT: (tensor<3x2xi32>) -> tensor<3x2xi32>: 1 of 24, 1 of 24
  NpuModel model = create(module, "target=micro input-shapes=3x2");
  mlirTypePrint(npuModelGetSignature(model), print, stdout);
  printf(": %d of %d, %d of %d\n", (int)npuModelGetNumArguments(model),
         (int)npuModelGetArgumentBytes(model, 0),
         (int)npuModelGetNumResults(model),
         (int)npuModelGetResultBytes(model, 0));

  // CHECK:      "dram_read_bytes": 24
  // CHECK:      "name": "micro"
  // CHECK:      "traceEvents"
  npuModelPrintReport(model, print, stdout);
  npuModelPrintTrace(model, print, stdout);

  // CHECK:      ran 1: 1 4 36
  // CHECK-NEXT: diagnostic: the model takes 1 arguments, but got 0
  // CHECK-NEXT: ran 0
  int32_t x[6] = {1, 2, 3, 4, 5, -6}, y[6];
  const void *arguments[] = {x};
  void *results[] = {y};
  int ran = npuModelRun(model, 1, arguments, 1, results).value;
  printf("\nran %d: %d %d %d\n", ran, y[0], y[1], y[5]);
  printf("ran %d\n", npuModelRun(model, 0, nullptr, 1, results).value);
  npuModelDestroy(model);
}

static void testPipeline(MlirContext context, MlirModule module) {
  // CHECK: llvm.call @npu_run
  MlirPassManager passes = mlirPassManagerCreate(context);
  mlirOpPassManagerAddPipeline(
      mlirPassManagerGetAsOpPassManager(passes),
      mlirStringRefCreateFromCString("npu-pipeline{input-shapes=1x2}"), print,
      stdout);
  mlirPassManagerRunOnOp(passes, mlirModuleGetOperation(module));
  mlirOperationPrint(mlirModuleGetOperation(module), print, stdout);
  mlirPassManagerDestroy(passes);
}

int main() {
  npuRegisterPasses();
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  npuRegisterDialects(registry);
  MlirContext context = mlirContextCreateWithRegistry(registry, true);
  mlirDialectRegistryDestroy(registry);
  mlirContextAttachDiagnosticHandler(context, printDiagnostic, stdout, nullptr);
  MlirModule module =
      mlirModuleCreateParse(context, mlirStringRefCreateFromCString(kSource));
  testErrors(module);
  testRun(module);
  testPipeline(context, module);
  mlirModuleDestroy(module);
  mlirContextDestroy(context);
  return 0;
}
