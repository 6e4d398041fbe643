//===- HostLoopsTest.cpp - Runs whose length data decides -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Compiler/Model.h"
#include "npu/Compiler/Session.h"

#include "llvm/Support/FormatVariadic.h"

#include <gmock/gmock.h>
#include <thread>

using namespace mlir;
using namespace npu;

namespace {

/// Each sets `%y` in a loop that is long if `%n` is large.
constexpr const char *kFor = R"(
  %y = scf.for %i = %c0 to %n step %c1 iter_args(%a = %n) -> index {
    %square = arith.muli %a, %a : index
    %next = arith.addi %square, %i : index
    scf.yield %next : index
  })";
constexpr const char *kWhile = R"(
  %end, %y = scf.while (%i = %c0, %a = %n) : (index, index) -> (index, index) {
    %goes_on = arith.cmpi slt, %i, %n : index
    scf.condition(%goes_on) %i, %a : index, index
  } do {
  ^bb0(%i: index, %a: index):
    %j = arith.addi %i, %c1 : index
    %square = arith.muli %a, %a : index
    %next = arith.addi %square, %j : index
    scf.yield %j, %next : index, index
  })";
constexpr const char *kParallel = R"(
  %y = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%n) -> index {
    %term = arith.divui %n, %i : index
    scf.reduce(%term : index) {
    ^bb0(%lhs: index, %rhs: index):
      %sum = arith.addi %lhs, %rhs : index
      scf.reduce.return %sum : index
    }
  })";
constexpr const char *kLinalg = R"(
  %is_long = arith.cmpi sgt, %n, %c1 : index
  %y = scf.if %is_long -> index {
    %row = tensor.splat %n : tensor<100000xindex>
    %start = tensor.splat %n : tensor<index>
    %all = linalg.generic {
        indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (j)>,
                         affine_map<(i, j) -> ()>],
        iterator_types = ["reduction", "reduction"]}
        ins(%row, %row : tensor<100000xindex>, tensor<100000xindex>)
        outs(%start : tensor<index>) {
    ^bb0(%a: index, %b: index, %sum: index):
      %i = linalg.index 0 : index
      %j = linalg.index 1 : index
      %square = arith.muli %sum, %sum : index
      %mixed = arith.xori %i, %j : index
      %next = arith.addi %square, %mixed : index
      linalg.yield %next : index
    } -> tensor<index>
    %last = tensor.extract %all[] : tensor<index>
    scf.yield %last : index
  } else {
    scf.yield %n : index
  })";

class HostLoopsTest : public testing::Test {
protected:
  void compile(StringRef loop) {
    std::string source = llvm::formatv(R"(
      func.func @main(%n: index) -> index {{
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        {0}
        return %y : index
      })",
                                       loop);
    PipelineOptions options;
    OwningOpRef<ModuleOp> module = session.parse(copySource(source, "model"));
    ASSERT_TRUE(module && succeeded(prepare(*module, options))) << messages;
    model = Model::compile(std::move(module), options);
    ASSERT_TRUE(model) << messages;
  }
  bool run(int64_t trips, const std::stop_token &stop = {}) {
    return succeeded(model->run({&trips}, {&result}, stop));
  }

  std::string messages;
  llvm::raw_string_ostream os{messages};
  Session session{"model", os};
  std::unique_ptr<Model> model;
  int64_t result = 0;
};

TEST_F(HostLoopsTest, EachRunPaysForItsOwnTrips) {
  ASSERT_NO_FATAL_FAILURE(compile(kFor));
  ASSERT_TRUE(succeeded(model->ensureTimed()));
  Report dry = model->getReport(0);
  for (int64_t trips : {1000, 10, 500}) {
    ASSERT_TRUE(run(trips));
    Report report = model->getReport(0);
    EXPECT_EQ(report.total.cycles, 2 * trips);
    EXPECT_FALSE(report.isLowerBound);
  }
  EXPECT_TRUE(dry.isLowerBound && dry.timeline->isLowerBound);
}

class StopTest : public HostLoopsTest,
                 public testing::WithParamInterface<const char *> {};

TEST_P(StopTest, EndsALongLoopAndLeavesTheModelUsable) {
  ASSERT_NO_FATAL_FAILURE(compile(GetParam()));
  ASSERT_TRUE(run(1));
  int64_t expected = result;

  std::stop_source source;
  std::jthread stopper([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    source.request_stop();
  });
  EXPECT_FALSE(run(int64_t{1} << 50, source.get_token()));
  EXPECT_THAT(messages, testing::HasSubstr("error: interrupted"));
  EXPECT_FALSE(run(1, source.get_token()));
  ASSERT_TRUE(run(1));
  EXPECT_EQ(result, expected);
}

INSTANTIATE_TEST_SUITE_P(Spellings, StopTest,
                         testing::Values(kFor, kWhile, kParallel, kLinalg));

} // namespace
