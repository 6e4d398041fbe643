//===- driver.c - A driver that writes out descriptors --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "driver.h"

#include <inttypes.h>

static npu_status begin(void *context, const npu_job *job) {
  Recorder *self = context;
  self->numChains = 0;
  fprintf(self->file,
          "chain,direction,buffer,dram,sram,element_bytes,levels\n");
  return self->next->begin(self->next->context, job);
}

static npu_status submit(void *context, const npu_descriptor *chain,
                         uint32_t count) {
  Recorder *self = context;
  for (const npu_descriptor *d = chain; d != chain + count; ++d) {
    fprintf(self->file,
            "%d,%s,%" PRIu32 ",%" PRId64 ",%" PRId64 ",%" PRIu32 ",",
            self->numChains, d->queue == NPU_QUEUE_LOAD ? "load" : "store",
            d->dram_buffer, d->dram_offset, d->sram_address, d->element_bytes);
    // Each level is its extent, and its strides in DRAM and in SRAM.
    for (uint32_t i = 0; i < d->num_levels; ++i)
      fprintf(self->file, "%s%" PRId64 ":%" PRId64 ":%" PRId64, i ? " " : "",
              d->extents[i], d->dram_strides[i], d->sram_strides[i]);
    fputc('\n', self->file);
  }
  ++self->numChains;
  return self->next->submit(self->next->context, chain, count);
}

static const npu_driver *getNext(void *context) {
  return ((Recorder *)context)->next;
}

static npu_status launchMatrix(void *context,
                               const npu_matrix_command *command) {
  return getNext(context)->launch_matrix(getNext(context)->context, command);
}

static npu_status launchVector(void *context,
                               const npu_vector_command *command) {
  return getNext(context)->launch_vector(getNext(context)->context, command);
}

static npu_status waitFor(void *context, const npu_header *header) {
  return getNext(context)->wait(getNext(context)->context, header);
}

static npu_status enterHost(void *context, const npu_host_command *command) {
  return getNext(context)->enter_host(getNext(context)->context, command);
}

static npu_status leaveHost(void *context, const npu_host_state *state) {
  const npu_driver *next = getNext(context);
  return next->leave_host ? next->leave_host(next->context, state) : NPU_OK;
}

static npu_status end(void *context) {
  Recorder *self = context;
  npu_status status = self->next->end(self->next->context);
  return fflush(self->file) ? NPU_ERROR_FAULT : status;
}

npu_driver getRecordingDriver(Recorder *recorder) {
  return (npu_driver){.context = recorder,
                      .begin = begin,
                      .submit = submit,
                      .launch_matrix = launchMatrix,
                      .launch_vector = launchVector,
                      .wait = waitFor,
                      .enter_host = enterHost,
                      .end = end,
                      .leave_host = leaveHost,
                      .stop = recorder->next->stop};
}
