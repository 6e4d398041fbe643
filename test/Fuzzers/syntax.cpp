//===- syntax.cpp - Fuzzes the parsers and verifiers of the dialect -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Fuzzer.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/MemoryBufferRef.h"

using namespace mlir;

/// Text that verifies must print as text that verifies.
bool npu::fuzz(StringRef input) {
  if (isBytecode(llvm::MemoryBufferRef(input, "")))
    return true;
  MLIRContext &context = getFuzzingContext();
  ScopedDiagnosticHandler ignore(&context, [](Diagnostic &) {});
  auto module = parseSourceString<ModuleOp>(input, &context);
  if (!module)
    return true;
  std::string printed;
  llvm::raw_string_ostream(printed) << *module;
  return bool(parseSourceString<ModuleOp>(printed, &context));
}
