//===- LinalgOps.cpp - The ops of linalg ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// A named op is run as a generic one is, by its maps and its body.

#include "AffineMaps.h"
#include "LoopNest.h"
#include "Products.h"
#include "WideSums.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace npu;
using namespace npu::reference;

/// Returns the size of each loop, which is that of the dimensions that it
/// indexes by itself.
static FailureOr<Shape> getLoopSizes(linalg::LinalgOp op, Operands &in,
                                     ArrayRef<AffineMap> maps) {
  Shape sizes(op.getNumLoops(), -1);
  for (auto [operand, map] : llvm::zip_equal(in.getAll(), maps)) {
    for (auto [expr, size] :
         llvm::zip_equal(map.getResults(), operand.getShape())) {
      auto dim = dyn_cast<AffineDimExpr>(expr);
      if (!dim)
        continue;
      int64_t known = std::exchange(sizes[dim.getPosition()], size);
      if (known >= 0 && known != size)
        return emitMisfit(op.getLoc(), known, size);
    }
  }
  return sizes;
}

namespace {
/// A body that ends in `yield(accumulator + lhs * rhs)`, where each factor is
/// an elementwise function of one tensor, such as its extension less a zero
/// point.
struct Contraction {
  Operation *product;
  /// Which input each factor comes from.
  unsigned lhsInput, rhsInput;
};
} // namespace

static std::optional<Contraction> matchContraction(linalg::LinalgOp op,
                                                   const LoopNest &nest) {
  Block &body = *op.getBlock();
  Operation *sum = body.getTerminator()->getPrevNode(),
            *product = sum ? sum->getPrevNode() : nullptr;
  if (nest.outputs.size() != 1 || !op.getNumReductionLoops() ||
      !nest.outputs.front().map.isProjectedPermutation() ||
      !isa_and_nonnull<arith::MulFOp, arith::MulIOp>(product) ||
      !isa<arith::AddFOp, arith::AddIOp>(sum) ||
      body.getTerminator()->getOperand(0) != sum->getResult(0))
    return std::nullopt;
  Value accumulator = body.getArguments().back();
  if (!accumulator.hasOneUse() ||
      !llvm::is_contained(sum->getOperands(), accumulator) ||
      !llvm::is_contained(sum->getOperands(), product->getResult(0)))
    return std::nullopt;

  DenseMap<Value, unsigned> sources;
  for (auto [index, input] : llvm::enumerate(nest.inputs))
    if (input.array.getRank())
      sources[body.getArgument(index)] = index;
  for (Operation &step :
       llvm::make_range(body.begin(), product->getIterator())) {
    if (isa<arith::ConstantOp>(step))
      continue;
    if (!step.hasTrait<OpTrait::Elementwise>() || step.getNumResults() != 1)
      return std::nullopt;
    for (Value operand : step.getOperands()) {
      if (isa<ShapedType>(operand.getType()))
        return std::nullopt;
      if (!sources.contains(operand))
        continue;
      unsigned source = sources.at(operand);
      if (sources.try_emplace(step.getResult(0), source).first->second !=
          source)
        return std::nullopt;
    }
  }
  auto lhs = sources.find(product->getOperand(0)),
       rhs = sources.find(product->getOperand(1));
  if (lhs == sources.end() || rhs == sources.end())
    return std::nullopt;
  return Contraction{product, lhs->second, rhs->second};
}

/// Computes the factors once for each element of their tensors, rather than for
/// each point. `views` are those of the two factors and of the sums.
static FailureOr<Arrays> contract(Interpreter &interpreter, LoopNest &nest,
                                  Operation *product, ArrayRef<View> views) {
  Arrays arguments;
  for (const Access &input : nest.inputs)
    arguments.push_back(input.array);
  arguments.emplace_back();
  if (failed(interpreter.runUpTo(product, std::move(arguments))))
    return failure();
  Arrays factors = *interpreter.get(product->getOperands());
  interpreter.release(*product->getBlock());
  Array &sums = nest.outputs.front().array;
  addProducts(factors[0], views[0], factors[1], views[1], sums, views[2]);
  return Arrays{sums};
}

