//===- AffineMaps.cpp - The values of affine expressions ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "AffineMaps.h"

#include "Elementwise.h"

using namespace mlir;
using namespace npu;
using namespace npu::reference;

static uint64_t applyBinary(AffineExprKind kind, int64_t a, int64_t b) {
  switch (kind) {
  case AffineExprKind::Add:
    return uint64_t(a) + b;
  case AffineExprKind::Mul:
    return uint64_t(a) * b;
  case AffineExprKind::FloorDiv:
    return divideDown(a, b);
  case AffineExprKind::CeilDiv:
    return divideUp(a, b);
  case AffineExprKind::Mod:
    return getModulus(a, b);
  default:
    llvm_unreachable("not a binary expression");
  }
}

static Array evaluateExpr(AffineExpr expr, ArrayRef<Array> dims,
                          ArrayRef<Array> symbols) {
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return dims[dim.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return symbols[symbol.getPosition()];
  Type type = IndexType::get(expr.getContext());
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return Array(type, {}, constant.getValue());
  auto binary = cast<AffineBinaryOpExpr>(expr);
  // Scalars and rows of one length always broadcast.
  return *compute(UnknownLoc::get(expr.getContext()), type,
                  {evaluateExpr(binary.getLHS(), dims, symbols),
                   evaluateExpr(binary.getRHS(), dims, symbols)},
                  [kind = expr.getKind()](int64_t a, int64_t b) {
                    return applyBinary(kind, a, b);
                  });
}

Arrays reference::evaluate(AffineMap map, ArrayRef<Array> operands) {
  return llvm::map_to_vector<2>(map.getResults(), [&](AffineExpr expr) {
    return evaluateExpr(expr, operands, operands.drop_front(map.getNumDims()));
  });
}

/// Adds `factor` times `expr` to the offset and the strides of `sum`, or fails
/// if it is no sum of multiples of loops.
static LogicalResult addLinear(AffineExpr expr, int64_t factor, View &sum) {
  if (auto dim = dyn_cast<AffineDimExpr>(expr)) {
    sum.strides[dim.getPosition()] += factor;
    return success();
  }
  if (auto constant = dyn_cast<AffineConstantExpr>(expr)) {
    sum.offset += factor * constant.getValue();
    return success();
  }
  auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
  if (expr.getKind() == AffineExprKind::Add)
    return success(succeeded(addLinear(binary.getLHS(), factor, sum)) &&
                   succeeded(addLinear(binary.getRHS(), factor, sum)));
  if (expr.getKind() == AffineExprKind::Mul)
    if (auto constant = dyn_cast<AffineConstantExpr>(binary.getRHS()))
      return addLinear(binary.getLHS(), factor * constant.getValue(), sum);
  return failure();
}

std::optional<View> reference::getView(AffineMap map, ArrayRef<int64_t> sizes,
                                       ArrayRef<int64_t> shape) {
  View whole = View::of(shape), view = View::repeating(sizes);
  for (auto [expr, extent, stride] :
       llvm::zip_equal(map.getResults(), shape, whole.strides)) {
    View index = View::repeating(sizes);
    if (failed(addLinear(expr, 1, index)))
      return std::nullopt;
    int64_t least = index.offset, greatest = index.offset;
    for (auto [size, step, total] :
         llvm::zip_equal(sizes, index.strides, view.strides)) {
      (step < 0 ? least : greatest) += (size - 1) * step;
      total += step * stride;
    }
    if (least < 0 || greatest >= extent)
      return std::nullopt;
    view.offset += index.offset * stride;
  }
  return view;
}
