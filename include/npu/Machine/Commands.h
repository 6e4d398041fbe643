//===- Commands.h - What the machine executes -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_MACHINE_COMMANDS_H
#define NPU_MACHINE_COMMANDS_H

// A C header: drivers for silicon include it. Every struct is free of pointers
// and implicit padding, so a table of them is the same bytes on every 64-bit or
// 32-bit little-endian host.

// NOLINTBEGIN(modernize-*, readability-identifier-naming)

#include <stdint.h>

/// The parameters of a machine. Each field is the key of that name in a target
/// file; docs/machine.md gives their meanings. Flags are 0 or 1.
typedef struct npu_target {
  int64_t clock_mhz;
  int64_t sram_bytes;
  int64_t lanes;
  int64_t dot_bytes;
  int64_t window_bytes;
  int64_t vector_ops;
  int64_t gather_factor;
  int64_t compute_setup_cycles;
  int64_t queue_depth;
  int64_t launch_cycles;
  int64_t submit_cycles;
  int64_t dram_bytes_per_cycle;
  int64_t dram_burst_bytes;
  int64_t dma_setup_cycles;
  int64_t dma_run_cycles;
  int64_t descriptor_bytes;
  int64_t descriptor_slots;
  int64_t dma_max_rank;
  int64_t dma_max_extent;
  int64_t dma_align_bytes;
  int64_t dma_pow2_extents;
  int64_t dma_even_strides;
} npu_target;

enum npu_queue {
  NPU_QUEUE_LOAD,
  NPU_QUEUE_STORE,
  NPU_QUEUE_MATRIX,
  NPU_QUEUE_VECTOR,
  NPU_NUM_QUEUES
};

/// What every command starts with.
typedef struct npu_header {
  /// The command starts once queue `q` has finished `after[q]` commands,
  /// counted from the start of the run. Queues run in order, so one count a
  /// queue expresses any set of dependencies.
  uint32_t after[NPU_NUM_QUEUES];
  /// The compiler's numbers for the source location and the layer. They only
  /// label faults and statistics.
  uint32_t source;
  uint32_t layer;
} npu_header;

//===----------------------------------------------------------------------===//
// DMA
//===----------------------------------------------------------------------===//

enum { NPU_MAX_DMA_LEVELS = 4 };

/// One transfer between DRAM and SRAM. Its levels are x, y, z and repeat.
typedef struct npu_descriptor {
  npu_header header;
  uint32_t queue; ///< NPU_QUEUE_LOAD or NPU_QUEUE_STORE.
  uint32_t element_bytes;
  uint32_t num_levels;
  uint32_t dram_buffer; ///< An index into the buffers of the run.
  int64_t dram_offset;  ///< In bytes from the start of that buffer.
  int64_t sram_address;
  int64_t extents[NPU_MAX_DMA_LEVELS];
  /// In bytes. The stride of x is `element_bytes` on both sides.
  int64_t dram_strides[NPU_MAX_DMA_LEVELS];
  int64_t sram_strides[NPU_MAX_DMA_LEVELS];
} npu_descriptor;

//===----------------------------------------------------------------------===//
// Matrix engine
//===----------------------------------------------------------------------===//

enum npu_type {
  NPU_TYPE_NONE, ///< The operand is absent.
  NPU_TYPE_I8,
  NPU_TYPE_U8,
  NPU_TYPE_I16,
  NPU_TYPE_U16,
  NPU_TYPE_I32,
  NPU_TYPE_I64,
  NPU_TYPE_F16,
  NPU_TYPE_BF16,
  NPU_TYPE_F32
};

enum npu_matrix_operation {
  NPU_MATRIX_DOT,       ///< A convolution or a matrix product.
  NPU_MATRIX_DEPTHWISE, ///< The same sum with one channel a group.
  NPU_MATRIX_POOL_SUM,
  NPU_MATRIX_POOL_MAX,
  NPU_MATRIX_POOL_MIN
};

/// The loops of a matrix command. Those that it does not need have extent 1.
enum npu_loop {
  NPU_LOOP_N, ///< Batch.
  NPU_LOOP_D, ///< Output depth, height and width.
  NPU_LOOP_H,
  NPU_LOOP_W,
  NPU_LOOP_G, ///< Group: the channel of a depthwise convolution or a pool.
  NPU_LOOP_F, ///< Output channel within a group.
  NPU_LOOP_T, ///< Kernel depth, height and width. Reductions start here.
  NPU_LOOP_R,
  NPU_LOOP_S,
  NPU_LOOP_C, ///< Input channel within a group.
  NPU_NUM_LOOPS
};

enum { NPU_NUM_AXES = 3 };

