//===- HostHeap.cpp - The memory that host ops allocate -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HostHeap.h"

#include "llvm/Support/MemAlloc.h"

using namespace npu::python;

static thread_local HostHeap *current = nullptr;

HostHeap::HostHeap() { current = this; }

HostHeap::~HostHeap() {
  current = nullptr;
  for (void *block : blocks)
    std::free(block);
}

void *HostHeap::track(void *block) {
  current->blocks.insert(block);
  return block;
}

void HostHeap::release(void *block) {
  current->blocks.erase(block);
  std::free(block);
}

llvm::StringMap<const void *> HostHeap::getFunctions() {
  auto allocate =
      +[](size_t sizeBytes) { return track(llvm::safe_malloc(sizeBytes)); };
  auto allocateZeros = +[](size_t count, size_t sizeBytes) {
    return track(llvm::safe_calloc(count, sizeBytes));
  };
  return {{"malloc", reinterpret_cast<const void *>(allocate)},
          {"calloc", reinterpret_cast<const void *>(allocateZeros)},
          {"free", reinterpret_cast<const void *>(&release)}};
}
