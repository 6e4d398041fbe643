//===- target.cpp - Fuzzes the reader of target files ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Fuzzer.h"

#include "npu/Transforms/TargetFile.h"

/// A target that is read must be the same once it is written and read again.
bool npu::fuzz(llvm::StringRef input) {
  auto read = [](llvm::StringRef text) {
    return llvm::expectedToOptional(parseTarget(text, "unnamed"));
  };
  std::optional<Target> first = read(input);
  if (!first)
    return true;
  std::string written;
  llvm::raw_string_ostream os(written);
  llvm::json::OStream json(os);
  writeTarget(json, *first);
  std::optional<Target> second = read(written);
  return second && isSameMachine(*first, *second);
}
