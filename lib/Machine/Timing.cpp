//===- Timing.cpp - How long a command takes ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Machine/Timing.h"

#include "npu/Machine/Access.h"
#include "npu/Machine/Arithmetic.h"

#include <algorithm>

using namespace npu;

//===----------------------------------------------------------------------===//
// DMA and host
//===----------------------------------------------------------------------===//

int64_t npu::getDmaCycles(int64_t runs, int64_t bursts,
                          const npu_target &target) {
  return target.dma_setup_cycles + runs * target.dma_run_cycles +
         ceilDiv(bursts * target.dram_burst_bytes, target.dram_bytes_per_cycle);
}

/// Counts the bursts of the runs that levels [first, level] start from `begin`.
static int64_t countBursts(const npu_descriptor &descriptor, int first,
                           int level, int64_t begin, int64_t runBytes,
                           int64_t burstBytes) {
  if (level < first)
    return ceilDiv(begin % burstBytes + runBytes, burstBytes);
  int64_t extent = descriptor.extents[level];
  int64_t stride = descriptor.dram_strides[level];
  // Positions within a burst repeat after at most `burstBytes` steps.
  int64_t period = stride % burstBytes ? burstBytes : 1;
  int64_t bursts = 0;
  for (int64_t i = 0; i < std::min(extent, period); ++i)
    bursts += ceilDiv(extent - i, period) *
              countBursts(descriptor, first, level - 1, begin + i * stride,
                          runBytes, burstBytes);
  return bursts;
}

int64_t npu::getCycles(const npu_descriptor &descriptor,
                       const npu_target &target) {
  int numLevels = descriptor.num_levels;
  int64_t runBytes = descriptor.element_bytes;
  int first = 0;
  for (; first < numLevels; ++first) {
    if (descriptor.extents[first] != 1 &&
        (descriptor.dram_strides[first] != runBytes ||
         descriptor.sram_strides[first] != runBytes))
      break;
    runBytes *= descriptor.extents[first];
  }
  int64_t runs = 1;
  for (int i = first; i < numLevels; ++i)
    runs *= descriptor.extents[i];
  int64_t bursts =
      countBursts(descriptor, first, numLevels - 1, descriptor.dram_offset,
                  runBytes, target.dram_burst_bytes);
  return getDmaCycles(runs, bursts, target);
}

int64_t npu::getCycles(const npu_host_command &command,
                       const npu_target &target) {
  return std::max(command.points * std::max<int64_t>(command.ops, 1),
                  ceilDiv(command.read_bytes + command.write_bytes,
                          target.dram_bytes_per_cycle));
}

//===----------------------------------------------------------------------===//
// Matrix engine
//===----------------------------------------------------------------------===//

static int64_t getComputeCycles(LaneShape shape, int64_t steps,
                                const npu_target &target) {
  return target.compute_setup_cycles +
         shape.outer * ceilDiv(shape.inner, target.lanes) * steps;
}

/// Returns the axis that `loop` slides along, if any.
static const npu_axis *getAxis(const npu_matrix_command &command, int loop) {
  return loop >= NPU_LOOP_D && loop <= NPU_LOOP_W
             ? &command.axes[loop - NPU_LOOP_D]
             : nullptr;
}

/// Returns how far the input moves for one step of the output along `loop`.
static int64_t getInputStep(const npu_matrix_command &command, int loop) {
  const npu_axis *axis = getAxis(command, loop);
  return int64_t{command.input.strides[loop]} * (axis ? axis->stride : 1);
}

/// Returns true if no row along `loop` is padding or wraps.
static bool isPlain(const npu_matrix_command &command, int loop) {
  const npu_axis *axis = getAxis(command, loop);
  if (!axis)
    return true;
  return getTouchedRows(command, loop - NPU_LOOP_D).padding == 0 &&
         (!axis->ring_rows ||
          axis->ring_start + axis->input_extent <= axis->ring_rows);
}

/// Returns the loop along which the output has the given stride, or -1.
static int findOutputLoop(const npu_matrix_command &command,
                          int64_t strideBytes) {
  for (int loop = 0; loop < NPU_LOOP_T; ++loop)
    if (command.extents[loop] > 1 &&
        command.output.strides[loop] == strideBytes)
      return loop;
  return -1;
}

static int64_t getInner(const npu_matrix_command &command) {
  int64_t outputBytes = getSizeBytes(npu_type(command.output.type));
  int first = findOutputLoop(command, outputBytes);
  if (first < 0)
    return 1;
  // One channel out of an input whose channels are innermost is still NHWC.
  if (first < NPU_LOOP_G && command.input.strides[first] !=
                                getSizeBytes(npu_type(command.input.type)))
    return 1;

  int64_t inner = command.extents[first];
  for (int last = first, next;
       (next = findOutputLoop(command, inner * outputBytes)) >= 0;
       last = next) {
    auto isUniform = [&](const npu_matrix_operand &operand) {
      return operand.strides[next] == inner * operand.strides[first];
    };
    if (!isPlain(command, last) || !isPlain(command, next) ||
        !isUniform(command.filter) || !isUniform(command.init) ||
        getInputStep(command, next) != inner * getInputStep(command, first))
      break;
    inner *= command.extents[next];
  }
  return inner;
}

