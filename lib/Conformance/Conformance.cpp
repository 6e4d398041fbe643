//===- Conformance.cpp - Tests a driver -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Conformance/Conformance.h"

#include "RandomCommand.h"
#include "Trial.h"

#include <algorithm>
#include <cstring>
#include <format>
#include <numeric>

using namespace npu;
using namespace npu::conformance;

using Problem = std::optional<std::string>;

static constexpr npu_queue kLoad = NPU_QUEUE_LOAD, kStore = NPU_QUEUE_STORE;
static constexpr uint32_t kArgument = Trial::kArgument,
                          kResult = Trial::kResult;

//===----------------------------------------------------------------------===//
// Transfers
//===----------------------------------------------------------------------===//

/// A third of the result comes from each buffer that can be read.
static Trial makeRoundTrip(const npu_target &target, unsigned seed = 0) {
  constexpr int64_t kPart = 333;
  Trial trial(target, 3 * kPart + 5, seed);
  trial.fillResult();
  trial.copy(kLoad, kArgument, 1, 7, 2 * kPart);
  trial.copy(kStore, NPU_BUFFER_SCRATCH, 3, 7 + kPart, kPart);
  trial.copy(kLoad, NPU_BUFFER_CONSTANTS, 2, 7 + kPart, kPart);
  trial.copy(kLoad, NPU_BUFFER_SCRATCH, 3, 7 + 2 * kPart, kPart);
  trial.copy(kStore, kResult, 4, 7, 3 * kPart);
  std::byte *next = &trial.expected[4];
  for (auto [buffer, offset] : {std::pair<uint32_t, int64_t>(kArgument, 1),
                                {NPU_BUFFER_CONSTANTS, 2},
                                {kArgument, 1 + kPart}})
    next = std::copy_n(&trial.buffers[buffer][offset], kPart, next);
  return trial;
}

static Problem testBuffers(const npu_driver &driver, const npu_target &target) {
  return makeRoundTrip(target).findProblem(driver);
}

/// Gathers with a strided load, and scatters with a strided store.
static Problem testLevels(const npu_driver &driver, const Target &target,
                          uint32_t numLevels, uint32_t elementBytes) {
  int64_t pitch = std::lcm(int64_t{32}, target.dma_align_bytes);
  if (pitch << (numLevels - 1) > target.getUsableSramBytes())
    return std::nullopt;
  Trial trial(target, 128 * pitch);
  trial.fillResult();
  auto describe = [&](npu_queue queue, uint32_t buffer, int64_t spacing) {
    npu_descriptor descriptor = trial.describe(queue, buffer, pitch, 0, 2);
    descriptor.element_bytes = elementBytes;
    descriptor.dram_strides[0] = descriptor.sram_strides[0] = elementBytes;
    descriptor.num_levels = numLevels;
    for (uint32_t level = 1; level < numLevels; ++level) {
      descriptor.extents[level] = 2;
      descriptor.sram_strides[level] = pitch << (level - 1);
      descriptor.dram_strides[level] = spacing * pitch << (numLevels - level);
    }
    trial.add(descriptor);
    trial.endChain();
    return descriptor;
  };
  npu_descriptor load = describe(kLoad, kArgument, 3),
                 store = describe(kStore, kResult, 5);
  for (uint32_t run = 0; run < 1U << (numLevels - 1); ++run) {
    int64_t from = pitch, to = pitch;
    for (uint32_t level = 1; level < numLevels; ++level) {
      from += (run >> (level - 1) & 1) * load.dram_strides[level];
      to += (run >> (level - 1) & 1) * store.dram_strides[level];
    }
    std::copy_n(&trial.buffers[kArgument][from], 2 * elementBytes,
                &trial.expected[to]);
  }
  return trial.findProblem(driver);
}

static Problem testStrides(const npu_driver &driver, const npu_target &target) {
  uint32_t maxLevels = target.dma_max_extent < 2  ? 1
                       : target.dma_max_rank == 3 ? int64_t{NPU_MAX_DMA_LEVELS}
                                                  : target.dma_max_rank;
  for (uint32_t numLevels = 1; numLevels <= maxLevels; ++numLevels)
    for (uint32_t bytes : {1, 2, 4, 8})
      if (Problem problem = testLevels(driver, {target, ""}, numLevels, bytes))
        return std::format("with {} levels of elements of {} bytes, {}",
                           numLevels, bytes, *problem);
  return std::nullopt;
}

/// Loads and stores alternate on the same SRAM, in more descriptors than there
/// are slots.
static Problem testChains(const npu_driver &driver, const npu_target &target) {
  constexpr int64_t kPart = 40;
  int64_t count = std::min<int64_t>(2 * target.descriptor_slots + 3, 4096);
  Trial trial(target, count * kPart);
  for (int64_t i = 0; i < count; ++i) {
    trial.add(trial.describe(kLoad, kArgument, i * kPart, 0, kPart));
    trial.add(trial.describe(kStore, kResult, i * kPart, 0, kPart));
  }
  trial.endChain();
  trial.expected = trial.buffers[kArgument];
  return trial.findProblem(driver);
}

