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

FailureOr<LinearMap> npu::getLinearMap(AffineMap map) {
  LinearMap result;
  for (AffineExpr expr : map.getResults()) {
    SimpleAffineExprFlattener flattener(map.getNumDims(), map.getNumSymbols());
    if (map.getNumSymbols() || !expr.isPureAffine() ||
        failed(flattener.walkPostOrder(expr)) || flattener.numLocals)
      return failure();
    ArrayRef<int64_t> flat = flattener.operandExprStack.back();
    if (!llvm::all_of(flat,
                      [](int64_t value) { return llvm::isUInt<30>(value); }))
      return failure();
    result.push_back({SmallVector<int64_t>(flat.drop_back()), flat.back()});
  }
  return result;
}

bool npu::dependsOn(const LinearMap &map, unsigned loop) {
  return llvm::any_of(map, [&](const LinearIndex &index) {
    return index.coefficients[loop] != 0;
  });
}
