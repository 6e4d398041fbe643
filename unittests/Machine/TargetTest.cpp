//===- TargetTest.cpp - The built-in targets, and impossible ones ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Machine/Target.h"

#include <gmock/gmock.h>

using namespace npu;
using testing::HasSubstr;
using testing::Optional;

namespace {

// Every figure of the project is measured on these, so they never change.
TEST(TargetTest, TheBuiltinTargetsAreFixed) {
  std::pair<std::string_view, npu_target> targets[] = {
      // clang-format off
      {"edge",   {1000,  262144, 32, 32, 4, 8, 4, 16, 16, 16, 200, 10, 64, 16, 2, 64,  32, 3, 65535,   1, 0, 0}},
      {"micro",  { 400,   32768, 16,  8, 2, 8, 4, 16, 16, 16, 200,  4, 32, 16, 2, 64,   8, 2,  1023,   1, 0, 0}},
      {"strict", {1000,  262144, 32, 32, 4, 8, 4, 16, 16, 16, 200, 10, 64, 16, 2, 64,  32, 3, 65535, 128, 1, 1}},
      {"large",  {1000, 2097152, 64, 64, 8, 8, 4, 16, 16, 16, 200, 32, 64, 16, 2, 64, 128, 3, 65535,   1, 0, 0}},
      // clang-format on
  };
  for (const auto &[name, expected] : targets) {
    std::optional<Target> target = Target::getBuiltin(name);
    ASSERT_TRUE(target) << name;
    EXPECT_EQ(target->findProblem(), std::nullopt);
    for (const TargetKey &key : Target::getKeys())
      EXPECT_EQ(*target.*key.field, expected.*key.field)
          << name << ' ' << key.name;
  }
  EXPECT_FALSE(Target::getBuiltin("huge"));
}

TEST(TargetTest, AValueOutOfRangeNamesItsKey) {
  for (const TargetKey &key : Target::getKeys()) {
    for (int64_t value : {key.min - 1, key.max + 1}) {
      Target target = Target::getDefault();
      target.*key.field = value;
      EXPECT_THAT(target.findProblem(),
                  Optional(HasSubstr(std::string(key.name))));
      EXPECT_FALSE(isSameMachine(target, Target::getDefault()));
    }
  }
}

TEST(TargetTest, DescriptorsTakeTheTopOfSram) {
  Target target = Target::getDefault();
  EXPECT_EQ(target.getUsableSramBytes(), 260096);
  target.sram_bytes = 2048;
  EXPECT_THAT(target.findProblem(),
              Optional(HasSubstr("must exceed the 2048")));
}

} // namespace
