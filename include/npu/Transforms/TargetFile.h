//===- TargetFile.h - Targets as JSON -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_TRANSFORMS_TARGETFILE_H
#define NPU_TRANSFORMS_TARGETFILE_H

#include "npu/Machine/Target.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/JSON.h"

namespace npu {

/// Returns the built-in target of that name, or else reads a target file.
llvm::Expected<Target> loadTarget(llvm::StringRef nameOrPath);

/// Parses a JSON object. Keys that it leaves out are those of the default.
llvm::Expected<Target> parseTarget(llvm::StringRef text,
                                   llvm::StringRef defaultName);

/// Writes every key, as a target file has them.
void writeTarget(llvm::json::OStream &json, const Target &target);

} // namespace npu

#endif // NPU_TRANSFORMS_TARGETFILE_H
