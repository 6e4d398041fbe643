//===- TensorOps.cpp - The ops of tensor and bufferization ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TensorOps.h"

#include "LoopNest.h"
#include "View.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/BuiltinOps.h"

using namespace mlir;
using namespace npu;
using namespace npu::reference;

/// Returns the result of `op` filled with one element. `dynamicSizes` are the
/// sizes that its type leaves open.
static FailureOr<Array> makeResult(Operation *op, ArrayRef<Array> dynamicSizes,
                                   Cell fill = 0) {
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  Shape shape(type.getShape());
  for (int64_t &size : shape) {
    if (ShapedType::isDynamic(size))
      size = dynamicSizes.consume_front().front();
    if (size < 0)
      return emitError(op->getLoc())
             << "in the reference, this tensor has the size " << size
             << "; make it 0 or more";
  }
  return Array(type.getElementType(), shape, fill);
}

/// Fills `array` with what `body` makes of the indices of each element.
static FailureOr<Array> generate(Interpreter &interpreter, Region &body,
                                 Array array) {
  LoopNest nest{
      .body = body, .sizes = Shape(array.getShape()), .takesIndices = true};
  nest.outputs.push_back(
      {std::move(array), AffineMap::getMultiDimIdentityMap(nest.sizes.size(),
                                                           body.getContext())});
  FailureOr<Arrays> results = runLoops(interpreter, std::move(nest));
  if (failed(results))
    return failure();
  return results->front();
}

static FailureOr<Array> runPad(tensor::PadOp op, Operands &in) {
  const Array &source = in[op.getSource()];
  Shape low = in.getIntegers(op.getMixedLowPad()),
        high = in.getIntegers(op.getMixedHighPad());
  for (int64_t amount : llvm::concat<int64_t>(low, high))
    if (amount < 0)
      return emitError(op.getLoc())
             << "in the reference, the padding of " << amount
             << " is negative; use 'tensor.extract_slice'";
  FailureOr<Array> result =
      generate(in.interpreter, op.getRegion(), pad(source, low, high, 0));
  if (succeeded(result))
    place(source, *result, low);
  return result;
}

/// Returns the slice that `op` names. One that would leave the tensor is moved
/// back into it.
static FailureOr<View> getSlice(OffsetSizeAndStrideOpInterface op,
                                const Operands &in, ArrayRef<int64_t> shape) {
  Shape starts = in.getIntegers(op.getMixedOffsets()),
        sizes = in.getIntegers(op.getMixedSizes()),
        steps = in.getIntegers(op.getMixedStrides());
  for (auto [start, size, step, extent] :
       llvm::zip_equal(starts, sizes, steps, shape)) {
    if (!size)
      continue;
    int64_t reach = 0;
    if (size < 0 || llvm::MulOverflow(size - 1, step, reach) ||
        getMagnitude(reach) >= uint64_t(extent))
      return emitMisfit(op.getLoc(), sizes, shape);
    start = std::max(clampIndex(start, extent - std::max<int64_t>(reach, 0)),
                     -reach);
  }
  if (llvm::is_contained(sizes, 0))
    return View::repeating(sizes);
  return View::of(shape).slice(starts, sizes, steps);
}

static FailureOr<Array> extractSlice(tensor::ExtractSliceOp op, Operands &in) {
  const Array &source = in[op.getSource()];
  FailureOr<View> slice = getSlice(op, in, source.getShape());
  if (failed(slice))
    return failure();
  // The result leaves out some of the sizes that are the constant 1. Which ones
  // makes no difference to the order of the elements.
  ArrayRef<int64_t> kept = op.getType().getShape();
  Shape shape;
  for (auto [declared, size] :
       llvm::zip_equal(op.getStaticSizes(), slice->sizes)) {
    if (declared == 1 && (kept.empty() || kept.front() != 1))
      continue;
    shape.push_back(size);
    kept = kept.drop_front();
  }
  return reshape(op.getLoc(), read(source, *slice), shape);
}

LogicalResult reference::insertSlice(OffsetSizeAndStrideOpInterface op,
                                     const Operands &in, Array &whole) {
  const Array &part = in.getAll().front();
  FailureOr<View> slice = getSlice(op, in, whole.getShape());
  if (failed(slice) || failed(reshape(op.getLoc(), part, slice->sizes)))
    return failure();
  transfer(part, View::of(slice->sizes), whole, *slice);
  return success();
}

