//===- SplitTables.cpp - Splits ops whose tables exceed SRAM --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// A vector command takes a table whole. But an op such as a resize reads only
// a few rows of its table for each row of its result, and which ones is known
// at compile time. So it becomes several ops, each with a slice of the table.

#include "ConstantFolder.h"
#include "Constants.h"
#include "Evaluate.h"
#include "FitToEngines.h"
#include "Rewriting.h"
#include "VectorMatch.h"

using namespace mlir;
using namespace npu;

namespace {
/// The integers from `begin` up to `end`.
struct Span {
  int64_t size() const { return end - begin; }
  Span join(Span other) const {
    return {std::min(begin, other.begin), std::max(end, other.end)};
  }

  int64_t begin = std::numeric_limits<int64_t>::max();
  int64_t end = 0;
};

/// Some steps of a loop, and the rows of the table that they read.
struct Stripe {
  Span steps;
  Span rows;
};

class Splitter {
public:
  Splitter(RewriterBase &rewriter, linalg::GenericOp op, Value table,
           unsigned dim, unsigned loop)
      : rewriter(rewriter), op(op), table(table),
        type(cast<ShapedType>(table.getType())), dim(dim), loop(loop) {}

  /// Returns the ops that replace `op`. Fails unless the rows along `dim` that
  /// each step of `loop` reads are known, and no step needs them all.
  FailureOr<SmallVector<linalg::GenericOp>> run(int64_t limitBytes);

private:
  FailureOr<std::vector<Span>> getRowsByStep();
  /// With `followsLoop`, each step reads the row of its own number.
  linalg::GenericOp createStripe(const Stripe &stripe, bool followsLoop);

  RewriterBase &rewriter;
  linalg::GenericOp op;
  Value table;
  ShapedType type;
  unsigned dim;
  unsigned loop;
};
} // namespace

FailureOr<std::vector<Span>> Splitter::getRowsByStep() {
  ConstantFolder constants(op.getContext());
  int64_t numSteps = op.getStaticLoopRanges()[loop];
  if (numSteps > kMaxEvaluatedElements)
    return failure();
  std::vector<Span> rows(numSteps);
  for (auto read : op.getOps<tensor::ExtractOp>()) {
    if (read.getTensor() != table)
      continue;
    std::optional<TensorView> view = constants.get(op, read.getIndices()[dim]);
    if (!view)
      return failure();
    for (auto [other, extent] : llvm::enumerate(view->shape))
      extent = other == loop || view->variesAlong(other) ? extent : 1;
    std::vector<uint64_t> indices(llvm::product_of(view->shape));
    copyElements(*view, indices.data());
    int64_t run = llvm::product_of(ArrayRef(view->shape).drop_front(loop + 1));
    for (auto [position, index] : llvm::enumerate(indices)) {
      int64_t row = std::min<uint64_t>(index, type.getDimSize(dim) - 1);
      Span &span = rows[position / run % rows.size()];
      span = span.join({row, row + 1});
    }
  }
  return rows;
}

static Box getBox(ArrayRef<int64_t> shape, unsigned along, Span span) {
  Box box = Box::getWhole(shape);
  box.offsets[along] = span.begin;
  box.sizes[along] = span.size();
  return box;
}

linalg::GenericOp Splitter::createStripe(const Stripe &stripe,
                                         bool followsLoop) {
  Location loc = op.getLoc();
  rewriter.setInsertionPoint(op);
  Value rows = createSlice(rewriter, loc, table,
                           getBox(type.getShape(), dim, stripe.rows));
  linalg::GenericOp part = createPart(
      rewriter, op, getBox(op.getStaticLoopRanges(), loop, stripe.steps));
  for (auto read : part.getOps<tensor::ExtractOp>()) {
    if (read.getTensor() != table)
      continue;
    rewriter.setInsertionPoint(read);
    read.getTensorMutable().assign(rows);
    // The part's own index costs no op for each element.
    OpOperand &index = read.getIndicesMutable()[dim];
    if (followsLoop)
      index.set(linalg::IndexOp::create(rewriter, loc, loop));
    else
      index.set(arith::SubIOp::create(
          rewriter, loc, index.get(),
          arith::ConstantIndexOp::create(rewriter, loc, stripe.rows.begin)));
  }
  eraseDeadOps(*part.getBody());
  return part;
}

FailureOr<SmallVector<linalg::GenericOp>> Splitter::run(int64_t limitBytes) {
  int64_t numRows = type.getDimSize(dim);
  FailureOr<std::vector<Span>> rowsByStep = getRowsByStep();
  if (failed(rowsByStep) || llvm::any_of(*rowsByStep, [&](Span rows) {
        return rows.size() == numRows;
      }))
    return failure();

  int64_t rowsThatFit = limitBytes / (getDenseBytes(type) / numRows);
  SmallVector<Stripe> stripes;
  for (auto [step, rows] : llvm::enumerate(*rowsByStep)) {
    // Steps that need no more rows are free, even if those do not fit yet.
    if (stripes.empty() ||
        stripes.back().rows.join(rows).size() >
            std::max(rowsThatFit, stripes.back().rows.size()))
      stripes.emplace_back();
    Stripe &last = stripes.back();
    last = {last.steps.join({int64_t(step), int64_t(step) + 1}),
            last.rows.join(rows)};
  }

  bool followsLoop = llvm::all_of(llvm::enumerate(*rowsByStep), [](auto step) {
    return step.value().size() == 1 &&
           step.value().begin == int64_t(step.index());
  });
  SmallVector<linalg::GenericOp> parts;
  SmallVector<Value> results;
  for (const Stripe &stripe : stripes)
    results.push_back(
        parts.emplace_back(createStripe(stripe, followsLoop)).getResult(0));
  rewriter.setInsertionPoint(op);
  rewriter.replaceOpWithNewOp<tensor::ConcatOp>(op, op.getResult(0).getType(),
                                                loop, results);
  return parts;
}

void npu::splitTables(RewriterBase &rewriter, linalg::GenericOp op,
                      const Target &target) {
  // Each part is a layer to plan.
  constexpr int64_t kMaxParts = 2048;
  SetVector<Value> tables;
  for (auto read : op.getOps<tensor::ExtractOp>())
    tables.insert(read.getTensor());
  if (tables.empty() || op.getNumResults() != 1 ||
      !op.getIndexingMapsArray().back().isIdentity() ||
      !llvm::all_of(op->getOpOperands(), [&](OpOperand &operand) {
        return hasPlainMap(op, operand);
      }))
    return;

  int64_t limitBytes = getTableLimitBytes(target) / tables.size();
  for (Value table : tables) {
    auto type = cast<ShapedType>(table.getType());
    if (getDenseBytes(type) <= limitBytes ||
        getDenseBytes(type) > kMaxParts * limitBytes ||
        table.getParentBlock() == op.getBody())
      continue;
    for (unsigned dim : llvm::seq<unsigned>(type.getRank())) {
      for (unsigned loop : llvm::seq(op.getNumLoops())) {
        FailureOr<SmallVector<linalg::GenericOp>> parts =
            Splitter(rewriter, op, table, dim, loop).run(limitBytes);
        if (failed(parts))
          continue;
        for (linalg::GenericOp part : *parts)
          splitTables(rewriter, part, target);
        return;
      }
    }
  }
}
