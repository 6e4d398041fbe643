//===- Location.cpp - Locations as text -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Dialect/Location.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

std::string npu::formatLocation(Location loc) {
  auto file = loc->findInstanceOf<FileLineColLoc>();
  return file && file.getLine()
             ? llvm::formatv("{0}:{1}:{2}", file.getFilename().getValue(),
                             file.getLine(), file.getColumn())
                   .str()
             : "";
}
