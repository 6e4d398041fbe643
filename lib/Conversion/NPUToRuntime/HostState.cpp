//===- HostState.cpp - What a host function tells the runtime -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HostState.h"
#include "AssertionSet.h"

#include "npu/Dialect/Work.h"

using namespace mlir;
using namespace npu;

/// Marks the argument that is the state.
static constexpr StringLiteral kStateMark = "npu.host_state";
static constexpr unsigned kStatePosition = 1;

namespace {
/// The fields of `npu_host_state`, in their order.
enum class Field : int32_t { CountedOps, Failed, Stop, Stopped };
} // namespace

static Value getAddress(ImplicitLocOpBuilder &b, Value state, Field field) {
  Type pointer = state.getType();
  auto type = LLVM::LLVMStructType::getLiteral(
      b.getContext(), {b.getI64Type(), pointer, pointer, b.getI32Type()});
  return LLVM::GEPOp::create(b, pointer, type, state,
                             ArrayRef<LLVM::GEPArg>{0, int32_t(field)});
}

static Value createIsZero(ImplicitLocOpBuilder &b, Value value) {
  return LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::eq, value,
                              LLVM::ZeroOp::create(b, value.getType()));
}

void npu::addHostState(func::FuncOp function, AssertionSet &assertions) {
  ImplicitLocOpBuilder b(function.getLoc(), function.getContext());
  (void)function.insertArgument(
      kStatePosition, LLVM::LLVMPointerType::get(b.getContext()),
      b.getDictionaryAttr(
          {{kStateMark, b.getUnitAttr()},
           {LLVM::LLVMDialect::getNoAliasAttrName(), b.getUnitAttr()}}),
      b.getLoc());
  Value state = function.getArgument(kStatePosition);

  for (auto [block, ops] : getHostWork(function.front()).metered) {
    b.setInsertionPointToStart(block);
    Value counter = getAddress(b, state, Field::CountedOps);
    Value sum = LLVM::AddOp::create(
        b, LLVM::LoadOp::create(b, b.getI64Type(), counter, kFieldAlignBytes),
        LLVM::ConstantOp::create(b, b.getI64Type(), int64_t(ops)));
    LLVM::StoreOp::create(b, sum, counter, kFieldAlignBytes);
  }
  function.walk([&](cf::AssertOp op) {
    b.setInsertionPoint(op);
    assertions.createCheck(b, op, op.getArg(),
                           getAddress(b, state, Field::Failed));
    op.erase();
  });
}

Value npu::takeHostState(func::FuncOp function) {
  if (function.isExternal() || function.getNumArguments() <= kStatePosition ||
      !function.removeArgAttr(kStatePosition, kStateMark))
    return nullptr;
  return function.getArgument(kStatePosition);
}

Value npu::createIsRunning(ImplicitLocOpBuilder &b, Value state) {
  auto loadPointer = [&](Field field) -> Value {
    return LLVM::LoadOp::create(b, state.getType(), getAddress(b, state, field),
                                kFieldAlignBytes);
  };
  Value stopped =
      LLVM::LoadOp::create(b, b.getI32Type(), loadPointer(Field::Stop),
                           kFieldAlignBytes, /*isVolatile=*/true);
  LLVM::StoreOp::create(b, stopped, getAddress(b, state, Field::Stopped),
                        kFieldAlignBytes);
  Value isNotStopped = createIsZero(b, stopped);
  return LLVM::AndOp::create(b, isNotStopped,
                             createIsZero(b, loadPointer(Field::Failed)));
}
