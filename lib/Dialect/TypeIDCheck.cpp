//===- TypeIDCheck.cpp - Checks that we and MLIR agree on types -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TypeIDCheck.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"

using namespace mlir;

template <typename T>
static void require(bool isKnown) {
  if (!isKnown)
    llvm::reportFatalUsageError(
        "cannot load the npu dialect: MLIR does not recognise the C++ type '" +
        llvm::getTypeName<T>() +
        "', because another compiler built it. If that was Clang, link "
        "Npu::TypeNames into every program and shared library that uses MLIR; "
        "otherwise use the compiler that built MLIR");
}

/// MLIR's code registered the op, so it compares our IDs with its own.
template <typename OpT, template <typename> class... Traits>
static void checkTraits(const Op<OpT, Traits...> &, MLIRContext *context) {
  OperationName name(OpT::getOperationName(), context);
  (require<Traits<OpT>>(name.hasTrait<Traits>()), ...);
}

template <typename... ElementTs>
static void checkElementTypes(ElementsAttr elements) {
  (require<ElementTs>(elements.tryGetValues<ElementTs>().has_value()), ...);
}

void npu::checkTypeIDs(MLIRContext *context) {
  // The linker decides for each type apart whether we share MLIR's ID, so one
  // trait cannot stand for all. These ops have those that passes ask about.
  checkTraits(ModuleOp(), context);
  checkTraits(arith::AddIOp(), context);
  checkTraits(arith::ConstantOp(), context);
  checkTraits(memref::AllocaScopeOp(), context);
  checkTraits(memref::AllocaScopeReturnOp(), context);
  checkElementTypes<APInt, int64_t>(Builder(context).getI64TensorAttr({0}));
}
