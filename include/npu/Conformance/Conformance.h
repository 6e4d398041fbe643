//===- Conformance.h - Tests a driver -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_CONFORMANCE_CONFORMANCE_H
#define NPU_CONFORMANCE_CONFORMANCE_H

// NOLINTBEGIN(modernize-*, readability-identifier-naming)

#include "npu/Runtime/Driver.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Is told of each test. `problem` is null if it passed. The strings last for
/// the call.
typedef void (*npu_conformance_listener)(void *context, const char *test,
                                         const char *problem);

/// Runs small programs on `driver`, which is for the machine `target`, and
/// compares what they write with what `Commands.h` says. Returns the number of
/// tests that failed. `listener` may be null. The machine needs 4 KiB of SRAM.
int npu_test_driver(const npu_driver *driver, const npu_target *target,
                    npu_conformance_listener listener, void *context);

#ifdef __cplusplus
} // extern "C"
#endif

// NOLINTEND(modernize-*, readability-identifier-naming)

#endif // NPU_CONFORMANCE_CONFORMANCE_H
