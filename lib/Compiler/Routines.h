//===- Routines.h - The functions that generated code calls ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_COMPILER_ROUTINES_H
#define NPU_LIB_COMPILER_ROUTINES_H

#include "llvm/ADT/StringRef.h"

namespace npu {

/// Returns the function of that name which generated code may call, or null. It
/// is one of the NPU's runtime, the C library or the compiler's runtime
/// library. All are linked in, since a process need not export them: the Python
/// module hides its copy of the compiler's library.
const void *findRoutine(llvm::StringRef name);

} // namespace npu

#endif // NPU_LIB_COMPILER_ROUTINES_H
