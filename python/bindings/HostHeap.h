//===- HostHeap.h - The memory that host ops allocate ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_PYTHON_BINDINGS_HOSTHEAP_H
#define NPU_PYTHON_BINDINGS_HOSTHEAP_H

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringMap.h"

namespace npu::python {

/// Owns what generated code allocates on this thread while it lives. If an
/// allocation fails, `std::bad_alloc` is thrown through that code, which then
/// never frees its earlier blocks. The destructor does.
class HostHeap {
public:
  HostHeap();
  HostHeap(const HostHeap &) = delete;
  HostHeap &operator=(const HostHeap &) = delete;
  ~HostHeap();

  /// Returns what the code must call in place of the C library's functions.
  static llvm::StringMap<const void *> getFunctions();

private:
  static void *track(void *block);
  static void release(void *block);

  llvm::SmallPtrSet<void *, 8> blocks;
};

} // namespace npu::python

#endif // NPU_PYTHON_BINDINGS_HOSTHEAP_H
