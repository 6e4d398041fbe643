//===- npy.cpp - Fuzzes the reader of .npy files --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Fuzzer.h"

#include "npu/Compiler/Npy.h"

/// An array that is read must be the same once it is written and read again.
bool npu::fuzz(llvm::StringRef input) {
  auto read = [](llvm::StringRef contents) {
    return llvm::expectedToOptional(parseNpy(contents, &getFuzzingContext()));
  };
  std::optional<Tensor> first = read(input);
  if (!first)
    return true;
  std::string written;
  llvm::raw_string_ostream os(written);
  writeNpy(*first, os);
  std::optional<Tensor> second = read(written);
  return second && second->getType() == first->getType() &&
         second->getBytes() == first->getBytes();
}
