//===- Freeze.h - Makes a value safe to check -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_CONVERSION_FREEZE_H
#define NPU_LIB_CONVERSION_FREEZE_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

namespace npu {

/// Returns an integer, an index or a vector of them that equals `value`, but is
/// some fixed number where that is poison or was never written. LLVM may drop
/// any check or clamp of a value that is not.
inline mlir::Value freeze(mlir::ImplicitLocOpBuilder &b, mlir::Value value) {
  using namespace mlir;
  Type type = value.getType();
  if (APInt known; matchPattern(value, m_ConstantInt(&known)))
    return value;
  if (LLVM::isCompatibleType(type))
    return LLVM::FreezeOp::create(b, value);
  // LLVM has no type for a tensor, or for a vector of several dimensions.
  if (!getElementTypeOrSelf(type).isIndex())
    return value;
  auto shaped = dyn_cast<ShapedType>(type);
  Type integer = shaped ? Type(shaped.clone(b.getI64Type())) : b.getI64Type();
  return arith::IndexCastOp::create(
      b, type, freeze(b, arith::IndexCastOp::create(b, integer, value)));
}

} // namespace npu

#endif // NPU_LIB_CONVERSION_FREEZE_H
