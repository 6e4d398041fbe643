//===- Taps.cpp - The tensors that end the layers of a source -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Taps.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace npu;

static bool isReal(Type type) {
  return isa<FloatType>(getElementTypeOrSelf(type));
}

bool npu::roundsToIntegers(Operation *op) {
  return isa<linalg::LinalgOp>(op) &&
         llvm::any_of(op->getOperandTypes(), isReal) &&
         !llvm::all_of(op->getResultTypes(), isReal);
}

bool npu::isRounded(Value tensor) {
  return isReal(tensor.getType()) &&
         llvm::any_of(tensor.getUsers(), roundsToIntegers);
}

static StringRef getSourceName(Operation *op) {
  auto named = op->getLoc()->findInstanceOf<NameLoc>();
  return named ? named.getName() : StringRef();
}

static bool isReshape(Operation *op) {
  return isa<tensor::CollapseShapeOp, tensor::ExpandShapeOp, tensor::ReshapeOp>(
      op);
}

/// Returns true if `op` gives elements of one tensor, with at most a constant
/// around them.
static bool onlyMoves(Operation *op) {
  auto linalgOp = dyn_cast<linalg::LinalgOp>(op);
  return isReshape(op) || isa<tensor::ExtractSliceOp, tensor::PadOp>(op) ||
         (linalgOp && llvm::hasSingleElement(*linalgOp.getBlock()));
}

/// Returns true if the users of `value` go on with its layer.
static bool isInterior(Value value, bool atNames) {
  if (StringRef name = getSourceName(value.getDefiningOp());
      atNames && !name.empty())
    return llvm::all_of(value.getUsers(), [&](Operation *user) {
      return !isa<func::ReturnOp>(user) && getSourceName(user) == name;
    });
  // What follows a convolution may use its result twice, as a swish does.
  return llvm::all_of(value.getUses(), [&](OpOperand &use) {
    auto user = dyn_cast<linalg::LinalgOp>(use.getOwner());
    auto insert = dyn_cast<tensor::InsertSliceOp>(use.getOwner());
    return (value.hasOneUse() && isReshape(use.getOwner())) ||
           (insert && &use == &insert.getDestMutable()) ||
           (user && !user.getNumReductionLoops() && !onlyMoves(user));
  });
}

std::vector<Tap> npu::findTaps(func::FuncOp function,
                               ArrayRef<LayerInfoAttr> layers, bool atNames) {
  DenseMap<Location, StringRef> rows;
  for (LayerInfoAttr layer : layers)
    rows[layer.getLocation()] = layer.getName();

  // The tensors that depend on arguments; and of those that wait for the end of
  // their layer, the row of the report that they are a part of.
  DenseSet<Value> varying(llvm::from_range, function.getArguments());
  DenseMap<Value, StringRef> pending;
  std::vector<Tap> taps;
  for (Operation &op : function.front()) {
    bool varies = false, isPending = false;
    StringRef name = getSourceName(&op), row = rows.lookup(op.getLoc());
    op.walk([&](Operation *nested) {
      for (Value operand : nested->getOperands()) {
        varies |= varying.contains(operand);
        isPending |= pending.contains(operand);
        row = row.empty() ? pending.lookup(operand) : row;
      }
    });
    if (!varies)
      continue;
    varying.insert_range(op.getResults());
    for (Value result : op.getResults()) {
      if (result.use_empty() || !isa<RankedTensorType>(result.getType()))
        continue;
      bool isOfLayer =
               !onlyMoves(&op) || isPending || (atNames && !name.empty()),
           endsLayer = isOfLayer && !isInterior(result, atNames);
      StringRef label = !name.empty()  ? name
                        : !row.empty() ? row
                                       : op.getName().stripDialect();
      if (isOfLayer && !endsLayer)
        pending[result] = row;
      if (endsLayer || isRounded(result))
        taps.push_back({result, label.str(), endsLayer});
    }
  }
  return taps;
}

void npu::returnTaps(func::FuncOp function, ArrayRef<Tap> taps) {
  auto values = llvm::map_to_vector(taps, std::mem_fn(&Tap::value));
  Operation *terminator = function.front().getTerminator();
  terminator->insertOperands(0, values);
  MLIRContext *context = function.getContext();
  function.setType(FunctionType::get(context, function.getArgumentTypes(),
                                     terminator->getOperandTypes()));
  function.removeResAttrsAttr();

  NPUDialect::SignatureAttrHelper signature(context);
  auto declared = cast<FunctionType>(signature.getAttr(function).getValue());
  SmallVector<Type> results(ValueRange(values).getTypes());
  llvm::append_range(results, declared.getResults());
  signature.setAttr(function, TypeAttr::get(FunctionType::get(
                                  context, declared.getInputs(), results)));
}
