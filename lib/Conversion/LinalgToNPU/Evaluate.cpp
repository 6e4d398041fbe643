//===- Evaluate.cpp - Runs a scalar body at compile time ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Evaluate.h"
#include "Constants.h"
#include "Movement.h"

#include "npu/Dialect/Buffers.h"
#include "npu/Transforms/StandIns.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace npu;

/// Returns true if `op` gives the same bits on every host. The folders of
/// transcendentals call the C library, which does not.
static bool isExact(Operation *op) {
  return (isa<arith::ArithDialect>(op->getDialect()) &&
          op->hasTrait<OpTrait::Tensorizable>()) ||
         isa<math::AbsFOp, math::AbsIOp, math::CeilOp, math::FloorOp,
             math::RoundEvenOp, math::RoundOp, math::RsqrtOp, math::SqrtOp,
             math::TruncOp>(op);
}

/// Folds the ops whose own folders take no tensors, or only exact results.
static Attribute foldFloats(Operation *op,
                            ArrayRef<DenseElementsAttr> operands) {
  auto type = cast<ShapedType>(op->getResult(0).getType());
  if (auto compare = dyn_cast<arith::CmpFOp>(op)) {
    SmallVector<bool> results;
    for (auto [lhs, rhs] : llvm::zip_equal(operands[0].getValues<APFloat>(),
                                           operands[1].getValues<APFloat>()))
      results.push_back(
          arith::applyCmpPredicate(compare.getPredicate(), lhs, rhs));
    return DenseElementsAttr::get(type, results);
  }
  Type element = type.getElementType();
  if (auto round = dyn_cast<arith::TruncFOp>(op);
      round && !round.getRoundingmode())
    return operands[0].mapValues(element, [&](APFloat value) {
      bool losesInfo;
      value.convert(cast<FloatType>(element).getFloatSemantics(),
                    APFloat::rmNearestTiesToEven, &losesInfo);
      return value.bitcastToAPInt();
    });
  if (isa<math::RsqrtOp>(op) && element.isF32())
    return operands[0].mapValues(element, [](const APFloat &value) {
      return APInt::floatToBits(1 / std::sqrt(value.convertToFloat()));
    });
  return {};
}

namespace {
/// Evaluates a value of a scalar body at many points at once, with the folders
/// of its ops.
class Evaluator {
public:
  Evaluator(linalg::LinalgOp op, ConstantLookup lookUp)
      : op(op), lookUp(lookUp), extents(op.getStaticLoopRanges()),
        shape(extents.size(), 1), builder(op.getContext()) {
    builder.setInsertionPointToEnd(&scratch);
  }

  /// Returns the elements, with a size of 1 for each loop that does not matter.
  ElementsAttr run(Value value);

private:
  /// Collects what `value` is computed from. Fails if any of it is unknown.
  LogicalResult collect(Value value);
  std::optional<TensorView> getSource(Value value);
  DenseElementsAttr getIndices(unsigned loop);
  LogicalResult fold(Operation *scalarOp);
  void set(Value value, TypedAttr elements) {
    known.map(value, arith::ConstantOp::create(builder, op.getLoc(), elements));
  }

  linalg::LinalgOp op;
  ConstantLookup lookUp;
  SmallVector<int64_t> extents, shape;
  SmallVector<std::pair<Value, TensorView>, 2> sources;
  DenseSet<Operation *> needed;
  /// Holds a constant tensor for each value that is known.
  Block scratch;
  OpBuilder builder;
  IRMapping known;
};
} // namespace

std::optional<TensorView> Evaluator::getSource(Value value) {
  if (TypedAttr scalar = getConstantValue(value))
    return TensorView::getSplat(extents, scalar);
  OpOperand *operand = getOperandOf(op, value);
  FailureOr<LinearMap> map =
      operand ? getLinearMap(op.getMatchingIndexingMap(operand)) : LinearMap();
  if (failed(map) || (operand && op.isDpsInit(operand) && !isPointwise(op)))
    return std::nullopt;
  std::optional<TensorView> view = lookUp(operand ? operand->get() : value);
  return view ? std::optional(view->index(*map, extents)) : std::nullopt;
}

