//===- ConformanceTest.cpp - Tests of the test of drivers -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Conformance/Conformance.h"

#include "npu/Simulator/Simulator.h"

#include <gmock/gmock.h>

using namespace npu;
using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;

namespace {

std::vector<std::string> findFailures(const npu_driver &driver,
                                      const npu_target &target) {
  std::vector<std::string> failures;
  int count = npu_test_driver(
      &driver, &target,
      [](void *context, const char *test, const char *problem) {
        if (problem)
          static_cast<std::vector<std::string> *>(context)->push_back(test);
      },
      &failures);
  EXPECT_EQ(size_t(count), failures.size());
  return failures;
}

TEST(ConformanceTest, TheSimulatorPassesOnEveryTarget) {
  std::vector<Target> targets;
  targets.reserve(Target::kBuiltinNames.size() + 1);
  for (std::string_view name : Target::kBuiltinNames)
    targets.push_back(*Target::getBuiltin(name));
  Target &tiny = targets.emplace_back(Target::getDefault());
  tiny.descriptor_slots = tiny.queue_depth = tiny.dma_max_rank = 1;
  tiny.sram_bytes = 4096 + tiny.getReservedSramBytes();
  for (const Target &target : targets)
    EXPECT_THAT(findFailures(*Simulator(target).getDriver(), target), IsEmpty())
        << target.name;
}

/// A copy of the simulator's driver, of which each test breaks one function.
class BrokenDriverTest : public testing::Test {
protected:
  BrokenDriverTest() { sound = driver; }

  std::vector<std::string> run() { return findFailures(driver, target); }

  static inline npu_driver sound;
  Target target = Target::getDefault();
  Simulator simulator{target};
  npu_driver driver = *simulator.getDriver();
};

TEST_F(BrokenDriverTest, IgnoresTheRepeatLevel) {
  driver.submit = [](void *context, const npu_descriptor *chain,
                     uint32_t count) {
    std::vector<npu_descriptor> copy(chain, chain + count);
    for (npu_descriptor &descriptor : copy)
      descriptor.num_levels = std::min(descriptor.num_levels, 3U);
    return sound.submit(context, copy.data(), count);
  };
  EXPECT_THAT(run(), ElementsAre("strides"));
}

TEST_F(BrokenDriverTest, PadsWithZero) {
  driver.launch_matrix = [](void *context, const npu_matrix_command *command) {
    npu_matrix_command copy = *command;
    copy.pad_bits = 0;
    return sound.launch_matrix(context, &copy);
  };
  EXPECT_THAT(run(), ElementsAre("matrix integers", "matrix floats"));
}

TEST_F(BrokenDriverTest, IgnoresWhereARingStarts) {
  driver.launch_matrix = [](void *context, const npu_matrix_command *command) {
    npu_matrix_command copy = *command;
    for (npu_axis &axis : copy.axes)
      axis.ring_start = 0;
    return sound.launch_matrix(context, &copy);
  };
  EXPECT_THAT(run(), Contains("matrix integers"));
}

TEST_F(BrokenDriverTest, RunsTwoLoopsOfAVectorCommand) {
  driver.launch_vector = [](void *context, const npu_vector_command *command) {
    npu_vector_command copy = *command;
    copy.num_loops = 2;
    return sound.launch_vector(context, &copy);
  };
  EXPECT_THAT(run(), ElementsAre("vector"));
}

TEST_F(BrokenDriverTest, DoesNotWait) {
  driver.wait = [](void *, const npu_header *) { return NPU_OK; };
  EXPECT_THAT(run(), ElementsAre("wait"));
}

TEST_F(BrokenDriverTest, TakesAnyTarget) {
  driver.begin = [](void *context, const npu_job *job) {
    static const Target kOwn = Target::getDefault();
    static npu_job copy;
    copy = *job;
    copy.target = &kOwn;
    return sound.begin(context, &copy);
  };
  EXPECT_THAT(run(), ElementsAre("other target"));
}

} // namespace
