//===- Taps.cpp - The tensors that end the layers of a source -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Taps.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace npu;

static bool isReal(Type type) {
  return isa<FloatType>(getElementTypeOrSelf(type));
}

/// Returns true if `op` gives whole numbers as floats.
static bool dropsFraction(Operation *op) {
  return isa<math::CeilOp, math::FloorOp, math::RoundOp, math::RoundEvenOp,
             math::TruncOp, tosa::CeilOp, tosa::FloorOp>(op);
}

bool npu::roundsToIntegers(Operation *op) {
  auto linalgOp = dyn_cast<linalg::LinalgOp>(op);
  if ((!linalgOp && op->getNumRegions()) || isa<func::CallOp>(op) ||
      llvm::none_of(op->getResultTypes(), llvm::IsaPred<TensorType>) ||
      llvm::none_of(op->getOperandTypes(), isReal))
    return false;
  return !llvm::all_of(op->getResultTypes(), isReal) || dropsFraction(op) ||
         (linalgOp &&
          llvm::any_of(llvm::make_pointer_range(*linalgOp.getBlock()),
                       dropsFraction));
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
  return isa<tensor::CastOp, tensor::CollapseShapeOp, tensor::ExpandShapeOp,
             tensor::ReshapeOp, tosa::IdentityOp, tosa::ReshapeOp>(op);
}

/// Returns true if `op` gives elements of one tensor, with at most a constant
/// around them.
static bool onlyMoves(Operation *op) {
  auto linalgOp = dyn_cast<linalg::LinalgOp>(op);
  return isReshape(op) ||
         isa<tensor::ExtractSliceOp, tensor::PadOp, tosa::PadOp,
             tosa::ReverseOp, tosa::SliceOp, tosa::TileOp, tosa::TransposeOp>(
             op) ||
         (linalgOp && llvm::hasSingleElement(*linalgOp.getBlock()));
}

/// Returns true if `op` computes each element by itself.
static bool isElementwise(Operation *op) {
  if (auto linalgOp = dyn_cast<linalg::LinalgOp>(op))
    return !linalgOp.getNumReductionLoops() && !onlyMoves(op);
  return op->hasTrait<OpTrait::Elementwise>() ||
         op->hasTrait<OpTrait::tosa::TosaElementwiseOperator>() ||
         isa<tosa::CastOp, tosa::MulOp, tosa::NegateOp, tosa::RescaleOp,
             tosa::TableOp>(op);
}

/// Returns true if `value` may be within the chain of casts with which TFLite
/// quantises. That saturates only as long as nothing else uses a part of it.
static bool isWithinQuantization(Value value) {
  if (!getElementTypeOrSelf(value).isInteger(32) || !value.hasOneUse())
    return false;
  Operation *user = *value.user_begin();
  if (isa<tosa::AddOp>(user) && user->hasOneUse())
    user = *user->user_begin();
  return isa<tosa::CastOp>(user);
}

/// Returns true if the users of `value` go on with its layer.
static bool isInterior(Value value, bool atNames) {
  if (isWithinQuantization(value))
    return true;
  if (StringRef name = getSourceName(value.getDefiningOp());
      atNames && !name.empty())
    return llvm::all_of(value.getUsers(), [&](Operation *user) {
      return !isa<func::ReturnOp>(user) && getSourceName(user) == name;
    });
  // What follows a convolution may use its result twice, as a swish does.
  return llvm::all_of(value.getUses(), [&](OpOperand &use) {
    auto insert = dyn_cast<tensor::InsertSliceOp>(use.getOwner());
    return (value.hasOneUse() && isReshape(use.getOwner())) ||
           (insert && &use == &insert.getDestMutable()) ||
           isa<tensor::DimOp>(use.getOwner()) || isElementwise(use.getOwner());
  });
}

void npu::inlineCalls(func::FuncOp function) {
  SymbolTableCollection symbols;
  for (Operation *op = &function.front().front(); op;) {
    auto call = dyn_cast<func::CallOp>(op);
    auto callee = call ? symbols.lookupNearestSymbolFrom<func::FuncOp>(
                             call, call.getCalleeAttr())
                       : func::FuncOp();
    if (!callee || !callee.getBody().hasOneBlock()) {
      op = op->getNextNode();
      continue;
    }
    IRMapping mapping;
    mapping.map(callee.getArguments(), call.getOperands());
    OpBuilder builder(call.getContext());
    builder.setInsertionPointAfter(call);
    for (Operation &nested : callee.front().without_terminator())
      builder.clone(nested, mapping)
          ->setLoc(CallSiteLoc::get(nested.getLoc(), call.getLoc()));
    for (auto [result, returned] : llvm::zip_equal(
             call.getResults(), callee.front().getTerminator()->getOperands()))
      result.replaceAllUsesWith(mapping.lookup(returned));
    op = call->getNextNode();
    call.erase();
  }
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
    // Shapes are the same in every run.
    if (!varies || isa<tensor::DimOp>(op))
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
  for (func::ReturnOp op : function.getOps<func::ReturnOp>())
    op->insertOperands(0, values);
  auto addResults = [&](FunctionType type) {
    SmallVector<Type> results(ValueRange(values).getTypes());
    llvm::append_range(results, type.getResults());
    return type.clone(type.getInputs(), results);
  };
  function.removeResAttrsAttr();
  function.setType(addResults(function.getFunctionType()));

  NPUDialect::SignatureAttrHelper signature(function.getContext());
  if (TypeAttr declared = signature.getAttr(function))
    signature.setAttr(function, TypeAttr::get(addResults(
                                    cast<FunctionType>(declared.getValue()))));
}