LogicalResult Evaluator::collect(Value value) {
  SetVector<Value> values;
  values.insert(value);
  for (size_t i = 0; i < values.size(); ++i) {
    Operation *source = values[i].getDefiningOp();
    if (!isSupportedElementType(values[i].getType()))
      return failure();
    if (source && source->getBlock() == op.getBlock() &&
        !isa<arith::ConstantOp>(source)) {
      if (auto index = dyn_cast<linalg::IndexOp>(source))
        shape[index.getDim()] = extents[index.getDim()];
      else if (!isExact(source))
        return failure();
      needed.insert(source);
      values.insert_range(source->getOperands());
      continue;
    }
    std::optional<TensorView> view = getSource(values[i]);
    if (!view)
      return failure();
    for (auto [loop, size] : llvm::enumerate(shape))
      size = view->variesAlong(loop) ? extents[loop] : size;
    sources.emplace_back(values[i], *view);
  }
  return success();
}

DenseElementsAttr Evaluator::getIndices(unsigned loop) {
  int64_t repeats = llvm::product_of(ArrayRef(shape).drop_front(loop + 1));
  auto indices =
      llvm::map_to_vector(llvm::seq(llvm::product_of(shape)),
                          [&](int64_t i) { return i / repeats % shape[loop]; });
  return DenseElementsAttr::get(
      RankedTensorType::get(shape, builder.getIndexType()), ArrayRef(indices));
}

LogicalResult Evaluator::fold(Operation *scalarOp) {
  if (auto index = dyn_cast<linalg::IndexOp>(scalarOp))
    return set(index, getIndices(index.getDim())), success();
  Operation *copy = builder.clone(*scalarOp, known);
  for (Value result : copy->getResults())
    result.setType(RankedTensorType::get(shape, result.getType()));
  SmallVector<DenseElementsAttr> operands;
  for (Value operand : copy->getOperands())
    if (!matchPattern(operand, m_Constant(&operands.emplace_back())))
      return failure();
  if (Attribute folded = foldFloats(copy, operands))
    return set(scalarOp->getResult(0), cast<TypedAttr>(folded)), success();
  SmallVector<Value> results;
  if (failed(builder.tryFold(copy, results)) || results.empty())
    return failure();
  known.map(scalarOp->getResults(), results);
  return success();
}

ElementsAttr Evaluator::run(Value value) {
  if (failed(collect(value)) || llvm::product_of(shape) > kMaxEvaluatedElements)
    return {};
  // Stand-ins give a stand-in, if the ops fold at a sample of the points.
  auto type = RankedTensorType::get(shape, value.getType());
  bool isSample = type.getNumElements() > 1 &&
                  llvm::any_of(sources, [](const auto &source) {
                    return isStandIn(source.second);
                  });
  if (isSample)
    llvm::fill(shape, 1);
  for (auto &[source, view] : sources) {
    view.shape = shape;
    set(source, getElements(view));
  }
  for (Operation &scalarOp : *op.getBlock())
    if (needed.contains(&scalarOp) && failed(fold(&scalarOp)))
      return {};
  DenseElementsAttr elements;
  (void)matchPattern(known.lookup(value), m_Constant(&elements));
  if (isSample && elements)
    return createStandIn(type);
  return elements;
}

std::optional<TensorView> npu::evaluate(OpBuilder &builder, linalg::LinalgOp op,
                                        Value value, ConstantLookup lookUp) {
  ElementsAttr elements = Evaluator(op, lookUp).run(value);
  if (!elements)
    return std::nullopt;
  return createConstant(builder, op.getLoc(), elements)
      .broadcast(op.getStaticLoopRanges());
}