/// Returns true if each group of a sum of products is one channel, which reads
/// only its own input. The name of the operation has no say in this.
static bool isDepthwise(const npu_matrix_command &command) {
  // A command with one group may be a tile of a larger sum. Its strides still
  // show the loops of that sum, so the tile keeps the mode.
  bool isOneGroup = command.extents[NPU_LOOP_G] == 1;
  auto hasLoop = [&](int loop) {
    return command.extents[loop] > 1 ||
           (isOneGroup &&
            (command.filter.strides[loop] || command.output.strides[loop]));
  };
  if (!hasLoop(NPU_LOOP_G))
    return false;
  if (!hasLoop(NPU_LOOP_C))
    return true;

  // If a kernel slides, C counts channels. Otherwise the sum is a batch of
  // matrix products, and is depthwise if either factor is just a vector for
  // each group: in x[c, p, k] * w[c, k], k counts the positions of a patch.
  bool hasRows = hasLoop(NPU_LOOP_N);
  for (int axis = 0; axis < NPU_NUM_AXES; ++axis) {
    if (hasLoop(NPU_LOOP_D + axis) && hasLoop(NPU_LOOP_T + axis))
      return false;
    hasRows |= hasLoop(NPU_LOOP_D + axis);
  }
  return !hasRows || !hasLoop(NPU_LOOP_F);
}

MatrixWork npu::getWork(const npu_matrix_command &command) {
  int64_t outputs = 1, reduction = 1;
  for (int loop = 0; loop < NPU_NUM_LOOPS; ++loop)
    (loop < NPU_LOOP_T ? outputs : reduction) *= command.extents[loop];
  int64_t inner = getInner(command);
  int64_t elementBytes = std::max(getSizeBytes(npu_type(command.input.type)),
                                  getSizeBytes(npu_type(command.filter.type)));
  // A command that sees only padding has no input for its width to come from.
  bool readsInput = true;
  for (int axis = 0; axis < NPU_NUM_AXES; ++axis)
    readsInput &= getTouchedRows(command, axis).count > 0;
  const npu_matrix_operand &other =
      command.filter.type != NPU_TYPE_NONE ? command.filter : command.init;
  if (!readsInput && other.type != NPU_TYPE_NONE)
    elementBytes = getSizeBytes(npu_type(other.type));
  return {{outputs / inner, inner},
          reduction,
          elementBytes,
          command.filter.type != NPU_TYPE_NONE && !isDepthwise(command)};
}

static int64_t getDepthBytes(const MatrixWork &work, const npu_target &target) {
  return work.isDot ? target.dot_bytes : target.window_bytes;
}

int64_t npu::getCycles(const npu_matrix_command &command,
                       const npu_target &target) {
  MatrixWork work = getWork(command);
  int64_t steps =
      ceilDiv(work.reduction * work.elementBytes, getDepthBytes(work, target));
  return getComputeCycles(work.shape, steps, target);
}

double npu::getPeakMacsPerCycle(const MatrixWork &work,
                                const npu_target &target) {
  return double(target.lanes * getDepthBytes(work, target)) / work.elementBytes;
}

//===----------------------------------------------------------------------===//
// Vector engine
//===----------------------------------------------------------------------===//

void npu::simplifyLoops(npu_vector_command &command) {
  npu_vector_operand *begin = command.operands;
  npu_vector_operand *end = begin + command.num_operands;
  uint32_t kept = 0;
  for (uint32_t loop = 0; loop < command.num_loops; ++loop) {
    if (command.extents[loop] == 1)
      continue;
    if (kept && std::all_of(begin, end, [&](const npu_vector_operand &operand) {
          return operand.strides[loop] ==
                 int64_t{command.extents[kept - 1]} * operand.strides[kept - 1];
        })) {
      command.extents[kept - 1] *= command.extents[loop];
      continue;
    }
    command.extents[kept] = command.extents[loop];
    for (npu_vector_operand *operand = begin; operand != end; ++operand)
      operand->strides[kept] = operand->strides[loop];
    ++kept;
  }
  std::fill(command.extents + kept, std::end(command.extents), 1);
  for (npu_vector_operand *operand = begin; operand != end; ++operand)
    std::fill(operand->strides + kept, std::end(operand->strides), 0);
  command.num_loops = std::max(kept, 1u);
}

VectorWork npu::getWork(const npu_vector_command &command) {
  VectorWork work{{1, command.extents[0]}, command.ops, false};
  for (uint32_t loop = 1; loop < command.num_loops; ++loop)
    work.shape.outer *= command.extents[loop];
  bool hasContiguousOperand = false, lanesShareAccumulator = false;
  for (uint32_t i = 0; i < command.num_operands; ++i) {
    const npu_vector_operand &operand = command.operands[i];
    lanesShareAccumulator |=
        operand.role == NPU_ROLE_ACCUMULATOR && !operand.strides[0];
    if (operand.role == NPU_ROLE_INDEX || !operand.strides[0])
      continue;
    (operand.strides[0] == operand.element_bytes ? hasContiguousOperand
                                                 : work.gathers) = true;
  }
  // One lane works if each point needs the one before it. So it does if no
  // operand is contiguous, since a dimension of extent 1 then lies innermost.
  if ((command.is_serial && lanesShareAccumulator) ||
      (work.gathers && !hasContiguousOperand))
    return {{work.shape.outer * work.shape.inner, 1}, command.ops, false};
  return work;
}

int64_t npu::getCycles(const npu_vector_command &command,
                       const npu_target &target) {
  VectorWork work = getWork(command);
  int64_t steps = ceilDiv(std::max<int64_t>(work.ops, 1), target.vector_ops);
  return getComputeCycles(
      work.shape, steps * (work.gathers ? target.gather_factor : 1), target);
}
