//===- Fuzzer.h - What each fuzzer defines --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_TEST_FUZZERS_FUZZER_H
#define NPU_TEST_FUZZERS_FUZZER_H

#include "mlir/IR/MLIRContext.h"

namespace npu {

/// Gives `input` to a parser. Returns false if the parser took it, but what it
/// made does not hold up. A null character follows `input`, as it does a file.
bool fuzz(llvm::StringRef input);

/// Returns a context that all inputs share, since one takes long to set up.
mlir::MLIRContext &getFuzzingContext();

} // namespace npu

#endif // NPU_TEST_FUZZERS_FUZZER_H
