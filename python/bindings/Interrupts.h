//===- Interrupts.h - What ends work early --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_PYTHON_BINDINGS_INTERRUPTS_H
#define NPU_PYTHON_BINDINGS_INTERRUPTS_H

#include "llvm/ADT/STLFunctionalExtras.h"

#include <stop_token>

namespace npu::python {

inline constexpr const char *kOutOfMemory =
    "out of memory; use a smaller model or input, or give the process more";

/// Calls `work` without the GIL, which the caller holds. Meanwhile Python's
/// signal handlers run. If one raises an exception, as that of Ctrl-C does,
/// `work` is asked to stop, and the exception is thrown once it has.
void runInterruptibly(llvm::function_ref<void(const std::stop_token &)> work);

// The module has its own copy of LLVM, so the next two change nothing for the
// other libraries of the process.

/// Makes LLVM throw `std::bad_alloc` for a lack of memory, as `new` does.
void throwWithoutMemory();
/// Makes any lack of memory end the process with `status`, after printing an
/// error if `prints`.
void exitWithoutMemory(int status, bool prints);

} // namespace npu::python

#endif // NPU_PYTHON_BINDINGS_INTERRUPTS_H