//===----------------------------------------------------------------------===//
// Compute
//===----------------------------------------------------------------------===//

static Problem testMatrix(const npu_driver &driver, const Target &target,
                          const Types &operandTypes, const Types &resultTypes) {
  for (unsigned seed = 0, numRun = 0; numRun < 200; ++seed) {
    auto [command, sram] =
        makeRandomCommand(seed, operandTypes, resultTypes, Severity::Ordinary);
    auto sizeBytes = int64_t(sram.size());
    if (sizeBytes > target.getUsableSramBytes())
      continue;
    ++numRun;
    Trial trial(target, sizeBytes);
    trial.buffers[kArgument] = sram;
    trial.copy(kLoad, kArgument, 0, 0, sizeBytes);
    command.header = trial.after({kLoad});
    trial.launch(NPU_QUEUE_MATRIX, command);
    trial.copy(kStore, kResult, 0, 0, sizeBytes);
    trial.expected = execute(command, sram);
    if (Problem problem = trial.findProblem(driver))
      return std::format("for command {}, {}", seed, *problem);
  }
  return std::nullopt;
}

static Problem testIntegers(const npu_driver &driver,
                            const npu_target &target) {
  return testMatrix(
      driver, {target, ""},
      {NPU_TYPE_I8, NPU_TYPE_I8, NPU_TYPE_U8, NPU_TYPE_I16, NPU_TYPE_U16,
       NPU_TYPE_I32},
      {NPU_TYPE_I8, NPU_TYPE_I16, NPU_TYPE_I32, NPU_TYPE_I32, NPU_TYPE_I64});
}

static Problem testFloats(const npu_driver &driver, const npu_target &target) {
  Types types = {NPU_TYPE_F16, NPU_TYPE_BF16, NPU_TYPE_F32};
  return testMatrix(driver, {target, ""}, types, types);
}

/// accumulator += table[input] + index, on bytes.
static const npu_assertion *accumulate(const npu_kernel_operand *operands,
                                       int64_t rows, int64_t lanes) {
  for (int64_t point = 0; point < rows * lanes; ++point) {
    auto getAddress = [&](int index) {
      return operands[index].address +
             point / lanes * operands[index].row_stride +
             point % lanes * operands[index].lane_stride;
    };
    auto locate = [&](int index) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      return reinterpret_cast<uint8_t *>(getAddress(index));
    };
    *locate(3) += locate(1)[*locate(0)] + getAddress(2);
  }
  return nullptr;
}

/// More commands than the queue holds add to one tile, in three loops.
static Problem testVector(const npu_driver &driver, const npu_target &target) {
  constexpr int32_t kTable = 256, kSums = 512, kSizeBytes = 600;
  Trial trial(target, kSizeBytes);
  trial.kernels = {nullptr, accumulate};
  trial.copy(kLoad, kArgument, 0, 0, kSizeBytes);
  Bytes &sram = trial.expected = trial.buffers[kArgument];
  for (int64_t step = 0; step < std::min<int64_t>(target.queue_depth + 3, 4096);
       ++step) {
    trial.launch(
        NPU_QUEUE_VECTOR,
        npu_vector_command{
            .header = trial.after({kLoad}),
            .kernel = 1,
            .ops = 3,
            .num_loops = 3,
            .num_operands = 4,
            .extents = {5, 4, 3},
            .operands = {{NPU_ROLE_INPUT, 1, 0, 0, {3, 16, 70}},
                         {NPU_ROLE_TABLE, 1, 256, kTable, {}},
                         {NPU_ROLE_INDEX, 8, 0, step, {0, 0, 1}},
                         {NPU_ROLE_ACCUMULATOR, 1, 0, kSums, {1, 0, 9}}}});
    for (int point = 0; point < 5 * 4 * 3; ++point) {
      int x = point % 5, y = point / 5 % 4, z = point / 20;
      std::byte &sum = sram[kSums + x + 9 * z];
      int entry = int(sram[kTable + int(sram[3 * x + 16 * y + 70 * z])]);
      sum = std::byte(int(sum) + entry + step + z);
    }
  }
  trial.copy(kStore, kResult, 0, 0, kSizeBytes);
  return trial.findProblem(driver);
}

//===----------------------------------------------------------------------===//
// Order and runs
//===----------------------------------------------------------------------===//

static constexpr int64_t kBlockBytes = 1000;

/// Nothing but the wait keeps the store behind the load.
static Problem testWait(const npu_driver &driver, const npu_target &target) {
  Trial trial(target, kBlockBytes, /*seed=*/1);
  trial.copy(kLoad, kArgument, 0, 0, kBlockBytes);
  trial.table.addWait(trial.after({kLoad}));
  npu_descriptor store = trial.describe(kStore, kResult, 0, 0, kBlockBytes);
  store.header = {};
  trial.add(store);
  trial.endChain();
  trial.expected = trial.buffers[kArgument];
  return trial.findProblem(driver);
}

