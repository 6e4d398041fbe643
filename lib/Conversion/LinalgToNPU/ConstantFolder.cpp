//===- ConstantFolder.cpp - Finds the constants among tensors -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ConstantFolder.h"
#include "Constants.h"
#include "Evaluate.h"
#include "Movement.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace npu;

ConstantFolder::ConstantFolder(MLIRContext *context)
    : builder(context), store(builder) {
  builder.setInsertionPointToEnd(&scratch);
}

void ConstantFolder::assume(Value value, const TensorView &view) {
  store.set(value, view);
  isKnown[value] = true;
}

LogicalResult ConstantFolder::define(Operation *op, int depth) {
  // Weights are a few ops from their constants, and activations a whole network
  // from the arguments.
  constexpr int kMaxDepth = 32;
  if (depth > kMaxDepth || op->getNumResults() != 1 ||
      llvm::is_contained(getShape(op->getResult(0).getType()), 0) ||
      !(isPointwise(dyn_cast<linalg::LinalgOp>(op)) || isReshape(op) ||
        isa<arith::ConstantOp, tensor::EmptyOp, tensor::ExtractOp,
            tensor::ExtractSliceOp>(op)))
    return failure();
  SetVector<Value> used(op->operand_begin(), op->operand_end());
  getUsedValuesDefinedAbove(op->getRegions(), used);
  return success(llvm::all_of(used,
                              [&](Value value) {
                                return get(value, depth + 1).has_value();
                              }) &&
                 succeeded(store.define(op)) &&
                 isConstant(store.get(op->getResult(0))));
}

std::optional<TensorView> ConstantFolder::get(Value value, int depth) {
  if (!isKnown.contains(value)) {
    Operation *op = value.getDefiningOp();
    bool isDefined = op && succeeded(define(op, depth));
    isKnown[value] = isDefined;
  }
  return isKnown.at(value) ? std::optional(store.get(value)) : std::nullopt;
}

std::optional<TensorView> ConstantFolder::get(linalg::LinalgOp op,
                                              Value value) {
  return evaluate(builder, op, value,
                  [&](Value operand) { return get(operand); });
}
