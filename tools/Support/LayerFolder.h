//===- LayerFolder.h - The folder of --dump-layers ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_TOOLS_SUPPORT_LAYERFOLDER_H
#define NPU_TOOLS_SUPPORT_LAYERFOLDER_H

// The folder has an array for each layer, and an index of them. The files that
// the index lists belong to that dump, and the next dump replaces them all. Any
// other file is the user's.

#include "OutputFiles.h"

namespace npu {

/// Says why no dump can go in `folder`, before any work is done. It may replace
/// none of `sources`.
llvm::Error checkLayerFolder(llvm::StringRef folder,
                             llvm::ArrayRef<std::string> sources);

/// Adds a dump of `layers` to `files`, in place of the one that is in `folder`.
llvm::Error addLayerFolder(OutputFiles &files, llvm::StringRef folder,
                           llvm::ArrayRef<LayerValue> layers);

} // namespace npu

#endif // NPU_TOOLS_SUPPORT_LAYERFOLDER_H
