//===- Simulator.cpp - The software NPU -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Simulator/Simulator.h"

#include "Kernels/Buffer.h"
#include "npu/Simulator/MatrixEngine.h"
#include "npu/Simulator/Shuffler.h"

#include <algorithm>
#include <cstring>
#include <utility>

using namespace npu;

static void executeTransfer(const npu_descriptor &descriptor, std::byte *dram,
                            std::byte *sram) {
  std::array<int64_t, NPU_MAX_DMA_LEVELS> extents = {1, 1, 1, 1};
  std::copy_n(descriptor.extents, descriptor.num_levels, extents.begin());
  const int64_t *fromStrides = descriptor.dram_strides,
                *toStrides = descriptor.sram_strides;
  std::byte *from = dram + descriptor.dram_offset,
            *to = sram + descriptor.sram_address;
  if (descriptor.queue == NPU_QUEUE_STORE) {
    std::swap(from, to);
    std::swap(fromStrides, toStrides);
  }
  size_t runBytes = extents[0] * descriptor.element_bytes;
  for (int64_t repeat = 0; repeat < extents[3]; ++repeat)
    for (int64_t z = 0; z < extents[2]; ++z)
      for (int64_t y = 0; y < extents[1]; ++y)
        std::memcpy(to + repeat * toStrides[3] + z * toStrides[2] +
                        y * toStrides[1],
                    from + repeat * fromStrides[3] + z * fromStrides[2] +
                        y * fromStrides[1],
                    runBytes);
}

static void executeVector(const npu_vector_command &command, npu_kernel kernel,
                          std::byte *sram) {
  std::array<npu_kernel_operand, NPU_MAX_VECTOR_OPERANDS> operands;
  for (uint32_t i = 0; i < command.num_operands; ++i) {
    const npu_vector_operand &operand = command.operands[i];
    int64_t base =
        operand.role == NPU_ROLE_INDEX ? 0 : reinterpret_cast<intptr_t>(sram);
    operands[i] = {base + operand.address, operand.strides[0],
                   operand.strides[1]};
  }
  auto advance = [&](uint32_t loop, int64_t steps) {
    for (uint32_t i = 0; i < command.num_operands; ++i)
      operands[i].address += steps * command.operands[i].strides[loop];
  };

  int64_t rows = command.num_loops > 1 ? command.extents[1] : 1;
  std::array<int32_t, NPU_MAX_VECTOR_LOOPS> indices{};
  for (uint32_t loop = 0; loop < command.num_loops;) {
    kernel(operands.data(), rows, command.extents[0]);
    for (loop = 2; loop < command.num_loops; ++loop) {
      advance(loop, 1);
      if (++indices[loop] < command.extents[loop])
        break;
      advance(loop, -std::exchange(indices[loop], 0));
    }
  }
}

static npu_queue getQueue(const npu_descriptor &descriptor) {
  return static_cast<npu_queue>(descriptor.queue);
}
static npu_queue getQueue(const npu_matrix_command &) {
  return NPU_QUEUE_MATRIX;
}
static npu_queue getQueue(const npu_vector_command &) {
  return NPU_QUEUE_VECTOR;
}

class Simulator::Impl {
public:
  explicit Impl(Target target) : target(std::move(target)) {}

  npu_status begin(const npu_job *newJob) {
    if (!isSameMachine(*newJob->target, target))
      return NPU_ERROR_TARGET;
    job = newJob;
    analysis.reset();
    if (checkedFingerprint != job->fingerprint)
      analysis = std::make_unique<Analysis>(target, *job);
    if (job->buffers)
      sram = memory.reserve(target.sram_bytes + NPU_KERNEL_OVERREAD_BYTES);
    shuffler.reset();
    if (job->buffers && shuffleSeed) {
      shuffler.emplace(*shuffleSeed);
      fillWithJunk();
    }
    return NPU_OK;
  }

  npu_status submit(const npu_descriptor *first, uint32_t count) {
    std::span chain(first, count);
    if (analysis) {
      if (Checker::Result result = analysis->checker.checkChain(chain))
        return fail(*result);
      analysis->recorder.addChain(chain);
    }
    if (job->buffers)
      for (const npu_descriptor &descriptor : chain)
        issue(descriptor);
    return NPU_OK;
  }

  template <typename CommandT>
  npu_status launch(const CommandT *command) {
    if (analysis) {
      if (Checker::Result result = analysis->checker.check(*command))
        return fail(*result);
      analysis->recorder.add(*command);
    }
    if (job->buffers)
      issue(*command);
    return NPU_OK;
  }

