//===- ShufflerTest.cpp - The orders that a shuffler picks ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Simulator/Shuffler.h"
#include "TestCommands.h"

#include <gmock/gmock.h>
#include <set>

using namespace npu;
using namespace npu::test;
using testing::ElementsAre;

namespace {

/// Notes the order in which commands, each named by a letter, are executed.
struct Observer {
  explicit Observer(uint64_t seed) : shuffler(seed) {}

  void defer(char name, npu_queue queue, const npu_header &header = {}) {
    shuffler.defer(queue, header, [this, name] { order += name; });
  }

  Shuffler shuffler;
  std::string order;
};

/// Returns each order that `program` takes with some seed.
std::set<std::string> getOrders(void (*program)(Observer &)) {
  std::set<std::string> orders;
  for (uint64_t seed = 0; seed < 1000; ++seed) {
    Observer first(seed), second(seed);
    for (Observer *observer : {&first, &second}) {
      program(*observer);
      observer->shuffler.drain();
    }
    EXPECT_EQ(first.order, second.order) << "with seed " << seed;
    orders.insert(first.order);
  }
  return orders;
}

TEST(ShufflerTest, TakesEveryOrderThatQueuesAndDependenciesAllowAndNoOther) {
  auto program = [](Observer &observer) {
    observer.defer('a', NPU_QUEUE_LOAD);
    observer.defer('b', NPU_QUEUE_LOAD);
    observer.defer('m', NPU_QUEUE_MATRIX, after(NPU_QUEUE_LOAD, 1));
    observer.defer('s', NPU_QUEUE_STORE, after(NPU_QUEUE_MATRIX, 1));
  };
  EXPECT_THAT(getOrders(program), ElementsAre("abms", "ambs", "amsb"));
}

TEST(ShufflerTest, AWaitOrdersOnlyWhatItNames) {
  auto program = [](Observer &observer) {
    observer.defer('a', NPU_QUEUE_LOAD);
    observer.defer('s', NPU_QUEUE_STORE);
    observer.shuffler.wait(after(NPU_QUEUE_LOAD, 1));
    observer.defer('v', NPU_QUEUE_VECTOR);
  };
  EXPECT_THAT(getOrders(program), ElementsAre("asv", "avs", "sav"));
}

TEST(ShufflerTest, AQueueMayRunFarAhead) {
  auto program = [](Observer &observer) {
    for (int i = 0; i < 50; ++i) {
      observer.defer('a', NPU_QUEUE_LOAD);
      observer.defer('v', NPU_QUEUE_VECTOR);
    }
  };
  EXPECT_THAT(getOrders(program),
              testing::Contains(std::string(50, 'v') + std::string(50, 'a')));
}

} // namespace
