//===- CommandLine.h - The arguments of a tool ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_TOOLS_SUPPORT_COMMANDLINE_H
#define NPU_TOOLS_SUPPORT_COMMANDLINE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Allocator.h"
#include "llvm/Support/LogicalResult.h"

#include <string>
#include <vector>

namespace npu {

/// Checks a command line for the slips that LLVM's parser lets through. A
/// function that fails has printed an error.
class CommandLine {
public:
  struct Flag {
    llvm::StringRef name;
    llvm::StringRef value;
  };

  /// Takes `given`, which starts with the tool's name, and replaces each
  /// `@FILE` by the arguments in that file.
  llvm::LogicalResult expand(llvm::ArrayRef<const char *> given);

  /// Returns the flags that are registered with LLVM's parser, in order. Fails
  /// if one would take the next flag for its value, has an empty value, or is
  /// given twice and would lose a value.
  llvm::FailureOr<llvm::SmallVector<Flag>> getFlags() const;

  llvm::ArrayRef<const char *> getArguments() const { return arguments; }
  const std::vector<std::string> &getResponseFiles() const {
    return responseFiles;
  }

private:
  llvm::BumpPtrAllocator allocator;
  llvm::SmallVector<const char *> arguments;
  std::vector<std::string> responseFiles;
};

} // namespace npu

#endif // NPU_TOOLS_SUPPORT_COMMANDLINE_H