static FailureOr<Arrays> runStructured(Operation *operation, Operands &in) {
  auto op = cast<linalg::LinalgOp>(operation);
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  FailureOr<Shape> sizes = getLoopSizes(op, in, maps);
  if (failed(sizes))
    return failure();
  LoopNest nest{op->getRegion(0), *sizes};
  for (auto [operand, map] : llvm::zip_equal(op->getOpOperands(), maps))
    (op.isDpsInit(&operand) ? nest.outputs : nest.inputs)
        .push_back({in.take(operand), map});

  for (auto [index, output] : llvm::enumerate(nest.outputs)) {
    narrow(output.array);
    if (!isHalfSum(op, index))
      continue;
    widen(output.array);
    for (Access &input : nest.inputs)
      widen(input.array);
  }

  if (std::optional<Contraction> match = matchContraction(op, nest)) {
    SmallVector<View, 3> views;
    for (const Access *access :
         {&nest.inputs[match->lhsInput], &nest.inputs[match->rhsInput],
          &nest.outputs.front()})
      if (auto view = getView(access->map, *sizes, access->array.getShape()))
        views.push_back(*view);
    if (views.size() == 3)
      return contract(in.interpreter, nest, match->product, views);
  }
  return runLoops(in.interpreter, std::move(nest));
}

static Array runSoftmax(linalg::SoftmaxOp op, Operands &in) {
  const Array &input = in[op.getInput()];
  Array result(getResultType(op), input.getShape());
  View starts = View::of(input.getShape());
  int64_t length = std::exchange(starts.sizes[op.getDimension()], 1),
          stride = starts.strides[op.getDimension()];
  MutableArrayRef<Cell> cells = result.edit();
  std::vector<double> line(length);
  for (Odometer point(starts.sizes); point; ++point) {
    int64_t start = starts.locate(*point);
    double greatest = -INFINITY, sum = 0;
    for (auto [index, value] : llvm::enumerate(line)) {
      value = toReal(input.getCells()[start + index * stride]);
      greatest = maximum(greatest, value);
    }
    for (double &value : line) {
      value = std::exp(value - greatest);
      sum += value;
    }
    for (auto [index, value] : llvm::enumerate(line))
      cells[start + index * stride] = toCell(value / sum);
  }
  Format(result).fit(cells);
  return result;
}

namespace {
/// An unpacked tensor, padded to whole tiles, as its packed form walks it.
struct Tiling {
  Shape paddedShape;
  View view;
};
} // namespace

template <typename Op>
static FailureOr<Tiling> getTiling(Op op, ArrayRef<int64_t> packedShape,
                                   ArrayRef<int64_t> unpackedShape) {
  int64_t rank = unpackedShape.size();
  Shape order(op.getOuterDimsPerm());
  if (order.empty())
    llvm::append_range(order, llvm::seq(rank));
  ArrayRef<int64_t> tiledDims = op.getInnerDimsPos(),
                    tileSizes = packedShape.drop_front(rank);
  Shape steps(rank, 1), padded(rank);
  for (auto [dim, size] : llvm::zip_equal(tiledDims, tileSizes))
    steps[dim] = size;
  for (auto [dim, count] : llvm::zip(order, packedShape)) {
    padded[dim] = count * steps[dim];
    if (padded[dim] < unpackedShape[dim])
      return emitMisfit(op.getLoc(), packedShape, unpackedShape);
  }

  View whole = View::of(padded), view;
  for (auto [dim, count] : llvm::zip(order, packedShape))
    view.insertLoop(view.sizes.size(), count, whole.strides[dim] * steps[dim]);
  for (auto [dim, size] : llvm::zip_equal(tiledDims, tileSizes))
    view.insertLoop(view.sizes.size(), size, whole.strides[dim]);
  return Tiling{padded, view};
}

static FailureOr<Array> runPack(linalg::PackOp op, Operands &in) {
  const Array &source = in[op.getSource()];
  FailureOr<Tiling> tiling =
      getTiling(op, in[op.getDest()].getShape(), source.getShape());
  if (failed(tiling))
    return failure();
  Array padded(source.getElementType(), tiling->paddedShape,
               op.getPaddingValue() ? in[op.getPaddingValue()].front() : 0);
  place(source, padded, {});
  return read(padded, tiling->view);
}

static FailureOr<Array> runUnPack(linalg::UnPackOp op, Operands &in) {
  const Array &source = in[op.getSource()];
  ArrayRef<int64_t> shape = in[op.getDest()].getShape();
  FailureOr<Tiling> tiling = getTiling(op, source.getShape(), shape);
  if (failed(tiling))
    return failure();
  Array padded(source.getElementType(), tiling->paddedShape);
  transfer(source, View::of(source.getShape()), padded, tiling->view);
  return read(padded, View::of(tiling->paddedShape).slice({}, shape));
}

void reference::addLinalgOps(OpTable &ops) {
  ops.structured = runStructured;
  ops.add(runSoftmax);
  ops.add(runPack);
  ops.add(runUnPack);
}
