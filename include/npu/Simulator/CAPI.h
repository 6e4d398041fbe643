//===- CAPI.h - The software NPU, for C -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_SIMULATOR_CAPI_H
#define NPU_SIMULATOR_CAPI_H

// NOLINTBEGIN(modernize-*, readability-identifier-naming)

#include "npu/Runtime/Driver.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Serves one run at a time. Simulators share nothing.
typedef struct npu_simulator npu_simulator;

/// The totals of a run, as a report has them.
typedef struct npu_totals {
  int64_t cycles;
  int64_t macs;
  int64_t dram_read_bytes;
  int64_t dram_write_bytes;
  int64_t descriptors;
  int64_t chains;
  int64_t host_cycles;
} npu_totals;

/// Sets `target` to `edge`, `micro`, `strict` or `large`. Returns 0 for any
/// other name.
int npu_get_builtin_target(const char *name, npu_target *target);

/// Returns null if no such machine can exist.
npu_simulator *npu_simulator_create(const npu_target *target);
void npu_simulator_destroy(npu_simulator *simulator);

/// The driver lives as long as the simulator.
const npu_driver *npu_simulator_get_driver(const npu_simulator *simulator);

/// Returns those of the last run that succeeded. After a dry run, they leave
/// out the loops of host ops whose trips data decides.
npu_totals npu_simulator_get_totals(const npu_simulator *simulator);

/// Returns why the last run ended with `NPU_ERROR_FAULT`, or for
/// `NPU_ERROR_ASSERTION` the assertion's place and message. The text is valid
/// until the next run.
const char *npu_simulator_get_fault(const npu_simulator *simulator);

#ifdef __cplusplus
} // extern "C"
#endif

// NOLINTEND(modernize-*, readability-identifier-naming)

#endif // NPU_SIMULATOR_CAPI_H
