//===- ThreadsTest.cpp - Tests of compiling on several threads ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// `./dev sanitize thread` runs these under ThreadSanitizer.

#include "npu/Compiler/Deployment.h"
#include "npu/Compiler/Model.h"
#include "npu/Compiler/Session.h"

#include <gtest/gtest.h>

#include <future>

using namespace mlir;
using namespace npu;

namespace {

constexpr llvm::StringLiteral kConvolution = R"(
  func.func @main(%x: tensor<1x40x40x16xf32>, %w: tensor<3x3x16x32xf32>,
                  %start: tensor<1x38x38x32xf32>) -> tensor<1x38x38x32xf32> {
    %sums = linalg.conv_2d_nhwc_hwcf
        ins(%x, %w : tensor<1x40x40x16xf32>, tensor<3x3x16x32xf32>)
        outs(%start : tensor<1x38x38x32xf32>) -> tensor<1x38x38x32xf32>
    %y = math.tanh %sums : tensor<1x38x38x32xf32>
    return %y : tensor<1x38x38x32xf32>
  })";

/// The second product runs on the host.
constexpr llvm::StringLiteral kProducts = R"(
  func.func @main(%a: tensor<90x90xi8>, %start: tensor<90x90xi32>)
      -> tensor<90x90xi64> {
    %b = linalg.matmul ins(%a, %a : tensor<90x90xi8>, tensor<90x90xi8>)
        outs(%start : tensor<90x90xi32>) -> tensor<90x90xi32>
    %c = arith.extsi %b : tensor<90x90xi32> to tensor<90x90xi64>
    %d = arith.muli %c, %c : tensor<90x90xi64>
    %y = linalg.matmul ins(%d, %d : tensor<90x90xi64>, tensor<90x90xi64>)
        outs(%c : tensor<90x90xi64>) -> tensor<90x90xi64>
    return %y : tensor<90x90xi64>
  })";

/// The bytes of the result, the cycles, and the object file.
using Outcome = std::tuple<std::vector<char>, int64_t, std::string>;

std::optional<Outcome> compileAndRun(StringRef source, const char *target) {
  Session session("model", llvm::nulls());
  PipelineOptions options;
  options.target = target;
  OwningOpRef<ModuleOp> module = session.parse(copySource(source, "model"));
  if (!module || failed(prepare(*module, options)))
    return std::nullopt;
  std::unique_ptr<Model> model = Model::compile(module->clone(), options);
  FailureOr<ScheduledProgram> program =
      ScheduledProgram::schedule(std::move(module), options);
  if (!model || failed(program))
    return std::nullopt;

  std::vector<Tensor> arguments;
  for (Type type : model->getSignature().getInputs())
    arguments.push_back(Tensor::getRandom(type, arguments.size()));
  FailureOr<std::vector<Tensor>> results = model->run(arguments);
  FailureOr<Deployment> deployment = deploy(std::move(*program), {});
  if (failed(results) || failed(deployment))
    return std::nullopt;
  return Outcome(results->front().getBytes().vec(),
                 model->getTimeline().count().endCycle,
                 deployment->object.str().str());
}

// The threads go first, so that they also meet in all that is set up only once.
TEST(ThreadsTest, TwoModelsOnTwoTargetsGiveWhatEachDoesAlone) {
  auto first =
      std::async(std::launch::async, compileAndRun, kConvolution, "micro");
  auto second =
      std::async(std::launch::async, compileAndRun, kProducts, "strict");
  std::optional<Outcome> convolution = first.get(), products = second.get();
  ASSERT_TRUE(convolution && products);
  EXPECT_TRUE(convolution == compileAndRun(kConvolution, "micro"));
  EXPECT_TRUE(products == compileAndRun(kProducts, "strict"));
}

TEST(ThreadsTest, RunsOfOneModelDoNotMeet) {
  Session session("model", llvm::nulls());
  PipelineOptions options;
  OwningOpRef<ModuleOp> module = session.parse(copySource(kProducts, "model"));
  ASSERT_TRUE(module && succeeded(prepare(*module, options)));
  std::unique_ptr<Model> model = Model::compile(std::move(module), options);
  ASSERT_TRUE(model && succeeded(model->ensureTimed()));

  auto runOften = [&](int8_t value) {
    std::vector<int8_t> a(90 * 90, value);
    std::vector<int32_t> start(a.size(), value);
    std::vector<int64_t> y(a.size());
    int64_t c = 90 * value * value + value;
    for (int run = 0; run < 20; ++run) {
      EXPECT_TRUE(succeeded(model->run({a.data(), start.data()}, {y.data()})));
      EXPECT_EQ(y, decltype(y)(y.size(), 90 * c * c * c * c + c));
    }
  };
  auto other = std::async(std::launch::async, runOften, 2);
  runOften(3);
  other.get();
}

} // namespace
