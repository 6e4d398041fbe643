//===- EmitWrappers.cpp - Gives programs ordinary functions ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Conversion/Entry.h"
#include "npu/Conversion/Passes.h"
#include "npu/Dialect/NPU.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/LLVMIR/FunctionCallUtils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace npu;

namespace npu {
#define GEN_PASS_DEF_EMITWRAPPERSPASS
#include "npu/Conversion/Passes.h.inc"
} // namespace npu

/// Creates the function that runs `entry` on `buffers`. As long as it is not
/// inlined, its caller's passes see each of them in use during the run.
static FailureOr<func::FuncOp> createRunner(ImplicitLocOpBuilder &b,
                                            LLVM::LLVMFuncOp entry,
                                            TypeRange buffers) {
  auto module = entry->getParentOfType<ModuleOp>();
  Type pointer = LLVM::LLVMPointerType::get(b.getContext());
  FailureOr<LLVM::LLVMFuncOp> acquire = LLVM::lookupOrCreateFn(
                                  b, module, "npu_acquire", pointer, pointer),
                              release = LLVM::lookupOrCreateFn(
                                  b, module, "npu_release",
                                  {pointer, b.getI32Type()},
                                  LLVM::LLVMVoidType::get(b.getContext()));
  if (failed(acquire) || failed(release))
    return failure();

  StringRef name = getProgramName(entry);
  auto runner = func::FuncOp::create(b, (name + ".buffers").str(),
                                     b.getFunctionType(buffers, {}));
  runner.setPrivate();
  runner.setNoInline(true);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(runner.addEntryBlock());
  Value table =
      LLVM::AddressOfOp::create(b, pointer, (name + kTableSuffix).str());
  Value lease = LLVM::CallOp::create(b, *acquire, table).getResult();
  SmallVector<Value> pointers;
  for (int32_t field : {0, 1})
    pointers.push_back(LLVM::LoadOp::create(
        b, pointer,
        LLVM::GEPOp::create(b, pointer, pointer, lease,
                            ArrayRef<LLVM::GEPArg>{field})));
  for (Value buffer : runner.getArguments()) {
    Value address = memref::ExtractAlignedPointerAsIndexOp::create(b, buffer);
    pointers.push_back(LLVM::IntToPtrOp::create(
        b, pointer,
        arith::IndexCastOp::create(b, b.getI64Type(), address).getResult()));
  }
  Value status = LLVM::CallOp::create(b, entry, pointers).getResult();
  LLVM::CallOp::create(b, *release, ValueRange{lease, status});
  func::ReturnOp::create(b);
  return runner;
}

static Value toBuffer(ImplicitLocOpBuilder &b, Value value) {
  MemRefType type = getBufferType(value.getType());
  if (isa<MemRefType>(value.getType()))
    return value;
  if (isa<TensorType>(value.getType()))
    return bufferization::ToBufferOp::create(b, type, value,
                                             /*read_only=*/true);
  Value buffer = memref::AllocaOp::create(b, type);
  memref::StoreOp::create(b, value, buffer);
  return buffer;
}

static Value fromBuffer(ImplicitLocOpBuilder &b, Value buffer, Type type) {
  if (isa<MemRefType>(type))
    return buffer;
  if (isa<TensorType>(type))
    return bufferization::ToTensorOp::create(b, type, buffer, /*restrict=*/true,
                                             /*writable=*/true);
  return memref::LoadOp::create(b, buffer);
}

static LogicalResult createWrapper(LLVM::LLVMFuncOp entry) {
  FunctionType signature = getSignature(entry);
  ImplicitLocOpBuilder b(entry.getLoc(), entry.getContext());
  b.setInsertionPointAfter(entry);
  SmallVector<Type> types;
  for (Type type :
       llvm::concat<const Type>(signature.getInputs(), signature.getResults()))
    types.push_back(getBufferType(type));
  FailureOr<func::FuncOp> runner = createRunner(b, entry, types);
  if (failed(runner))
    return failure();

  auto wrapper = func::FuncOp::create(b, getProgramName(entry), signature);
  wrapper->setAttr(LLVM::LLVMDialect::getEmitCWrapperAttrName(),
                   b.getUnitAttr());
  b.setInsertionPointToStart(wrapper.addEntryBlock());
  auto buffers = llvm::map_to_vector(
      wrapper.getArguments(), [&](Value value) { return toBuffer(b, value); });
  for (Type type : signature.getResults()) {
    if (isa<ShapedType>(type))
      buffers.push_back(memref::AllocOp::create(b, getBufferType(type)));
    else
      buffers.push_back(memref::AllocaOp::create(b, getBufferType(type)));
  }
  func::CallOp::create(b, *runner, buffers);
  SmallVector<Value> results;
  for (auto [buffer, type] :
       llvm::zip_equal(ArrayRef(buffers).drop_front(signature.getNumInputs()),
                       signature.getResults()))
    results.push_back(fromBuffer(b, buffer, type));
  func::ReturnOp::create(b, results);
  return success();
}

LogicalResult npu::emitWrappers(ModuleOp module) {
  SmallVector<LLVM::LLVMFuncOp> entries = getEntries(module);
  if (entries.empty())
    return success();
  for (LLVM::LLVMFuncOp entry : entries) {
    describeInText(entry);
    if (!module.lookupSymbol(getProgramName(entry)) &&
        failed(createWrapper(entry)))
      return failure();
  }
  module->removeAttr(NPUDialect::TargetAttrHelper::getNameStr());
  NPUDialect::HostCodeAttrHelper(module.getContext())
      .setAttr(module, UnitAttr::get(module.getContext()));
  return success();
}

namespace {
struct EmitWrappers : npu::impl::EmitWrappersPassBase<EmitWrappers> {
  void runOnOperation() override {
    if (failed(emitWrappers(getOperation())))
      signalPassFailure();
  }
};
} // namespace
