//===- Constants.cpp - Computes at compile time ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Constants.h"
#include "Movement.h"

#include "npu/Dialect/Buffers.h"
#include "npu/Dialect/NPU.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace npu;

//===----------------------------------------------------------------------===//
// Moving elements
//===----------------------------------------------------------------------===//

/// Only elements that fill their bytes lie alike in buffers and in attributes.
bool npu::isConstant(const TensorView &view) {
  Type type = view.elementType;
  return view.splat || (view.root.getDefiningOp<npu::ConstantOp>() &&
                        (type.isIndex() || type.getIntOrFloatBitWidth() ==
                                               8 * getElementBytes(type)));
}

TensorView npu::createConstant(OpBuilder &builder, Location loc,
                               TypedAttr value) {
  ArrayRef<int64_t> shape = getShape(value.getType());
  auto elements = dyn_cast<ElementsAttr>(value);
  if (!elements)
    return TensorView::getSplat(shape, value);
  if (auto splat = dyn_cast<SplatElementsAttr>(value))
    return TensorView::getSplat(shape, splat.getSplatValue<TypedAttr>());
  return TensorView::getDense(npu::ConstantOp::create(builder, loc, elements),
                              shape);
}

bool npu::canFold(const TensorView &layout, ArrayRef<Part> parts) {
  constexpr int64_t kMaxGrowth = 16;
  int64_t numStored = 0;
  for (const Part &part : parts) {
    if (part.from.splat)
      continue;
    if (!isConstant(part.from) || part.from.isBroadcast())
      return false;
    numStored += llvm::product_of(part.from.shape);
  }
  return numStored && llvm::product_of(layout.shape) <= kMaxGrowth * numStored;
}

/// Copies dimension `dim` of `part` and those within, by strides in bytes.
static void copyRuns(size_t dim, const Part &part, const char *from, char *to,
                     int64_t runBytes) {
  if (dim == part.to.shape.size()) {
    std::copy_n(from, runBytes, to);
    return;
  }
  for (int64_t i = 0; i < part.to.shape[dim]; ++i)
    copyRuns(dim + 1, part, from + i * part.from.strides[dim],
             to + i * part.to.strides[dim], runBytes);
}

static void copyPart(Part part, char *destination) {
  if (part.to.isEmpty())
    return;
  Type type = part.from.elementType;
  ElementsAttr source =
      part.from.splat
          ? DenseElementsAttr::get(RankedTensorType::get({}, type),
                                   part.from.splat)
          : part.from.root.getDefiningOp<npu::ConstantOp>().getValue();
  std::vector<char> storage;
  int64_t elementBytes = getElementBytes(type), run = 1;
  part.from = *part.from.reshape(part.to.shape);
  // Dimensions that are contiguous on both sides are copied at once.
  SmallVector<int64_t> &shape = part.to.shape;
  while (!shape.empty() &&
         (shape.back() == 1 || (part.from.strides[shape.size() - 1] == run &&
                                part.to.strides[shape.size() - 1] == run)))
    run *= shape.pop_back_val();
  for (size_t dim = 0; dim < shape.size(); ++dim) {
    part.from.strides[dim] *= elementBytes;
    part.to.strides[dim] *= elementBytes;
  }
  copyRuns(0, part,
           getBytes(source, storage)->data() + part.from.offset * elementBytes,
           destination + part.to.offset * elementBytes, run * elementBytes);
}

DenseElementsAttr npu::foldParts(const TensorView &layout,
                                 ArrayRef<Part> parts) {
  auto type = RankedTensorType::get(layout.shape, layout.elementType);
  std::vector<char> bytes(getDenseBytes(type));
  for (const Part &part : parts)
    copyPart(part, bytes.data());
  return DenseElementsAttr::getFromRawBuffer(type, bytes);
}

DenseElementsAttr npu::getElements(const TensorView &view) {
  if (view.splat)
    return DenseElementsAttr::get(
        RankedTensorType::get(view.shape, view.elementType), view.splat);
  auto layout = TensorView::getLayout(view.shape, view.elementType);
  return foldParts(layout, Part{view, layout});
}

void npu::copyElements(const TensorView &view, void *destination) {
  copyPart({view, TensorView::getLayout(view.shape, view.elementType)},
           static_cast<char *>(destination));
}

//===----------------------------------------------------------------------===//
// Evaluating a body
//===----------------------------------------------------------------------===//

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
  DenseElementsAttr run(Value value);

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
  if (TypedAttr scalar; matchPattern(value, m_Constant(&scalar)))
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

DenseElementsAttr Evaluator::run(Value value) {
  // Folders are slow, and the context keeps each tensor that they make.
  constexpr int64_t kMaxElements = 1 << 16;
  if (failed(collect(value)) || llvm::product_of(shape) > kMaxElements)
    return {};
  for (auto &[source, view] : sources) {
    view.shape = shape;
    set(source, getElements(view));
  }
  for (Operation &scalarOp : *op.getBlock())
    if (needed.contains(&scalarOp) && failed(fold(&scalarOp)))
      return {};
  DenseElementsAttr elements;
  (void)matchPattern(known.lookup(value), m_Constant(&elements));
  return elements;
}

std::optional<TensorView> npu::evaluate(OpBuilder &builder, linalg::LinalgOp op,
                                        Value value, ConstantLookup lookUp) {
  DenseElementsAttr elements = Evaluator(op, lookUp).run(value);
  if (!elements)
    return std::nullopt;
  return createConstant(builder, op.getLoc(), elements)
      .broadcast(op.getStaticLoopRanges());
}
