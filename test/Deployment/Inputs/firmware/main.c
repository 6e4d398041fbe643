//===- main.c - Runs a model on a driver that is plain C ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// The simulator needs a C++ library, which these processors lack. This driver
// runs each command at once, and has no matrix engine: an object holds no code
// for matrix commands. The program reads the arguments from its standard input
// and writes the results to its standard output.

#include "model.h"

#include <string.h>

// POSIX has these, but there is no header for 32-bit RISC-V.
long read(int file, void *data, size_t size);
long write(int file, const void *data, size_t size);

static char sram[(1 << 18) + NPU_KERNEL_OVERREAD_BYTES];
static const npu_job *job;

static npu_status begin(void *context, const npu_job *newJob) {
  job = newJob;
  return job->target->sram_bytes <= 1 << 18 ? NPU_OK : NPU_ERROR_TARGET;
}

static void transfer(const npu_descriptor *descriptor, uint32_t level,
                     char *inDram, char *inSram) {
  int isLoad = descriptor->queue == NPU_QUEUE_LOAD;
  if (!level) {
    memcpy(isLoad ? inSram : inDram, isLoad ? inDram : inSram,
           descriptor->extents[0] * descriptor->element_bytes);
    return;
  }
  for (int64_t i = 0; i < descriptor->extents[level]; ++i)
    transfer(descriptor, level - 1,
             inDram + i * descriptor->dram_strides[level],
             inSram + i * descriptor->sram_strides[level]);
}

static npu_status submit(void *context, const npu_descriptor *chain,
                         uint32_t count) {
  for (const npu_descriptor *next = chain; next != chain + count; ++next)
    transfer(next, next->num_levels - 1,
             (char *)job->buffers[next->dram_buffer] + next->dram_offset,
             sram + next->sram_address);
  return NPU_OK;
}

static npu_status launchMatrix(void *context,
                               const npu_matrix_command *command) {
  return NPU_ERROR_FAULT;
}

/// The models of these tests need only the two loops that a kernel runs itself.
static npu_status launchVector(void *context,
                               const npu_vector_command *command) {
  if (command->num_loops > 2)
    return NPU_ERROR_FAULT;
  npu_kernel_operand operands[NPU_MAX_VECTOR_OPERANDS];
  for (uint32_t i = 0; i < command->num_operands; ++i) {
    const npu_vector_operand *operand = &command->operands[i];
    uintptr_t base = operand->role == NPU_ROLE_INDEX ? 0 : (uintptr_t)sram;
    operands[i].address = base + operand->address;
    operands[i].lane_stride = operand->strides[0];
    operands[i].row_stride = operand->strides[1];
  }
  job->kernels[command->kernel](operands, command->extents[1],
                                command->extents[0]);
  return NPU_OK;
}

static npu_status waitFor(void *context, const npu_header *header) {
  return NPU_OK;
}
static npu_status enterHost(void *context, const npu_host_command *command) {
  return NPU_OK;
}
static npu_status end(void *context) { return NPU_OK; }

// The test defines the offset of each tensor in these words, and their total.
static int64_t tensors[(ARGUMENT_BYTES + RESULT_BYTES) / 8];
static int64_t scratch[NPU_MODEL_MAIN_SCRATCH_BYTES / 8 + 1];
#define AT(offsetBytes) (void *)((char *)tensors + (offsetBytes))

int main(void) {
  static const npu_driver driver = {.begin = begin,
                                    .submit = submit,
                                    .launch_matrix = launchMatrix,
                                    .launch_vector = launchVector,
                                    .wait = waitFor,
                                    .enter_host = enterHost,
                                    .end = end};
  return read(0, AT(0), ARGUMENT_BYTES) != ARGUMENT_BYTES ||
         npu_model_main(&driver, scratch, TENSORS) != NPU_OK ||
         write(1, AT(ARGUMENT_BYTES), RESULT_BYTES) != RESULT_BYTES;
}
