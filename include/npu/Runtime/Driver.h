//===- Driver.h - What the runtime needs of a machine ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_RUNTIME_DRIVER_H
#define NPU_RUNTIME_DRIVER_H

// A driver is a table of functions: the simulator is one, and silicon supplies
// its own. The runtime calls `begin`, then one function for each step of the
// control processor in program order, and then `end`, all from one thread. It
// makes no further call in a run after one that fails. Pointers to commands
// are valid only during the call.
//
// Each of the four queues runs its commands in order, and a command starts once
// the counts in its header have been reached. A driver may be more serial than
// that. Programs are free of races, stay within the target's limits, and read
// no SRAM or scratch that they have not written in the same run, so a driver
// need check none of it. `npu_test_driver` tests a driver against this
// contract.

// NOLINTBEGIN(modernize-*, readability-identifier-naming)

#include "npu/Machine/Commands.h"

typedef enum npu_status {
  NPU_OK,
  /// The program was compiled for another version of the runtime.
  NPU_ERROR_VERSION,
  /// The program was compiled for another machine.
  NPU_ERROR_TARGET,
  /// A command broke a rule of the machine. The driver has the details.
  NPU_ERROR_FAULT,
  /// An assertion of the program failed. The driver has been told which.
  NPU_ERROR_ASSERTION,
  /// The run was asked to stop before it had ended.
  NPU_ERROR_INTERRUPTED
} npu_status;

/// An assertion of a program. It is a constant of the program's code.
typedef struct npu_assertion {
  const char *message;
  /// Its `file:line:column`, or else the name of its layer, or else empty.
  const char *place;
  /// The compiler's number for that place, as in the header of a command.
  uint32_t source;
} npu_assertion;

/// The indices of the DRAM buffers of a run. The results follow the arguments.
enum { NPU_BUFFER_CONSTANTS, NPU_BUFFER_SCRATCH, NPU_BUFFER_FIRST_ARGUMENT };

/// One operand of a vector kernel, over the rows and lanes of one call.
typedef struct npu_kernel_operand {
  int64_t address; ///< A host address, or for an index its first value.
  int64_t lane_stride;
  int64_t row_stride;
} npu_kernel_operand;

/// A kernel may read, but never writes, this far past the end of an operand.
enum { NPU_KERNEL_OVERREAD_BYTES = 128 };

/// The host's code for the body of a vector command. One call runs the two
/// innermost loops, on the command's operands in their order. It returns null,
/// or an assertion of the body that failed. The driver must then end the run
/// with `NPU_ERROR_ASSERTION`, from the current call or a later one.
typedef const npu_assertion *(*npu_kernel)(const npu_kernel_operand *operands,
                                           int64_t rows, int64_t lanes);

/// What the code of a host op is told, and what it leaves behind.
typedef struct npu_host_state {
  /// The ops that it ran in loops whose trips data decides.
  int64_t counted_ops;
  /// The first assertion that failed, or null.
  const npu_assertion *failed;
  /// The driver's `stop`, but never null.
  const volatile uint32_t *stop;
  /// What it last read there. Unless this is 0, its results are undefined.
  uint32_t stopped;
} npu_host_state;

/// What one run works on. It stays valid until `end` returns.
typedef struct npu_job {
  const npu_target *target;
  /// Equal for two runs of the same commands, so that a driver may reuse what
  /// it derived from them.
  uint64_t fingerprint;
  uint32_t num_buffers;
  uint32_t num_arguments;
  const int64_t *buffer_bytes;
  /// Null in a dry run, which is timed but computes no values. Constants and
  /// arguments are never written. Buffers may have any alignment.
  void *const *buffers;
  const npu_kernel *kernels;
} npu_job;

typedef struct npu_driver {
  /// The first argument of every function.
  void *context;

  /// Starts a run, with empty queues and nothing in SRAM, also after a run that
  /// failed. Returns `NPU_ERROR_TARGET` if the job is for another machine.
  npu_status (*begin)(void *context, const npu_job *job);
  /// Submits a chain, first blocking until it has room. The chain is no longer
  /// than the target has slots, and its descriptors may depend on each other.
  npu_status (*submit)(void *context, const npu_descriptor *chain,
                       uint32_t count);
  /// Launches a command, first blocking until its queue has room.
  npu_status (*launch_matrix)(void *context, const npu_matrix_command *command);
  npu_status (*launch_vector)(void *context, const npu_vector_command *command);
  /// Blocks until the commands that `header` names have ended.
  npu_status (*wait)(void *context, const npu_header *header);
  /// Blocks until every queue has drained and the host sees all that was
  /// stored. The runtime then runs the op; later loads must see its results.
  npu_status (*enter_host)(void *context, const npu_host_command *command);
  /// Blocks until every queue has drained and the host sees the results, and
  /// ends the run.
  npu_status (*end)(void *context);

  /// May be null. Is called once a host op has run, even if it failed, and so
  /// never in a dry run.
  npu_status (*leave_host)(void *context, const npu_host_state *state);
  /// May be null. Another thread, or an interrupt handler, sets this flag to
  /// make the loops of a host op end early, and the run then ends with
  /// `NPU_ERROR_INTERRUPTED`. The flag must stay set until the run has ended.
  const volatile uint32_t *stop;
} npu_driver;

// NOLINTEND(modernize-*, readability-identifier-naming)

#endif // NPU_RUNTIME_DRIVER_H