static void addCreation(OpTable &ops) {
  ops.add([](tensor::EmptyOp op, Operands &in) {
    return makeResult(op, in.getAll());
  });
  ops.add([](tensor::SplatOp op, Operands &in) {
    return makeResult(op, in[op.getDynamicSizes()], in[op.getInput()].front());
  });
  ops.add([](tensor::FromElementsOp op, Operands &in) {
    Array result(getResultType(op), op.getType().getShape());
    llvm::transform(in.getAll(), result.edit().begin(),
                    std::mem_fn(&Array::front));
    return result;
  });
  ops.add([](tensor::GenerateOp op, Operands &in) {
    FailureOr<Array> zeros = makeResult(op, in.getAll());
    return failed(zeros) ? zeros
                         : generate(in.interpreter, op.getBody(), *zeros);
  });
  ops.add(
      [](bufferization::AllocTensorOp op, Operands &in) -> FailureOr<Array> {
        if (op.getCopy())
          return in[op.getCopy()];
        return makeResult(op, in[op.getDynamicSizes()]);
      });
}

static void addShapeOps(OpTable &ops) {
  ops.add([](tensor::RankOp op, Operands &in) {
    return Array(op.getType(), {}, in[op.getTensor()].getRank());
  });
  ops.add([](tensor::DimOp op, Operands &in) {
    ArrayRef<int64_t> shape = in[op.getSource()].getShape();
    return compute(op, in[op.getIndex()], [&](int64_t dim) {
      return shape.empty() ? 0 : shape[clampIndex(dim, shape.size())];
    });
  });
  ops.add([](tensor::CastOp op, Operands &in) { return in[op.getSource()]; });
  ops.add([](tensor::BitcastOp op, Operands &in) {
    return castBits(in[op.getSource()], getResultType(op));
  });
  ops.add([](UnrealizedConversionCastOp op, Operands &in) -> FailureOr<Array> {
    if (op->getNumOperands() != 1 || op->getNumResults() != 1 ||
        !getResultType(op).isInteger() ||
        !in.getAll().front().getElementType().isInteger(
            getWidth(getResultType(op))))
      return emitError(op.getLoc(),
                       "--check cannot check a cast that changes more than the "
                       "sign of an integer type; use an op of 'arith'");
    return castBits(in.getAll().front(), getResultType(op));
  });
  ops.add([](tensor::ReshapeOp op, Operands &in) {
    return reshape(op.getLoc(), in[op.getSource()],
                   in[op.getShape()].getCells());
  });
  ops.add([](tensor::ExpandShapeOp op, Operands &in) {
    return reshape(op.getLoc(), in[op.getSrc()],
                   in.getIntegers(op.getMixedOutputShape()));
  });
  ops.add([](tensor::CollapseShapeOp op, Operands &in) {
    const Array &source = in[op.getSrc()];
    Shape shape;
    for (const ReassociationIndices &dims : op.getReassociationIndices())
      shape.push_back(
          llvm::product_of(source.getShape().slice(dims.front(), dims.size())));
    return reshape(op.getLoc(), source, shape);
  });
}

static FailureOr<Array> extract(tensor::ExtractOp op, Operands &in) {
  const Array &source = in[op.getTensor()];
  FailureOr<Array> cells =
      locateCells(op.getLoc(), source.getShape(), in[op.getIndices()]);
  return failed(cells) ? cells : gather(source, *cells);
}

static FailureOr<Array> insert(tensor::InsertOp op, Operands &in) {
  Array whole = in.take(op.getDestMutable());
  FailureOr<Array> cells =
      locateCells(op.getLoc(), whole.getShape(), in[op.getIndices()]);
  if (failed(cells))
    return failure();
  whole.edit()[cells->front()] = in[op.getScalar()].front();
  return whole;
}

void reference::addTensorOps(OpTable &ops) {
  addCreation(ops);
  addShapeOps(ops);
  ops.add(extract);
  ops.add(insert);
  ops.add(runPad);
  ops.add(extractSlice);
  ops.add([](tensor::InsertSliceOp op, Operands &in) -> FailureOr<Array> {
    Array whole = in.take(op.getDestMutable());
    if (failed(insertSlice(op, in, whole)))
      return failure();
    return whole;
  });
  ops.add([](tensor::ConcatOp op, Operands &in) {
    return concatenate(op.getLoc(), in.getAll(), op.getDim());
  });
  ops.add([](bufferization::MaterializeInDestinationOp op, Operands &in) {
    return in[op.getSource()];
  });
}
