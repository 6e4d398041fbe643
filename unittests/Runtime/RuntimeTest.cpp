//===- RuntimeTest.cpp - The runtime on a mock driver ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Runtime/Runtime.h"
#include "npu/Program/TableBuilder.h"

#include <gmock/gmock.h>

#include <cstring>
#include <set>
#include <string>

using namespace npu;
using testing::ElementsAre;
using testing::ElementsAreArray;

namespace {

/// Logs each call with the source of its command, and fails the one it is told
/// to.
struct MockDriver {
  static npu_status log(void *context, const std::string &call) {
    auto &self = *static_cast<MockDriver *>(context);
    self.calls.push_back(call);
    return self.calls.size() == self.failingCall ? NPU_ERROR_FAULT : NPU_OK;
  }
  static std::string show(const npu_header &header) {
    return " " + std::to_string(header.source);
  }

  std::vector<std::string> calls;
  /// Counts from 1.
  size_t failingCall = 0;
  npu_job job{};
  npu_vector_command vector{};
  npu_driver driver = {
      this,
      [](void *context, const npu_job *job) {
        static_cast<MockDriver *>(context)->job = *job;
        return log(context, "begin");
      },
      [](void *context, const npu_descriptor *chain, uint32_t count) {
        std::string call = "submit";
        for (uint32_t i = 0; i < count; ++i)
          call += show(chain[i].header);
        return log(context, call);
      },
      [](void *context, const npu_matrix_command *command) {
        return log(context, "matrix" + show(command->header));
      },
      [](void *context, const npu_vector_command *command) {
        static_cast<MockDriver *>(context)->vector = *command;
        return log(context, "vector" + show(command->header));
      },
      [](void *context, const npu_header *header) {
        return log(context, "wait" + show(*header));
      },
      [](void *context, const npu_host_command *command) {
        return log(context, "enter" + show(command->header));
      },
      [](void *context) { return log(context, "end"); }};
};

template <typename CommandT>
CommandT makeCommand(uint32_t source) {
  CommandT command{};
  command.header.source = source;
  return command;
}

class RuntimeTest : public testing::Test {
protected:
  RuntimeTest() {
    vector.num_operands = 1;
    vector.operands[0] = {NPU_ROLE_OUTPUT, 4, 0, 128, {4, 64}};
    auto host = makeCommand<npu_host_command>(6);
    host.function = 1;
    target.lanes = 7;

    builder.addChain(
        {makeCommand<npu_descriptor>(1), makeCommand<npu_descriptor>(2)});
    builder.add(makeCommand<npu_matrix_command>(3));
    builder.add(vector);
    builder.addWait({{}, 5, 0});
    builder.add(host);
    words = builder.finish(target, {10, 20, 30}, /*numArguments=*/1);
  }

  npu_table *getTable() { return reinterpret_cast<npu_table *>(words.data()); }

  npu_status run(bool isDry = false) {
    npu_host_function functions[] = {
        nullptr, [](void *const *given, npu_host_state *) {
          MockDriver::log(given[0], "host function");
        }};
    return npu_run(&mock.driver, getTable(), isDry ? nullptr : buffers, nullptr,
                   functions);
  }

  MockDriver mock;
  void *buffers[3] = {&mock};
  npu_vector_command vector = makeCommand<npu_vector_command>(4);
  npu_target target{};
  TableBuilder builder;
  std::vector<uint64_t> words;
};

TEST_F(RuntimeTest, CallsTheDriverInProgramOrder) {
  EXPECT_EQ(run(), NPU_OK);
  EXPECT_THAT(mock.calls,
              ElementsAre("begin", "submit 1 2", "matrix 3", "vector 4",
                          "wait 5", "enter 6", "host function", "end"));
}

TEST_F(RuntimeTest, DescribesTheJob) {
  ASSERT_EQ(run(), NPU_OK);
  EXPECT_EQ(mock.job.target->lanes, 7);
  EXPECT_EQ(mock.job.num_arguments, 1u);
  EXPECT_EQ(mock.job.buffers, buffers);
  EXPECT_THAT(std::vector(mock.job.buffer_bytes,
                          mock.job.buffer_bytes + mock.job.num_buffers),
              ElementsAre(10, 20, 30));
}

TEST_F(RuntimeTest, RestoresTheOperandsThatTheTableLeavesOut) {
  ASSERT_EQ(run(), NPU_OK);
  EXPECT_EQ(std::memcmp(&mock.vector, &vector, sizeof(vector)), 0);
}

TEST_F(RuntimeTest, ADryRunCallsNoHostFunction) {
  EXPECT_EQ(run(/*isDry=*/true), NPU_OK);
  EXPECT_THAT(mock.calls, ElementsAre("begin", "submit 1 2", "matrix 3",
                                      "vector 4", "wait 5", "enter 6", "end"));
}

TEST_F(RuntimeTest, MakesNoCallAfterOneThatFails) {
  ASSERT_EQ(run(), NPU_OK);
  std::vector<std::string> all = mock.calls;
  for (size_t failing = 1; failing <= all.size(); ++failing) {
    if (all[failing - 1] == "host function")
      continue;
    mock.calls.clear();
    mock.failingCall = failing;
    EXPECT_EQ(run(), NPU_ERROR_FAULT);
    EXPECT_THAT(mock.calls, ElementsAreArray(all.data(), failing));
  }
}

TEST_F(RuntimeTest, RefusesATableOfAnotherVersion) {
  ++getTable()->abi_version;
  EXPECT_EQ(run(), NPU_ERROR_VERSION);
  EXPECT_TRUE(mock.calls.empty());
}

TEST_F(RuntimeTest, TheFingerprintFollowsTheContents) {
  auto getFingerprint = [&](int64_t lastBufferBytes) {
    words = builder.finish(target, {10, 20, lastBufferBytes}, 1);
    return getTable()->fingerprint;
  };
  uint64_t original = getTable()->fingerprint;
  EXPECT_EQ(getFingerprint(30), original);
  EXPECT_NE(getFingerprint(31), original);
  builder.addWait({});
  EXPECT_NE(getFingerprint(30), original);
}

TEST_F(RuntimeTest, EachStatusHasItsOwnMessage) {
  std::set<std::string> messages;
  for (npu_status status :
       {NPU_OK, NPU_ERROR_VERSION, NPU_ERROR_TARGET, NPU_ERROR_FAULT,
        NPU_ERROR_ASSERTION, NPU_ERROR_INTERRUPTED})
    messages.insert(npu_status_message(status));
  EXPECT_EQ(messages.size(), 6u);
}

} // namespace
