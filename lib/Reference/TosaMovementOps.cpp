//===- TosaMovementOps.cpp - TOSA's ops that move elements ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Interpreter.h"
#include "View.h"

#include "mlir/Dialect/Tosa/IR/TosaOps.h"

using namespace mlir;
using namespace npu;
using namespace npu::reference;

static FailureOr<Array> runReshape(tosa::ReshapeOp op, Operands &in) {
  const Array &input = in[op.getInput1()];
  Shape shape(in[op.getShape()].getCells());
  // A size of -1 takes what the others leave.
  if (int64_t *open = llvm::find(shape, -1); open != shape.end())
    *open = divide(input.size(), -llvm::product_of(shape));
  return reshape(op.getLoc(), input, shape);
}

static FailureOr<Array> runPad(tosa::PadOp op, Operands &in) {
  ArrayRef<Cell> amounts = in[op.getPadding()].getCells();
  Shape low, high;
  for (auto [index, amount] : llvm::enumerate(amounts)) {
    if (amount < 0)
      return emitError(op.getLoc())
             << "in the reference, the padding of " << amount
             << " is negative; use 'tosa.slice'";
    (index % 2 ? high : low).push_back(amount);
  }
  return pad(in[op.getInput1()], low, high, in[op.getPadConst()].front());
}

static FailureOr<Array> runSlice(tosa::SliceOp op, Operands &in) {
  const Array &input = in[op.getInput1()];
  ArrayRef<Cell> starts = in[op.getStart()].getCells();
  Shape sizes(in[op.getSize()].getCells());
  for (auto [start, size, extent] :
       llvm::zip_equal(starts, sizes, input.getShape())) {
    if (size == -1)
      size = extent - start;
    if (start < 0 || size < 0 || size > extent - start)
      return emitMisfit(op.getLoc(), sizes, input.getShape());
  }
  return read(input, View::of(input.getShape()).slice(starts, sizes));
}

static Array runReverse(tosa::ReverseOp op, Operands &in) {
  const Array &input = in[op.getInput1()];
  if (!input.getRank())
    return input;
  View view = View::of(input.getShape());
  view.offset = (view.sizes[op.getAxis()] - 1) * view.strides[op.getAxis()];
  view.strides[op.getAxis()] *= -1;
  return read(input, view);
}

static Array runTile(tosa::TileOp op, Operands &in) {
  const Array &input = in[op.getInput1()];
  View view = View::of(input.getShape());
  Shape shape(input.getShape());
  for (auto [dim, count] : llvm::enumerate(in[op.getMultiples()].getCells())) {
    view.insertLoop(2 * dim, std::max<int64_t>(count, 0), /*stride=*/0);
    shape[dim] *= view.sizes[2 * dim];
  }
  return read(input, view).reshape(shape);
}

static Array runTranspose(tosa::TransposeOp op, Operands &in) {
  const Array &input = in[op.getInput1()];
  return read(input, View::of(input.getShape())
                         .select(llvm::to_vector_of<int64_t>(op.getPerms())));
}

/// A table has the shape [N, K, C], and its `indices` [N, W] choose among the K
/// rows. Returns the cells of the table that make up those [N, W, C] elements.
static FailureOr<Array> locateRows(Location loc, const Array &table,
                                   const Array &indices) {
  auto count = [&](ArrayRef<int64_t> shape) {
    Array numbers(IndexType::get(loc.getContext()), shape);
    llvm::copy(llvm::seq(numbers.size()), numbers.edit().begin());
    return numbers;
  };
  ArrayRef<int64_t> shape = table.getShape();
  return locateCells(
      loc, shape,
      {count({shape[0], 1, 1}),
       indices.reshape({indices.getShape()[0], indices.getShape()[1], 1}),
       count(shape[2])});
}

static FailureOr<Array> runGather(tosa::GatherOp op, Operands &in) {
  const Array &table = in[op.getValues()];
  FailureOr<Array> cells = locateRows(op.getLoc(), table, in[op.getIndices()]);
  return failed(cells) ? cells : gather(table, *cells);
}

