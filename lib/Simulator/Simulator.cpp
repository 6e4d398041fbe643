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
#include <atomic>
#include <cstring>
#include <format>
#include <functional>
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

/// Returns the assertion that failed, if one did.
static const npu_assertion *executeVector(const npu_vector_command &command,
                                          npu_kernel kernel, std::byte *sram) {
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
    if (const npu_assertion *failed =
            kernel(operands.data(), rows, command.extents[0]))
      return failed;
    for (loop = 2; loop < command.num_loops; ++loop) {
      advance(loop, 1);
      if (++indices[loop] < command.extents[loop])
        break;
      advance(loop, -std::exchange(indices[loop], 0));
    }
  }
  return nullptr;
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
    hasFailedAssertion = false;
    checker.reset();
    recorder.reset();
    if (checkedFingerprint != job->fingerprint)
      checker.emplace(target, *job);
    if (checker || timeline->dependsOnData)
      recorder.emplace(target, *job);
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
    if (checker)
      if (Checker::Result result = checker->checkChain(chain))
        return fail(*result);
    if (recorder)
      recorder->addChain(chain);
    if (job->buffers)
      for (const npu_descriptor &descriptor : chain)
        issue(descriptor);
    return getStatus();
  }

  template <typename CommandT>
  npu_status launch(const CommandT *command) {
    if (checker)
      if (Checker::Result result = checker->check(*command))
        return fail(*result);
    if (recorder)
      recorder->add(*command);
    if (job->buffers)
      issue(*command);
    return getStatus();
  }

  npu_status wait(const npu_header *header) {
    if (checker)
      if (Checker::Result result = checker->checkWait(*header))
        return fail(*result);
    if (recorder)
      recorder->addWait(*header);
    if (shuffler)
      shuffler->wait(*header);
    return getStatus();
  }

  npu_status enterHost(const npu_host_command *command) {
    if (checker)
      if (Checker::Result result = checker->check(*command))
        return fail(*result);
    if (recorder)
      recorder->add(*command);
    if (shuffler)
      shuffler->drain();
    return getStatus();
  }

  npu_status leaveHost(const npu_host_state *state) {
    if (state->failed)
      noteFailure(*state->failed);
    if (recorder)
      recorder->addCountedOps(state->counted_ops);
    return getStatus();
  }

  npu_status end() {
    if (checker)
      if (Checker::Result result = checker->checkEnd())
        return fail(*result);
    if (shuffler)
      shuffler->drain();
    if (npu_status status = getStatus())
      return status;
    if (recorder)
      timeline = std::make_shared<Timeline>(std::move(*recorder).finish());
    checkedFingerprint = job->fingerprint;
    checker.reset();
    recorder.reset();
    return NPU_OK;
  }

  void setStopToken(const std::stop_token &token) {
    onStop.reset();
    stop = 0;
    onStop = std::make_unique<StopCallback>(
        token, [this] { std::atomic_ref(stop).store(1); });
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
      .end = call<&Impl::end>,
      .leave_host = call<&Impl::leaveHost>,
      .stop = &stop};
  Fault fault;
  std::shared_ptr<const Timeline> timeline = std::make_shared<Timeline>();
  std::optional<uint64_t> shuffleSeed;

private:
  /// Returns `NPU_OK` as long as the run is to go on.
  npu_status getStatus() {
    if (std::atomic_ref(stop).load(std::memory_order_relaxed))
      return NPU_ERROR_INTERRUPTED;
    return hasFailedAssertion ? NPU_ERROR_ASSERTION : NPU_OK;
  }

  void noteFailure(const npu_assertion &assertion) {
    hasFailedAssertion = true;
    fault = {.message = std::format("assertion failed: {}", assertion.message),
             .source = assertion.source,
             .place = assertion.place};
  }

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
      shuffler->defer(getQueue(command), command.header, [this, command] {
        if (getStatus() == NPU_OK)
          execute(command);
      });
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
    if (const npu_assertion *failed =
            executeVector(command, job->kernels[command.kernel], sram))
      noteFailure(*failed);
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
  /// Present while a run is checked, and while it is timed.
  std::optional<Checker> checker;
  std::optional<Recorder> recorder;
  bool hasFailedAssertion = false;
  /// A plain integer, since the code of host ops reads it too.
  uint32_t stop = 0;
  using StopCallback = std::stop_callback<std::function<void()>>;
  std::unique_ptr<StopCallback> onStop;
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
void Simulator::setStopToken(const std::stop_token &token) {
  impl->setStopToken(token);
}
const Fault &Simulator::getFault() const { return impl->fault; }
const Timeline &Simulator::getTimeline() const { return *impl->timeline; }
std::shared_ptr<const Timeline> Simulator::shareTimeline() const {
  return impl->timeline;
}
