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

  void add(llvm::StringRef path, Writer writer) {
    files.emplace_back(path, std::move(writer));
  }
  /// Adds an array for each of `layers`, and an index of them, in `folder`.
  void addLayers(llvm::StringRef folder, llvm::ArrayRef<LayerValue> layers);
  /// Adds a report: a page about `modelPath` for a `.html` file, and else JSON.
  void addReport(llvm::StringRef path, const Report &report,
                 const Timeline &timeline, llvm::StringRef modelPath);
  /// Says why there can be no report at `path`, before any work is done.
  static llvm::Error checkReport(llvm::StringRef path);

  /// Likewise for files at all of `paths`, of which empty ones are ignored.
  /// None may be one of `sources`.
  static llvm::Error checkPaths(llvm::ArrayRef<std::string> paths,
                                llvm::ArrayRef<std::string> sources = {});

  bool usesStandardOutput() const {
    return llvm::is_contained(llvm::make_first_range(files), "-");
  }
  llvm::Error write() const;

private:
  std::vector<std::string> folders;
  std::vector<std::pair<std::string, Writer>> files;
};

} // namespace npu

#endif // NPU_TOOLS_SUPPORT_OUTPUTFILES_H
