//===- LinearMap.cpp - Indexing maps as coefficients ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "LinearMap.h"

#include "mlir/IR/AffineExprVisitor.h"

using namespace mlir;
using namespace npu;

SmallVector<unsigned, 2> LinearIndex::getLoops() const {
  SmallVector<unsigned, 2> loops;
  for (auto [loop, coefficient] : llvm::enumerate(coefficients))
    if (coefficient)
      loops.push_back(loop);
  return loops;
}

/// Amounts of 31 bits cannot overflow when multiplied by an extent.
static FailureOr<LinearIndex> flatten(AffineExpr expr, unsigned numLoops) {
  SimpleAffineExprFlattener flattener(numLoops, /*numSymbols=*/0);
  if (!expr || !expr.isPureAffine() || failed(flattener.walkPostOrder(expr)) ||
      flattener.numLocals)
    return failure();
  ArrayRef<int64_t> flat = flattener.operandExprStack.back();
  if (!llvm::all_of(flat, llvm::isInt<31>))
    return failure();
  return LinearIndex{SmallVector<int64_t>(flat.drop_back()), flat.back()};
}

FailureOr<LinearMap> npu::getLinearMap(AffineMap map) {
  if (map.getNumSymbols())
    return failure();
  LinearMap result;
  for (AffineExpr expr : map.getResults()) {
    FailureOr<LinearIndex> index = flatten(expr, map.getNumDims());
    if (failed(index) || index->constant < 0 ||
        llvm::any_of(index->coefficients, [](int64_t c) { return c < 0; }))
      return failure();
    result.push_back(*index);
  }
  return result;
}

/// Returns `value` in terms of the loops of `op`, or null. `depth` bounds the
/// search, since a body may use each of its values twice.
static AffineExpr getExpr(linalg::LinalgOp op, Value value, int depth = 6) {
  if (std::optional<int64_t> constant = getConstantIntValue(value))
    return getAffineConstantExpr(*constant, op.getContext());
  Operation *source = value.getDefiningOp();
  if (auto index = dyn_cast_if_present<linalg::IndexOp>(source))
    return getAffineDimExpr(index.getDim(), op.getContext());
  if (!depth ||
      !isa_and_nonnull<arith::AddIOp, arith::SubIOp, arith::MulIOp>(source))
    return {};
  AffineExpr lhs = getExpr(op, source->getOperand(0), depth - 1),
             rhs = getExpr(op, source->getOperand(1), depth - 1);
  if (!lhs || !rhs)
    return {};
  if (isa<arith::MulIOp>(source))
    return lhs * rhs;
  return isa<arith::AddIOp>(source) ? lhs + rhs : lhs - rhs;
}

static FailureOr<LinearMap> flattenInBounds(linalg::LinalgOp op,
                                            ArrayRef<AffineExpr> indices,
                                            ArrayRef<int64_t> shape) {
  SmallVector<int64_t> extents = op.getStaticLoopRanges();
  LinearMap result;
  for (auto [expr, size] : llvm::zip_equal(indices, shape)) {
    FailureOr<LinearIndex> index = flatten(expr, extents.size());
    if (failed(index))
      return failure();
    int64_t lowest = index->constant, highest = lowest;
    for (auto [coefficient, extent] :
         llvm::zip_equal(index->coefficients, extents)) {
      coefficient *= extent > 1;
      (coefficient < 0 ? lowest : highest) += coefficient * (extent - 1);
    }
    if (lowest < 0 || highest >= size)
      return failure();
    result.push_back(*index);
  }
  return result;
}

FailureOr<LinearMap> npu::getSignedMap(linalg::LinalgOp op,
                                       tensor::ExtractOp extract) {
  auto indices = llvm::map_to_vector(
      extract.getIndices(), [&](Value index) { return getExpr(op, index); });
  return flattenInBounds(op, indices, extract.getTensor().getType().getShape());
}

FailureOr<LinearMap> npu::getSignedMap(linalg::LinalgOp op,
                                       OpOperand *operand) {
  AffineMap map = op.getMatchingIndexingMap(operand);
  if (map.getNumSymbols())
    return failure();
  return flattenInBounds(op, map.getResults(), op.getShape(operand));
}

AffineMap npu::getAffineMap(MLIRContext *context, const LinearMap &map,
                            unsigned numLoops) {
  auto results = llvm::map_to_vector(map, [&](const LinearIndex &index) {
    SmallVector<int64_t> flat = index.coefficients;
    flat.push_back(index.constant);
    return getAffineExprFromFlatForm(flat, numLoops, /*numSymbols=*/0,
                                     /*localExprs=*/{}, context);
  });
  return AffineMap::get(numLoops, /*symbolCount=*/0, results, context);
}

bool npu::dependsOn(const LinearMap &map, unsigned loop) {
  return llvm::any_of(map, [&](const LinearIndex &index) {
    return index.coefficients[loop] != 0;
  });
}