static FailureOr<Array> runScatter(tosa::ScatterOp op, Operands &in) {
  Array table = in[op.getValuesIn()];
  const Array &rows = in[op.getInput()];
  FailureOr<Array> cells = locateRows(op.getLoc(), table, in[op.getIndices()]);
  if (failed(cells))
    return failure();
  if (cells->getShape() != rows.getShape())
    return emitMisfit(op.getLoc(), cells->getShape(), rows.getShape());
  MutableArrayRef<Cell> targets = table.edit();
  for (auto [cell, value] : llvm::zip_equal(cells->getCells(), rows.getCells()))
    targets[cell] = value;
  return table;
}

namespace {
/// Where a row or a column of a resized image lies in the input: `fraction` of
/// `unit` on the way from one neighbour to the other.
struct Sample {
  std::array<int64_t, 2> neighbors;
  int64_t fraction, unit;

  int64_t getNearest() const { return neighbors[2 * fraction >= unit]; }
  int64_t getWeight(int side) const {
    return side ? fraction : unit - fraction;
  }
};
} // namespace

/// `axis` is 0 for the rows and 1 for the columns.
static std::vector<Sample> getSamples(tosa::ResizeOp op, Operands &in,
                                      int axis) {
  int64_t last = in[op.getInput()].getShape()[1 + axis] - 1,
          numerator = in[op.getScale()].getCells()[2 * axis],
          denominator = in[op.getScale()].getCells()[2 * axis + 1],
          offset = in[op.getOffset()].getCells()[axis],
          border = in[op.getBorder()].getCells()[axis],
          size = divide(last * numerator - offset + border, denominator) + 1;
  // MLIR lets one row or column be resized to any number of them.
  if (auto type = cast<ShapedType>(op.getType());
      type.hasRank() && !type.isDynamicDim(1 + axis))
    size = type.getDimSize(1 + axis);
  std::vector<Sample> samples;
  for (int64_t index = 0; index < size && last >= 0; ++index) {
    int64_t position = index * denominator + offset,
            before = divideDown(position, numerator);
    samples.push_back({{std::clamp<int64_t>(before, 0, last),
                        std::clamp<int64_t>(before + 1, 0, last)},
                       getModulus(position, numerator),
                       numerator});
  }
  return samples;
}

static Array runResize(tosa::ResizeOp op, Operands &in) {
  const Array &input = in[op.getInput()];
  std::vector<Sample> rows = getSamples(op, in, 0),
                      columns = getSamples(op, in, 1);
  View image = View::of(input.getShape());
  Array result(getResultType(op), {image.sizes[0], std::ssize(rows),
                                   std::ssize(columns), image.sizes[3]});
  bool isNearest = op.getMode() == tosa::ResizeMode::NEAREST_NEIGHBOR,
       isFloat = isReal(input);
  Odometer point(result.getShape());
  for (Cell &cell : result.edit()) {
    const Sample &y = rows[point[1]], &x = columns[point[2]];
    auto getPixel = [&](int64_t row, int64_t column) {
      return input.getCells()[image.locate({point[0], row, column, point[3]})];
    };
    if (isNearest) {
      cell = getPixel(y.getNearest(), x.getNearest());
    } else {
      // Integers are not divided by the units.
      double real = 0;
      uint64_t integer = 0;
      for (int i : {0, 1}) {
        for (int j : {0, 1}) {
          Cell pixel = getPixel(y.neighbors[i], x.neighbors[j]);
          int64_t weight = y.getWeight(i) * x.getWeight(j);
          if (isFloat)
            real += toReal(pixel) * weight;
          else
            integer += uint64_t(pixel) * weight;
        }
      }
      cell = isFloat ? toCell(real / (y.unit * x.unit)) : Cell(integer);
    }
    ++point;
  }
  Format(result).fit(result.edit());
  return result;
}

void reference::addTosaMovementOps(OpTable &ops) {
  ops.add([](tosa::IdentityOp op, Operands &in) { return in[op.getInput1()]; });
  ops.add([](tosa::ConcatOp op, Operands &in) {
    return concatenate(op.getLoc(), in.getAll(), op.getAxis());
  });
  ops.add(runReshape);
  ops.add(runPad);
  ops.add(runSlice);
  ops.add(runReverse);
  ops.add(runTile);
  ops.add(runTranspose);
  ops.add(runGather);
  ops.add(runScatter);
  ops.add(runResize);
}
