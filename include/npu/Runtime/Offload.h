//===- Offload.h - What offloaded functions need of a host ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_RUNTIME_OFFLOAD_H
#define NPU_RUNTIME_OFFLOAD_H

// A function with MLIR's ordinary calling convention has no argument for a
// driver and no result for a status. It calls these two around each run
// instead. The application defines them, or loads libNpuRuntimeShared, which
// gives each thread its own software NPUs.

// NOLINTBEGIN(modernize-*, readability-identifier-naming)

#include "npu/Runtime/Runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

/// A machine, and the memory for one run on it.
typedef struct npu_lease {
  const npu_driver *driver;
  /// At least `npu_get_buffer_bytes(table, NPU_BUFFER_SCRATCH)` bytes.
  void *scratch;
} npu_lease;

/// Returns what the program in `table` is to run on. It may block, but not
/// fail.
const npu_lease *npu_acquire(const npu_table *table);

/// Ends that run, on the same thread. Unless `status` is `NPU_OK`, the results
/// are undefined, and the caller goes on with them if this returns.
void npu_release(const npu_lease *lease, npu_status status);

#ifdef __cplusplus
} // extern "C"
#endif

// NOLINTEND(modernize-*, readability-identifier-naming)

#endif // NPU_RUNTIME_OFFLOAD_H
