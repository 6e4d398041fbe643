//===- LoopNest.cpp - Runs a body on rows of points -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// To interpret a body once for each point would be slow. But a loop that
// indexes a dimension of every output by itself is "independent": its steps
// touch different elements, so their order does not matter. The body therefore
// runs on a "row" of points of the independent loops at a time, each of its
// scalars an array with an element for each point. For each row, the other
// loops run in order.

#include "LoopNest.h"

#include "AffineMaps.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Interfaces/CallInterfaces.h"

using namespace mlir;
using namespace npu;
using namespace npu::reference;

/// Returns true if `body` has nothing but straight code on scalars.
static bool canRunOnRows(Region &body) {
  return llvm::none_of(body.getOps(), [](Operation &op) {
    return op.getNumRegions() || isa<CallOpInterface>(op) ||
           llvm::any_of(op.getResultTypes(), llvm::IsaPred<ShapedType>);
  });
}

namespace {
class LoopRunner {
public:
  LoopRunner(Interpreter &interpreter, LoopNest &nest);
  LogicalResult run();

private:
  /// How the current row reaches the elements of an access.
  struct Cursor {
    Access &access;
    std::optional<View> view;
    /// The cells of the current points are `offsets` after `base`.
    Array offsets;
    int64_t base = 0;
  };

  void startRow(Odometer &next, int64_t length);
  LogicalResult moveTo(ArrayRef<int64_t> point);
  LogicalResult runBody();

  Interpreter &interpreter;
  LoopNest &nest;
  Type indexType;
  Shape independent, ordered;
  /// Those of the inputs, and then those of the outputs.
  SmallVector<Cursor> cursors;
  /// For each loop, its indices at the current points.
  Arrays indices;
  SmallVector<linalg::IndexOp> indexOps;
};
} // namespace

LoopRunner::LoopRunner(Interpreter &interpreter, LoopNest &nest)
    : interpreter(interpreter), nest(nest),
      indexType(IndexType::get(nest.body.getContext())),
      indices(nest.sizes.size()) {
  for (size_t loop : llvm::seq(nest.sizes.size())) {
    AffineExpr dim = getAffineDimExpr(loop, nest.body.getContext());
    bool isIndependent = llvm::all_of(nest.outputs, [&](const Access &output) {
      return llvm::is_contained(output.map.getResults(), dim);
    });
    (isIndependent ? independent : ordered).push_back(loop);
  }
  for (Access &access : llvm::concat<Access>(nest.inputs, nest.outputs))
    cursors.push_back(
        {access, getView(access.map, nest.sizes, access.array.getShape())});
  nest.body.walk([&](linalg::IndexOp op) {
    if (op->getParentOfType<linalg::LinalgOp>() == nest.body.getParentOp())
      indexOps.push_back(op);
  });
}

/// Makes a row of the `length` points that `next` counts through.
void LoopRunner::startRow(Odometer &next, int64_t length) {
  Shape shape(/*Size=*/length > 1, length);
  SmallVector<MutableArrayRef<Cell>> rows;
  for (int64_t loop : independent)
    rows.push_back((indices[loop] = Array(indexType, shape)).edit());
  for (int64_t i = 0; i < length; ++i, ++next)
    for (size_t position = 0; position < rows.size(); ++position)
      rows[position][i] = next[position];

  for (Cursor &cursor : cursors) {
    if (!cursor.view)
      continue;
    cursor.offsets = Array(indexType, shape);
    MutableArrayRef<Cell> offsets = cursor.offsets.edit();
    for (auto [loop, row] : llvm::zip_equal(independent, rows))
      if (int64_t stride = cursor.view->strides[loop])
        for (int64_t i = 0; i < length; ++i)
          offsets[i] += row[i] * stride;
  }
}

/// Moves the ordered loops to `point`.
LogicalResult LoopRunner::moveTo(ArrayRef<int64_t> point) {
  for (auto [loop, index] : llvm::zip_equal(ordered, point))
    indices[loop] = Array(indexType, {}, index);
  for (Cursor &cursor : cursors) {
    if (cursor.view) {
      cursor.base = cursor.view->offset;
      for (auto [loop, index] : llvm::zip_equal(ordered, point))
        cursor.base += index * cursor.view->strides[loop];
      continue;
    }
    Location loc = nest.body.getLoc();
    ArrayRef<int64_t> shape = cursor.access.array.getShape();
    Arrays position = evaluate(cursor.access.map, indices);
    for (auto [row, size] : llvm::zip_equal(position, shape))
      for (int64_t index : row.getCells())
        if (index < 0 || index >= size)
          return emitError(loc)
                 << "in the reference, an indexing map gives the index "
                 << index << " in a dimension of size " << size
                 << "; give the arguments shapes that fit the model";
    cursor.offsets = *locateCells(loc, shape, position);
  }
  return success();
}

LogicalResult LoopRunner::runBody() {
  for (linalg::IndexOp op : indexOps)
    interpreter.set(op, indices[op.getDim()]);
  Arrays arguments = nest.takesIndices ? indices : Arrays();
  if (!nest.takesIndices)
    for (auto [argument, cursor] : llvm::zip(nest.body.getArguments(), cursors))
      arguments.push_back(
          argument.use_empty()
              ? Array()
              : gather(cursor.access.array, cursor.offsets, cursor.base));
  FailureOr<Arrays> yielded = interpreter.run(nest.body, std::move(arguments));
  if (failed(yielded))
    return failure();

  for (auto [row, cursor] : llvm::zip_equal(
           *yielded, llvm::drop_begin(cursors, nest.inputs.size()))) {
    Array &output = cursor.access.array;
    // Only the caller can tell which results of a reduction stay wide.
    if (ordered.empty())
      output.isWide |= row.isWide;
    else if (!output.isWide)
      narrow(row);
    MutableArrayRef<Cell> cells = output.edit();
    ArrayRef<Cell> offsets = cursor.offsets.getCells(), values = row.getCells();
    size_t step = values.size() != 1;
    for (size_t i = 0; i < offsets.size(); ++i)
      cells[cursor.base + offsets[i]] = values[i * step];
  }
  return success();
}

LogicalResult LoopRunner::run() {
  constexpr int64_t kMaxRowLength = 1024;
  int64_t rowLength = canRunOnRows(nest.body) ? kMaxRowLength : 1;
  View loops = View::repeating(nest.sizes);
  Shape independentSizes = loops.select(independent).sizes,
        orderedSizes = loops.select(ordered).sizes;
  Odometer next(independentSizes);
  for (int64_t left = llvm::product_of(independentSizes); left > 0;
       left -= rowLength) {
    startRow(next, std::min(left, rowLength));
    for (Odometer point(orderedSizes); point; ++point)
      if (failed(moveTo(*point)) || failed(runBody()))
        return failure();
  }
  interpreter.release(nest.body.front());
  return success();
}

FailureOr<Arrays> reference::runLoops(Interpreter &interpreter, LoopNest nest) {
  if (failed(LoopRunner(interpreter, nest).run()))
    return failure();
  return llvm::map_to_vector<2>(nest.outputs, std::mem_fn(&Access::array));
}
