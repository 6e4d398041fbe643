//===- OptionText.h - The options of a pass, as text ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_COMPILER_OPTIONTEXT_H
#define NPU_COMPILER_OPTIONTEXT_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <optional>

namespace npu {

/// One `key=value` of text such as `target='my chip.json' buffers=2 remarks`.
struct TextOption {
  llvm::StringRef key;
  /// Without the quotes or braces around it. Absent if there is no `=`.
  std::optional<llvm::StringRef> value;
};

/// Splits `text` where MLIR's parser of pass options does. That parser lets a
/// second value replace the first, and takes an empty one for the default.
llvm::SmallVector<TextOption> splitOptions(llvm::StringRef text);

/// Fails if a key is given twice or, unless `allowsEmpty`, a value is empty.
llvm::Error checkOptions(llvm::ArrayRef<TextOption> options,
                         bool allowsEmpty = false);

/// Returns `text` up to the first `end` that is outside quotes and braces.
llvm::StringRef takeUntilUnnested(llvm::StringRef text, char end);

} // namespace npu

#endif // NPU_COMPILER_OPTIONTEXT_H
