//===- Builders.cpp - Creates commands on whole buffers -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Dialect/Builders.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace npu;

Value npu::createNarrowing(OpBuilder &builder, Location loc, Value value,
                           Type type) {
  if (value.getType() == type)
    return value;
  if (isa<FloatType>(type))
    return arith::TruncFOp::create(builder, loc, type, value);
  return arith::TruncIOp::create(builder, loc, type, value);
}

void npu::createMove(OpBuilder &builder, Location loc,
                     const LetteredBuffer &from, const LetteredBuffer &to,
                     TypedAttr splat) {
  auto map = createCommand<MapOp>(
      builder, loc, from.buffer ? ArrayRef(from) : ArrayRef<LetteredBuffer>(),
      to);
  OpBuilder::InsertionGuard guard(builder);
  Block *body = builder.createBlock(&map.getBody());
  Value value =
      from.buffer
          ? Value(body->addArgument(getElementTypeOrSelf(from.buffer), loc))
          : arith::ConstantOp::create(builder, loc, splat);
  YieldOp::create(
      builder, loc,
      createNarrowing(builder, loc, value, getElementTypeOrSelf(to.buffer)));
}
