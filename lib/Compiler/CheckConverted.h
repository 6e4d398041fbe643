//===- CheckConverted.h - Options against converted programs --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_COMPILER_CHECKCONVERTED_H
#define NPU_LIB_COMPILER_CHECKCONVERTED_H

#include "npu/Compiler/Pipeline.h"

#include "mlir/Pass/Pass.h"

namespace npu {

/// Returns a pass that fails if a program of the module is a command table
/// already, and was not compiled as `options` and the module's target ask. The
/// passes that take these options check all earlier stages, but see no table.
std::unique_ptr<mlir::Pass>
createCheckConvertedPass(const PipelineOptions &options);

} // namespace npu

#endif // NPU_LIB_COMPILER_CHECKCONVERTED_H
