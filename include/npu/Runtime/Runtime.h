//===- Runtime.h - The C API that compiled code calls ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_RUNTIME_RUNTIME_H
#define NPU_RUNTIME_RUNTIME_H

// NOLINTBEGIN(modernize-*, readability-identifier-naming)

#include "npu/Runtime/Driver.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Changes with the layout of any struct in a table or passed to a driver.
enum { NPU_ABI_VERSION = 2 };

/// The start of a command table: a compiled program's every step, as one
/// constant that is aligned to 8 bytes and holds no pointers. It is followed by
/// the size of each buffer, as `int64_t`, and then by records.
typedef struct npu_table {
  uint32_t abi_version;
  uint32_t num_buffers;
  uint32_t num_arguments;
  uint32_t num_records;
  uint64_t fingerprint;
  npu_target target;
} npu_table;

enum npu_record_kind {
  NPU_RECORD_CHAIN,  ///< One or more `npu_descriptor`s.
  NPU_RECORD_MATRIX, ///< An `npu_matrix_command`.
  NPU_RECORD_VECTOR, ///< An `npu_vector_command` less its unused operands.
  NPU_RECORD_WAIT,   ///< An `npu_header`.
  NPU_RECORD_HOST    ///< An `npu_host_command` and its operands.
};

/// Followed by its payload, whose size is a multiple of 8.
typedef struct npu_record {
  uint32_t kind;
  uint32_t payload_bytes;
} npu_record;

/// The compiled code of a host op.
typedef void (*npu_host_function)(void *const *buffers, npu_host_state *state);

/// Runs the program in `table` on `driver`, and returns once it has ended or
/// failed. It allocates nothing. With null `buffers` the run is dry, and needs
/// neither kernels nor host functions.
npu_status npu_run(const npu_driver *driver, const npu_table *table,
                   void *const *buffers, const npu_kernel *kernels,
                   const npu_host_function *host_functions);

/// Returns the size of one of the buffers of a run, such as
/// `NPU_BUFFER_SCRATCH`.
int64_t npu_get_buffer_bytes(const npu_table *table, uint32_t buffer);

/// Returns a static description of `status`.
const char *npu_status_message(npu_status status);

#ifdef __cplusplus
} // extern "C"
#endif

// NOLINTEND(modernize-*, readability-identifier-naming)

#endif // NPU_RUNTIME_RUNTIME_H
