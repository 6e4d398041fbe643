//===- TextFile.h - The encoding of text files ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_TRANSFORMS_TEXTFILE_H
#define NPU_TRANSFORMS_TEXTFILE_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Error.h"

namespace npu {

/// Returns the contents of a file without the byte order mark of UTF-8. That of
/// UTF-16 is an error.
inline llvm::Expected<llvm::StringRef>
dropByteOrderMark(llvm::StringRef contents) {
  if (llvm::hasUTF16ByteOrderMark({contents.data(), contents.size()}))
    return llvm::createStringError(
        "the file starts with the byte order mark of UTF-16; save it as UTF-8");
  contents.consume_front("\xEF\xBB\xBF");
  return contents;
}

} // namespace npu

#endif // NPU_TRANSFORMS_TEXTFILE_H
