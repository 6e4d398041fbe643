//===- Constants.cpp - Computes at compile time ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Constants.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace npu;

/// Only elements that fill their bytes lie alike in buffers and in attributes.
static bool isWholeBytesConstant(const TensorView &view) {
  Type type = view.elementType;
  return view.root.getDefiningOp<npu::ConstantOp>() &&
         (type.isIndex() ||
          type.getIntOrFloatBitWidth() == 8 * getElementBytes(type));
}

bool npu::canFold(const TensorView &layout, ArrayRef<Part> parts) {
  constexpr int64_t kMaxGrowth = 16;
  int64_t numStored = 0;
  for (const Part &part : parts) {
    if (part.from.splat)
      continue;
    if (!isWholeBytesConstant(part.from) || part.from.isBroadcast())
      return false;
    numStored += llvm::product_of(part.from.shape);
  }
  return numStored && llvm::product_of(layout.shape) <= kMaxGrowth * numStored;
}

/// Copies the elements of `part` from dimension `dim` inwards.
static void copyElements(const Part &part, const char *from, char *to,
                         int64_t elementBytes, size_t dim = 0) {
  if (dim == part.to.shape.size()) {
    std::copy_n(from, elementBytes, to);
    return;
  }
  for (int64_t i = 0; i < part.to.shape[dim]; ++i)
    copyElements(part, from + i * part.from.strides[dim] * elementBytes,
                 to + i * part.to.strides[dim] * elementBytes, elementBytes,
                 dim + 1);
}

DenseElementsAttr npu::foldParts(const TensorView &layout,
                                 ArrayRef<Part> parts) {
  auto type = RankedTensorType::get(layout.shape, layout.elementType);
  int64_t elementBytes = getElementBytes(layout.elementType);
  std::vector<char> bytes(getDenseBytes(type)), storage;
  for (const Part &part : parts) {
    if (part.to.isEmpty())
      continue;
    ElementsAttr source =
        part.from.splat
            ? DenseElementsAttr::get(type.clone(ArrayRef<int64_t>()),
                                     part.from.splat)
            : part.from.root.getDefiningOp<npu::ConstantOp>().getValue();
    copyElements({*part.from.reshape(part.to.shape), part.to},
                 getBytes(source, storage)->data() +
                     part.from.offset * elementBytes,
                 &bytes[part.to.offset * elementBytes], elementBytes);
  }
  return DenseElementsAttr::getFromRawBuffer(type, bytes);
}

Evaluator::Evaluator(MLIRContext *context, ArrayRef<int64_t> shape)
    : shape(shape), builder(context) {
  builder.setInsertionPointToEnd(&scratch);
}

void Evaluator::set(Value value, TypedAttr elements) {
  if (!isa<ElementsAttr>(elements))
    elements = DenseElementsAttr::get(
        RankedTensorType::get(shape, elements.getType()), elements);
  known.map(value,
            arith::ConstantOp::create(builder, value.getLoc(), elements));
}

DenseElementsAttr Evaluator::get(Value value) const {
  DenseElementsAttr elements;
  if (Value tensor = known.lookupOrNull(value))
    (void)matchPattern(tensor, m_Constant(&elements));
  return elements;
}

void Evaluator::evaluate(Operation &op) {
  for (Value operand : op.getOperands())
    if (TypedAttr scalar; !known.contains(operand) &&
                          isSupportedElementType(operand.getType()) &&
                          matchPattern(operand, m_Constant(&scalar)))
      set(operand, scalar);
  // The folders of transcendentals call the C library, which varies by host.
  bool isExact = isa<arith::ArithDialect>(op.getDialect()) ||
                 isa<math::SqrtOp, math::RsqrtOp>(op);
  if (!isExact || !op.hasTrait<OpTrait::Tensorizable>() ||
      !llvm::all_of(op.getOperands(),
                    [&](Value operand) { return known.contains(operand); }))
    return;
  Operation *copy = builder.clone(op, known);
  for (Value result : copy->getResults())
    result.setType(RankedTensorType::get(shape, result.getType()));
  SmallVector<Value> results;
  if (succeeded(builder.tryFold(copy, results)))
    for (auto [result, folded] : llvm::zip(op.getResults(), results))
      known.map(result, folded);
}

void Evaluator::run(Block &body) {
  for (Operation &op : body)
    evaluate(op);
}

DenseElementsAttr npu::foldElementwise(TensorStore &store,
                                       const VectorMatch &match) {
  // Folders are slow, and the context keeps each tensor that they make.
  constexpr int64_t kMaxElements = 1 << 16;
  linalg::LinalgOp op = match.op;
  SmallVector<int64_t> extents = op.getStaticLoopRanges();
  if (match.accumulates || op->getNumResults() != 1 ||
      llvm::product_of(extents) > kMaxElements ||
      !op.getMatchingIndexingMap(op.getDpsInitOperand(0)).isIdentity())
    return {};

  SmallVector<TensorView, 2> views;
  for (OpOperand *input : match.inputs) {
    views.push_back(store.get(input->get())
                        .index(match.maps[input->getOperandNumber()], extents));
    if (!views.back().splat && !isWholeBytesConstant(views.back()))
      return {};
  }
  // A result that is larger than its inputs is better computed than stored.
  if (llvm::all_of(views, std::mem_fn(&TensorView::isBroadcast)))
    return {};

  Evaluator evaluator(op.getContext(), extents);
  for (auto [input, view] : llvm::zip_equal(match.inputs, views)) {
    auto layout = TensorView::getLayout(extents, view.elementType);
    evaluator.set(op.getMatchingBlockArgument(input),
                  view.splat
                      ? view.splat
                      : TypedAttr(foldParts(layout, Part{view, layout})));
  }
  evaluator.run(*op.getBlock());
  return evaluator.get(op.getBlock()->getTerminator()->getOperand(0));
}