/// How the kernel slides along depth, height or width. Output `o` and kernel
/// position `k` read row `i = o * stride + k * dilation - pad` of the input,
/// which is padding unless `0 <= i < input_extent`.
typedef struct npu_axis {
  int32_t input_extent;
  int32_t stride;
  int32_t dilation;
  int32_t pad;
  /// If `ring_rows` is not 0, row `i` is stored at `(ring_start + i) mod
  /// ring_rows`. At most one axis of a command wraps.
  int32_t ring_rows;
  int32_t ring_start;
} npu_axis;

/// A strided view of SRAM, with a stride in bytes for each loop, 0 where the
/// operand does not depend on it. The input's D, H and W strides are those of
/// its stored rows, and its T, R and S strides are 0.
typedef struct npu_matrix_operand {
  uint32_t type; ///< An `npu_type`.
  int32_t address;
  int32_t strides[NPU_NUM_LOOPS];
} npu_matrix_operand;

/// Computes, with `i(o, k)` as `npu_axis` defines it:
///
///   output[n,d,h,w,g,f] = init[n,d,h,w,g,f] + sum over t, r, s, c of
///       (input[n, i(d,t), i(h,r), i(w,s), g, c] - input_zero_point) *
///       (filter[g,f,t,r,s,c] - filter_zero_point)
///
/// A pool has no filter and no zero points, and combines with its own operator.
/// Without `init`, a command starts from the identity of its operator.
///
/// The operands are all integers or all floats. Integers are extended by their
/// own signedness and wrap around in 64 bits if the output has 64, else in 32;
/// only `init` and `output` may have 64. Floats are summed in f32, and a
/// maximum or minimum propagates NaN. The result is truncated, or rounded to
/// nearest even, to the output's type. `init` may be the output itself.
typedef struct npu_matrix_command {
  npu_header header;
  uint32_t operation; ///< An `npu_matrix_operation`.
  int32_t extents[NPU_NUM_LOOPS];
  npu_axis axes[NPU_NUM_AXES];
  npu_matrix_operand input;
  npu_matrix_operand filter;
  npu_matrix_operand init;
  npu_matrix_operand output;
  int32_t input_zero_point;
  int32_t filter_zero_point;
  /// The bits of the input element that padding stands for.
  uint32_t pad_bits;
} npu_matrix_command;

//===----------------------------------------------------------------------===//
// Vector engine
//===----------------------------------------------------------------------===//

enum {
  NPU_MAX_VECTOR_LOOPS = 8,
  NPU_MAX_VECTOR_OPERANDS = 16,
  NPU_MAX_VECTOR_RESULTS = 4
};

enum npu_vector_role {
  NPU_ROLE_INPUT,
  NPU_ROLE_OUTPUT,
  NPU_ROLE_ACCUMULATOR, ///< Read, and then written, at every point.
  NPU_ROLE_TABLE,       ///< `table_bytes` at `address`, indexed by the body.
  NPU_ROLE_INDEX        ///< No memory: the "address" of a point is the value.
};

typedef struct npu_vector_operand {
  uint16_t role; ///< An `npu_vector_role`.
  uint16_t element_bytes;
  int32_t table_bytes;
  int64_t address;
  int32_t strides[NPU_MAX_VECTOR_LOOPS]; ///< In bytes.
} npu_vector_operand;

/// Runs a kernel at every point of a loop nest. Loop 0 is the innermost, and
/// the lanes lie along it.
typedef struct npu_vector_command {
  npu_header header;
  uint32_t kernel; ///< An index into the kernels of the run.
  uint32_t ops;    ///< The weighted count of the operations of its body.
  uint32_t num_loops;
  uint32_t num_operands;
  /// 1 for a reduction whose body may not be reordered: the points of each
  /// accumulator must then run one after another, in the order of the loops.
  uint32_t is_serial;
  uint32_t reserved; ///< Zero.
  int32_t extents[NPU_MAX_VECTOR_LOOPS];
  npu_vector_operand operands[NPU_MAX_VECTOR_OPERANDS];
} npu_vector_command;

//===----------------------------------------------------------------------===//
// Control processor
//===----------------------------------------------------------------------===//

/// A stretch of DRAM that a host op reads whole, or writes whole.
typedef struct npu_host_operand {
  uint32_t buffer; ///< An index into the buffers of the run.
  uint32_t is_output;
  int64_t offset; ///< In bytes from the start of that buffer.
  int64_t bytes;
} npu_host_operand;

/// An op that the control processor runs itself, once every queue has drained.
/// In memory it is followed by its `npu_host_operand`s, the inputs first.
typedef struct npu_host_command {
  npu_header header;
  uint32_t function; ///< An index into the host functions of the program.
  uint32_t ops;
  int64_t points;
  int64_t read_bytes;
  int64_t write_bytes;
  uint32_t num_operands;
  /// 1 if data decides the trips of a loop. `points` times `ops` then leaves
  /// out that loop, whose ops are counted as it runs.
  uint32_t depends_on_data;
} npu_host_command;

// NOLINTEND(modernize-*, readability-identifier-naming)

#endif // NPU_MACHINE_COMMANDS_H
