//===- Driver.cpp - Calls a fuzzer from libFuzzer, or on files ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Fuzzer.h"

#include "npu/Compiler/Pipeline.h"

#include "llvm/FuzzMutate/FuzzerCLI.h"
#include "llvm/Support/ErrorHandling.h"

mlir::MLIRContext &npu::getFuzzingContext() {
  static mlir::MLIRContext context = [] {
    mlir::DialectRegistry registry;
    registerDialects(registry);
    return mlir::MLIRContext(registry, mlir::MLIRContext::Threading::DISABLED);
  }();
  return context;
}

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (!npu::fuzz(std::string(data, data + size)))
    llvm::reportFatalInternalError("what was parsed does not hold up");
  return 0;
}

#ifndef NPU_LIBFUZZER
int main(int argc, char **argv) {
  return llvm::runFuzzerOnInputs(argc, argv, LLVMFuzzerTestOneInput);
}
#endif