  npu_status wait(const npu_header *header) {
    if (analysis) {
      if (Checker::Result result = analysis->checker.checkWait(*header))
        return fail(*result);
      analysis->recorder.addWait(*header);
    }
    if (shuffler)
      shuffler->wait(*header);
    return NPU_OK;
  }

  npu_status enterHost(const npu_host_command *command) {
    if (analysis) {
      analysis->checker.drain();
      analysis->recorder.add(*command);
    }
    if (shuffler)
      shuffler->drain();
    return NPU_OK;
  }

  npu_status end() {
    if (shuffler)
      shuffler->drain();
    if (analysis) {
      timeline = std::move(analysis->recorder).finish();
      checkedFingerprint = job->fingerprint;
      analysis.reset();
    }
    return NPU_OK;
  }

  /// Adapts a member function to an entry of the driver.
  template <auto Method, typename... Args>
  static npu_status call(void *context, Args... args) {
    return (static_cast<Impl *>(context)->*Method)(args...);
  }

  const npu_driver driver = {
      .context = this,
      .begin = call<&Impl::begin>,
      .submit = call<&Impl::submit>,
      .launch_matrix = call<&Impl::launch<npu_matrix_command>>,
      .launch_vector = call<&Impl::launch<npu_vector_command>>,
      .wait = call<&Impl::wait>,
      .enter_host = call<&Impl::enterHost>,
      .end = call<&Impl::end>};
  Fault fault;
  Timeline timeline;
  std::optional<uint64_t> shuffleSeed;

private:
  struct Analysis {
    Analysis(const Target &target, const npu_job &job)
        : checker(target, job), recorder(target, job) {}

    Checker checker;
    Recorder recorder;
  };

  /// Otherwise, a read that came too early could find the right value, left by
  /// the last run. All ones are a NaN in every float type.
  void fillWithJunk() {
    std::fill_n(sram, target.sram_bytes, std::byte{0xFF});
    matrixEngine.noteWrite(0, target.sram_bytes);
    std::fill_n(static_cast<std::byte *>(job->buffers[NPU_BUFFER_SCRATCH]),
                job->buffer_bytes[NPU_BUFFER_SCRATCH], std::byte{0xFF});
  }

  template <typename CommandT>
  void issue(const CommandT &command) {
    if (shuffler)
      shuffler->defer(getQueue(command), command.header,
                      [this, command] { execute(command); });
    else
      execute(command);
  }

  void execute(const npu_descriptor &descriptor) {
    executeTransfer(
        descriptor,
        static_cast<std::byte *>(job->buffers[descriptor.dram_buffer]), sram);
    if (descriptor.queue == NPU_QUEUE_LOAD)
      noteWrite(descriptor.sram_address, descriptor.element_bytes,
                descriptor.extents, descriptor.sram_strides,
                descriptor.num_levels);
  }
  void execute(const npu_matrix_command &command) {
    matrixEngine.execute(command, sram);
  }
  void execute(const npu_vector_command &command) {
    executeVector(command, job->kernels[command.kernel], sram);
    for (uint32_t i = 0; i < command.num_operands; ++i) {
      const npu_vector_operand &operand = command.operands[i];
      if (operand.role == NPU_ROLE_OUTPUT ||
          operand.role == NPU_ROLE_ACCUMULATOR)
        noteWrite(operand.address, operand.element_bytes, command.extents,
                  operand.strides, command.num_loops);
    }
  }

  /// The checker has refused negative strides.
  template <typename Extent, typename Stride>
  void noteWrite(int64_t address, int64_t elementBytes, const Extent *extents,
                 const Stride *strides, uint32_t rank) {
    int64_t end = address + elementBytes;
    for (uint32_t i = 0; i < rank; ++i)
      end += (int64_t{extents[i]} - 1) * strides[i];
    matrixEngine.noteWrite(address, end);
  }

  npu_status fail(const Fault &found) {
    fault = found;
    return NPU_ERROR_FAULT;
  }

  Target target;
  const npu_job *job = nullptr;
  /// Present while a run is checked and timed.
  std::unique_ptr<Analysis> analysis;
  /// Present while a run is shuffled.
  std::optional<Shuffler> shuffler;
  std::optional<uint64_t> checkedFingerprint;
  kernels::Buffer memory;
  std::byte *sram = nullptr;
  MatrixEngine matrixEngine;
};

Simulator::Simulator(const Target &target)
    : impl(std::make_unique<Impl>(target)) {}
Simulator::~Simulator() = default;

const npu_driver *Simulator::getDriver() const { return &impl->driver; }
void Simulator::setShuffleSeed(std::optional<uint64_t> seed) {
  impl->shuffleSeed = seed;
}
const Fault &Simulator::getFault() const { return impl->fault; }
const Timeline &Simulator::getTimeline() const { return impl->timeline; }
