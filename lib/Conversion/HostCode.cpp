//===- HostCode.cpp - Upstream ops as code for the host -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Conversion/HostCode.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace npu;

/// Returns the buffer that holds a value of `type` at `address`.
static Value createBuffer(ImplicitLocOpBuilder &b, Value buffers,
                          Address address, Type type) {
  MemRefType bufferType = getBufferType(type);
  Type pointer = buffers.getType();
  Value slot =
      LLVM::GEPOp::create(b, pointer, pointer, buffers,
                          ArrayRef<LLVM::GEPArg>{int32_t(address.memory)});
  Value base = LLVM::LoadOp::create(b, pointer, slot);
  Value offset =
      LLVM::ConstantOp::create(b, b.getI64IntegerAttr(address.offsetBytes));
  Value data = LLVM::GEPOp::create(b, pointer, b.getI8Type(), base, offset);
  Value descriptor = MemRefDescriptor::fromStaticShape(
      b, b.getLoc(), LLVMTypeConverter(b.getContext()), bufferType, data);
  return UnrealizedConversionCastOp::create(b, bufferType, descriptor)
      .getResult(0);
}

func::FuncOp npu::createHostFunction(OpBuilder &builder, Location loc,
                                     StringRef name, Block &body,
                                     ArrayRef<Address> inputs,
                                     ArrayRef<Address> outputs) {
  Type pointer = LLVM::LLVMPointerType::get(builder.getContext());
  auto function = func::FuncOp::create(builder, loc, name,
                                       builder.getFunctionType(pointer, {}));
  auto b = ImplicitLocOpBuilder::atBlockEnd(loc, function.addEntryBlock());
  IRMapping mapping;
  for (auto [argument, address] :
       llvm::zip_equal(body.getArguments(), inputs)) {
    Value buffer =
        createBuffer(b, function.getArgument(0), address, argument.getType());
    if (isa<TensorType>(argument.getType()))
      mapping.map(argument,
                  bufferization::ToTensorOp::create(b, argument.getType(),
                                                    buffer, /*restrict=*/true));
    else
      mapping.map(argument, memref::LoadOp::create(b, buffer));
  }
  for (Operation &op : body.without_terminator())
    b.clone(op, mapping);
  for (auto [result, address] :
       llvm::zip_equal(body.back().getOperands(), outputs)) {
    Value buffer =
        createBuffer(b, function.getArgument(0), address, result.getType());
    if (isa<TensorType>(result.getType()))
      bufferization::MaterializeInDestinationOp::create(
          b, Type(), mapping.lookup(result), buffer, /*restrict=*/true,
          /*writable=*/true);
    else
      memref::StoreOp::create(b, mapping.lookup(result), buffer);
  }
  func::ReturnOp::create(b);
  return function;
}