/// The host reads what was stored, and a load reads what the host wrote.
static Problem testHost(const npu_driver &driver, const npu_target &target) {
  Trial trial(target, kBlockBytes, /*seed=*/2);
  trial.hostFunctions = {[](void *const *buffers, npu_host_state *) {
    auto *scratch = static_cast<std::byte *>(buffers[NPU_BUFFER_SCRATCH]);
    std::reverse(scratch, scratch + kBlockBytes);
  }};
  trial.copy(kLoad, kArgument, 0, 0, kBlockBytes);
  trial.copy(kStore, NPU_BUFFER_SCRATCH, 0, 0, kBlockBytes);
  trial.table.add(npu_host_command{.function = 0,
                                   .ops = 1,
                                   .points = kBlockBytes,
                                   .read_bytes = kBlockBytes,
                                   .write_bytes = kBlockBytes},
                  {{NPU_BUFFER_SCRATCH, /*is_output=*/0, 0, kBlockBytes},
                   {NPU_BUFFER_SCRATCH, /*is_output=*/1, 0, kBlockBytes}});
  trial.copy(kLoad, NPU_BUFFER_SCRATCH, 0, 0, kBlockBytes);
  trial.copy(kStore, kResult, 0, 0, kBlockBytes);
  const Bytes &argument = trial.buffers[kArgument];
  trial.expected.assign(argument.rbegin(), argument.rend());
  return trial.findProblem(driver);
}

/// A kernel reports a failed assertion, and the next run is not affected.
static Problem testAssertion(const npu_driver &driver,
                             const npu_target &target) {
  Trial trial(target, kBlockBytes);
  trial.kernels = {[](const npu_kernel_operand *, int64_t, int64_t) {
    static constexpr npu_assertion kAssertion{"it always fails", "", 0};
    return &kAssertion;
  }};
  trial.launch(
      NPU_QUEUE_VECTOR,
      npu_vector_command{.num_loops = 1,
                         .num_operands = 1,
                         .extents = {kBlockBytes},
                         .operands = {{NPU_ROLE_OUTPUT, 1, 0, 0, {1}}}});
  trial.copy(kStore, kResult, 0, 0, kBlockBytes);
  if (trial.execute(driver) != NPU_ERROR_ASSERTION)
    return "a kernel returned an assertion, but the run did not end with "
           "NPU_ERROR_ASSERTION";
  return testBuffers(driver, target);
}

/// The fingerprint is the same each time, and the buffers are not.
static Problem testRepeats(const npu_driver &driver, const npu_target &target) {
  std::vector<Trial> trials;
  for (unsigned seed : {3, 4, 5})
    if (Problem problem = trials.emplace_back(makeRoundTrip(target, seed))
                              .findProblem(driver))
      return problem;
  return std::nullopt;
}

static Problem testDryRun(const npu_driver &driver, const npu_target &target) {
  Trial trial = makeRoundTrip(target, /*seed=*/6);
  if (npu_status status = trial.execute(driver, /*isDry=*/true))
    return std::string("the run failed: ") + npu_status_message(status);
  return trial.findProblem(driver);
}

static Problem testOtherTarget(const npu_driver &driver,
                               const npu_target &target) {
  Trial trial = makeRoundTrip(target, /*seed=*/7);
  trial.target.sram_bytes *= 2;
  if (trial.execute(driver) != NPU_ERROR_TARGET)
    return "a program for a machine with more SRAM was not refused with "
           "NPU_ERROR_TARGET";
  trial.target = target;
  return trial.findProblem(driver);
}

int npu_test_driver(const npu_driver *driver, const npu_target *target,
                    npu_conformance_listener listener, void *context) {
  auto tell = [&](const char *name, const Problem &problem) {
    if (listener)
      listener(context, name, problem ? problem->c_str() : nullptr);
    return problem.has_value();
  };
  Target machine{*target, /*name=*/""};
  Problem invalid = machine.findProblem();
  if (!invalid && machine.getUsableSramBytes() < 4096)
    invalid = "the tests need 4096 bytes of SRAM";
  if (invalid)
    return tell("target", invalid);

  using Test = Problem (*)(const npu_driver &, const npu_target &);
  constexpr std::pair<const char *, Test> kTests[] = {
      {"buffers", testBuffers},
      {"strides", testStrides},
      {"chains", testChains},
      {"matrix integers", testIntegers},
      {"matrix floats", testFloats},
      {"vector", testVector},
      {"wait", testWait},
      {"host", testHost},
      {"assertion", testAssertion},
      {"repeated runs", testRepeats},
      {"dry run", testDryRun},
      {"other target", testOtherTarget}};
  int numFailed = 0;
  for (auto [name, test] : kTests)
    numFailed += tell(name, test(*driver, *target));
  return numFailed;
}
