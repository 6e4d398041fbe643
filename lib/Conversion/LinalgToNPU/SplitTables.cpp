//===- SplitTables.cpp - Splits ops whose tables exceed SRAM --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// A vector command takes a table whole. But an op such as a resize reads only
// a few rows of its table for each row of its result, and which ones is known
// at compile time. So it becomes several ops, each with a slice of the table.

#include "Constants.h"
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

  /// Returns the ops that replace `op`. Fails unless `loop` alone selects the
  /// rows along `dim`, and no step needs them all.
  FailureOr<SmallVector<linalg::GenericOp>> run(int64_t limitBytes);

private:
  FailureOr<std::vector<Span>> getRowsByStep();
  Value slice(Value tensor, unsigned along, Span span);
  linalg::GenericOp createStripe(const Stripe &stripe);

  RewriterBase &rewriter;
  linalg::GenericOp op;
  Value table;
  ShapedType type;
  unsigned dim;
  unsigned loop;
};
} // namespace

FailureOr<std::vector<Span>> Splitter::getRowsByStep() {
  SmallVector<int64_t> extents = op.getStaticLoopRanges();
  Evaluator evaluator(op.getContext(), extents[loop]);
  for (auto index : op.getOps<linalg::IndexOp>()) {
    if (index.getDim() == loop)
      evaluator.set(index, rewriter.getIndexTensorAttr(
                               llvm::to_vector(llvm::seq(extents[loop]))));
    else if (extents[index.getDim()] == 1)
      evaluator.set(index, rewriter.getIndexAttr(0));
  }
  evaluator.run(*op.getBody());

  std::vector<Span> rows(extents[loop]);
  for (auto read : op.getOps<tensor::ExtractOp>()) {
    if (read.getTensor() != table)
      continue;
    DenseElementsAttr indices = evaluator.get(read.getIndices()[dim]);
    if (!indices)
      return failure();
    for (auto [span, index] :
         llvm::zip_equal(rows, indices.getValues<APInt>())) {
      int64_t row = index.getLimitedValue(type.getDimSize(dim) - 1);
      span = span.join({row, row + 1});
    }
  }
  return rows;
}

Value Splitter::slice(Value tensor, unsigned along, Span span) {
  SmallVector<OpFoldResult> sizes =
      tensor::getMixedSizes(rewriter, op.getLoc(), tensor);
  SmallVector<OpFoldResult> offsets(sizes.size(), rewriter.getIndexAttr(0)),
      steps(sizes.size(), rewriter.getIndexAttr(1));
  offsets[along] = rewriter.getIndexAttr(span.begin);
  sizes[along] = rewriter.getIndexAttr(span.size());
  return tensor::ExtractSliceOp::create(rewriter, op.getLoc(), tensor, offsets,
                                        sizes, steps);
}

linalg::GenericOp Splitter::createStripe(const Stripe &stripe) {
  rewriter.setInsertionPoint(op);
  Value rows = slice(table, dim, stripe.rows);
  SmallVector<Value> operands(op->getOperands());
  for (auto [operand, map] :
       llvm::zip_equal(operands, op.getIndexingMapsArray()))
    if (std::optional<unsigned> along =
            map.getResultPosition(rewriter.getAffineDimExpr(loop)))
      operand = slice(operand, *along, stripe.steps);
  auto part = cast<linalg::GenericOp>(rewriter.clone(*op));
  part->setOperands(operands);
  part.getResult(0).setType(operands.back().getType());

  auto shift = [&](Value index, int64_t amount) -> Value {
    return arith::AddIOp::create(
        rewriter, op.getLoc(), index,
        arith::ConstantIndexOp::create(rewriter, op.getLoc(), amount));
  };
  for (auto index : part.getOps<linalg::IndexOp>()) {
    if (index.getDim() != loop)
      continue;
    rewriter.setInsertionPointAfter(index);
    Value shifted = shift(index, stripe.steps.begin);
    rewriter.replaceAllUsesExcept(index, shifted, shifted.getDefiningOp());
  }
  for (auto read : part.getOps<tensor::ExtractOp>()) {
    if (read.getTensor() != table)
      continue;
    rewriter.setInsertionPoint(read);
    read.getTensorMutable().assign(rows);
    OpOperand &index = read.getIndicesMutable()[dim];
    index.set(shift(index.get(), -stripe.rows.begin));
  }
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

  SmallVector<linalg::GenericOp> parts;
  SmallVector<Value> results;
  for (const Stripe &stripe : stripes)
    results.push_back(parts.emplace_back(createStripe(stripe)).getResult(0));
  rewriter.setInsertionPoint(op);
  rewriter.replaceOpWithNewOp<tensor::ConcatOp>(op, op.getResult(0).getType(),
                                                loop, results);
  return parts;
}

void npu::splitTables(RewriterBase &rewriter, linalg::GenericOp op,
                      const Target &target) {
  // Each part is a layer to plan and a kernel to compile.
  constexpr int64_t kMaxParts = 128;
  SetVector<Value> tables;
  for (auto read : op.getOps<tensor::ExtractOp>())
    tables.insert(read.getTensor());
  if (tables.empty() || op.getNumResults() != 1 ||
      !op.getIndexingMapsArray().back().isIdentity() ||
      !llvm::all_of(op.getIndexingMapsArray(), [](AffineMap map) {
        return map.isProjectedPermutation(/*allowZeroInResults=*/true);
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
