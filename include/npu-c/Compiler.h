//===- Compiler.h - Compiling and running models from C -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_C_COMPILER_H
#define NPU_C_COMPILER_H

// This follows the conventions of MLIR's C API, and goes with its contexts and
// modules. Whatever fails has emitted an error to the context's handlers.
//
// Options are written as for `npu-opt --npu-pipeline`: "target=micro
// fuse=false".

// NOLINTBEGIN(modernize-*, readability-identifier-naming)

#include "mlir-c/IR.h"
#include "mlir-c/Pass.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Adds the dialects and interfaces that the pipelines and their input need.
MLIR_CAPI_EXPORTED void npuRegisterDialects(MlirDialectRegistry registry);

/// Makes every pass, `npu-pipeline` and `npu-offload` known to
/// `mlirParsePassPipeline`. Call it once, before any other thread uses MLIR.
MLIR_CAPI_EXPORTED void npuRegisterPasses(void);

/// A compiled function on a software NPU of its own. It serves one thread at a
/// time, and must be destroyed before its context.
typedef struct NpuModel {
  void *ptr;
} NpuModel;

static inline bool npuModelIsNull(NpuModel model) { return !model.ptr; }

/// Compiles a copy of `module`. Returns a null model if that fails.
MLIR_CAPI_EXPORTED NpuModel npuModelCreate(MlirModule module,
                                           MlirStringRef options);
MLIR_CAPI_EXPORTED void npuModelDestroy(NpuModel model);

/// Returns the function type, whose shapes are static.
MLIR_CAPI_EXPORTED MlirType npuModelGetSignature(NpuModel model);

MLIR_CAPI_EXPORTED intptr_t npuModelGetNumArguments(NpuModel model);
MLIR_CAPI_EXPORTED intptr_t npuModelGetNumResults(NpuModel model);
/// Returns the size of a dense, row-major buffer for an argument or a result.
MLIR_CAPI_EXPORTED intptr_t npuModelGetArgumentBytes(NpuModel model,
                                                     intptr_t pos);
MLIR_CAPI_EXPORTED intptr_t npuModelGetResultBytes(NpuModel model,
                                                   intptr_t pos);

/// Runs the model on such buffers. No buffer may overlap a result.
MLIR_CAPI_EXPORTED MlirLogicalResult npuModelRun(NpuModel model,
                                                 intptr_t nArguments,
                                                 const void *const *arguments,
                                                 intptr_t nResults,
                                                 void *const *results);

/// Each passes JSON to `callback`, in one or more pieces. If the model has not
/// run yet, it is timed without computing values.
MLIR_CAPI_EXPORTED MlirLogicalResult npuModelPrintReport(
    NpuModel model, MlirStringCallback callback, void *userData);
MLIR_CAPI_EXPORTED MlirLogicalResult
npuModelPrintTrace(NpuModel model, MlirStringCallback callback, void *userData);

#ifdef __cplusplus
} // extern "C"
#endif

// NOLINTEND(modernize-*, readability-identifier-naming)

#endif // NPU_C_COMPILER_H
