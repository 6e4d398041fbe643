//===- OutputFiles.h - Writes all files or none ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_TOOLS_SUPPORT_OUTPUTFILES_H
#define NPU_TOOLS_SUPPORT_OUTPUTFILES_H

#include "npu/Compiler/Inspector.h"

namespace npu {

/// The files that a command gives. No existing file is touched until all of the
/// new ones are whole.
class OutputFiles {
public:
  using Writer = std::function<void(llvm::raw_ostream &)>;

  /// `sources` are the files that the command reads, which it never changes.
  explicit OutputFiles(std::vector<std::string> sources = {})
      : sources(std::move(sources)) {}

  void add(llvm::StringRef path, Writer writer) {
    files.emplace_back(path, std::move(writer));
  }
  /// Makes `folder`, if it does not exist, for the files that go in it.
  void addFolder(llvm::StringRef folder) { folders.emplace_back(folder); }
  /// Removes a file that the new ones make obsolete, if it exists.
  void addRemoval(llvm::StringRef path) { removals.emplace_back(path); }
  /// Adds a report: a page about `modelPath` for a `.html` file, and else JSON.
  void addReport(llvm::StringRef path, const Report &report,
                 const Timeline &timeline, llvm::StringRef modelPath);
  /// Says why there can be no report at `path`, before any work is done.
  static llvm::Error checkReport(llvm::StringRef path);

  /// Likewise for files at all of `paths`, of which empty ones are ignored.
  /// None may be one of `sources`, in which `-` is the standard input.
  static llvm::Error checkPaths(llvm::ArrayRef<std::string> paths,
                                llvm::ArrayRef<std::string> sources = {});

  bool usesStandardOutput() const;
  /// `handlesSignals` lets it install handlers that remove its temporary files,
  /// which only the owner of the process may ask for.
  llvm::Error write(bool handlesSignals = true) const;

private:
  std::vector<std::string> sources, folders, removals;
  std::vector<std::pair<std::string, Writer>> files;
};

} // namespace npu

#endif // NPU_TOOLS_SUPPORT_OUTPUTFILES_H
