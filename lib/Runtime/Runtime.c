//===- Runtime.c - The C API that compiled code calls ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// This file is C99, since firmware compiles it with its vendor's compiler.

#include "npu/Runtime/Runtime.h"

#include <string.h>

static npu_status runHostFunction(const npu_driver *driver,
                                  npu_host_function function,
                                  void *const *buffers) {
  static const uint32_t never = 0;
  npu_host_state state = {.stop = driver->stop ? driver->stop : &never};
  function(buffers, &state);
  npu_status status =
      driver->leave_host ? driver->leave_host(driver->context, &state) : NPU_OK;
  // An assertion may fail merely because a loop before it was cut short.
  if (state.stopped)
    return NPU_ERROR_INTERRUPTED;
  return state.failed ? NPU_ERROR_ASSERTION : status;
}

static npu_status runRecord(const npu_driver *driver, const npu_record *record,
                            void *const *buffers,
                            const npu_host_function *hostFunctions) {
  const void *payload = record + 1;
  switch (record->kind) {
  case NPU_RECORD_CHAIN:
    return driver->submit(driver->context, payload,
                          record->payload_bytes / sizeof(npu_descriptor));
  case NPU_RECORD_MATRIX:
    return driver->launch_matrix(driver->context, payload);
  case NPU_RECORD_VECTOR: {
    npu_vector_command command = {.num_operands = 0};
    memcpy(&command, payload, record->payload_bytes);
    return driver->launch_vector(driver->context, &command);
  }
  case NPU_RECORD_WAIT:
    return driver->wait(driver->context, payload);
  case NPU_RECORD_HOST: {
    const npu_host_command *command = payload;
    npu_status status = driver->enter_host(driver->context, command);
    if (status != NPU_OK || !buffers)
      return status;
    return runHostFunction(driver, hostFunctions[command->function], buffers);
  }
  default:
    return NPU_ERROR_VERSION;
  }
}

static const int64_t *getBufferBytes(const npu_table *table) {
  return (const int64_t *)(table + 1);
}

int64_t npu_get_buffer_bytes(const npu_table *table, uint32_t buffer) {
  return getBufferBytes(table)[buffer];
}

npu_status npu_run(const npu_driver *driver, const npu_table *table,
                   void *const *buffers, const npu_kernel *kernels,
                   const npu_host_function *hostFunctions) {
  if (table->abi_version != NPU_ABI_VERSION)
    return NPU_ERROR_VERSION;

  npu_job job = {.target = &table->target,
                 .fingerprint = table->fingerprint,
                 .num_buffers = table->num_buffers,
                 .num_arguments = table->num_arguments,
                 .buffer_bytes = getBufferBytes(table),
                 .buffers = buffers,
                 .kernels = kernels};
  npu_status status = driver->begin(driver->context, &job);

  const npu_record *record =
      (const npu_record *)(job.buffer_bytes + table->num_buffers);
  for (uint32_t i = 0; i < table->num_records && status == NPU_OK; ++i) {
    status = runRecord(driver, record, buffers, hostFunctions);
    record += 1 + record->payload_bytes / sizeof(npu_record);
  }
  return status == NPU_OK ? driver->end(driver->context) : status;
}

const char *npu_status_message(npu_status status) {
  switch (status) {
  case NPU_OK:
    return "success";
  case NPU_ERROR_VERSION:
    return "the program was compiled for another version of the runtime";
  case NPU_ERROR_TARGET:
    return "the program was compiled for another target";
  case NPU_ERROR_FAULT:
    return "a command broke a rule of the machine";
  case NPU_ERROR_ASSERTION:
    return "an assertion failed";
  case NPU_ERROR_INTERRUPTED:
    return "interrupted";
  }
  return "unknown status";
}
