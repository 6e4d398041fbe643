//===- AffineOps.cpp - The ops of affine that compute indices -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// These ops take only scalars and rows of one length, which always broadcast.

#include "AffineMaps.h"
#include "Interpreter.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"

using namespace mlir;
using namespace npu;
using namespace npu::reference;

template <typename Op>
static Array runExtremum(Op op, Operands &in) {
  Arrays values = evaluate(op.getAffineMap(), in.getAll());
  Array best = values.pop_back_val();
  for (const Array &value : values)
    best = *compute(op, {best, value}, [](int64_t a, int64_t b) {
      return std::is_same_v<Op, affine::AffineMinOp> ? std::min(a, b)
                                                     : std::max(a, b);
    });
  return best;
}

/// Returns the sizes of all but the outermost of `rank` dimensions.
template <typename Op>
static Arrays getInnerBasis(Op op, Operands &in, size_t rank) {
  ArrayRef<Array> dynamicSizes = in[op.getDynamicBasis()];
  Arrays sizes;
  for (int64_t size : op.getStaticBasis())
    sizes.push_back(ShapedType::isDynamic(size)
                        ? dynamicSizes.consume_front()
                        : Array(getResultType(op), {}, size));
  return Arrays(ArrayRef(sizes).take_back(rank - 1));
}

static Array runLinearize(affine::AffineLinearizeIndexOp op, Operands &in) {
  ArrayRef<Array> indices = in[op.getMultiIndex()];
  if (indices.empty())
    return Array(getResultType(op), {});
  Arrays sizes = getInnerBasis(op, in, indices.size());
  Array linear = indices.consume_front();
  for (auto [size, index] : llvm::zip_equal(sizes, indices))
    linear =
        *compute(op, {linear, size, index},
                 [](uint64_t a, uint64_t b, uint64_t c) { return a * b + c; });
  return linear;
}

static Arrays runDelinearize(affine::AffineDelinearizeIndexOp op,
                             Operands &in) {
  Arrays sizes = getInnerBasis(op, in, op.getNumResults()), indices;
  Array rest = in[op.getLinearIndex()];
  for (const Array &size : llvm::reverse(sizes)) {
    indices.push_back(*compute(op, {rest, size}, getModulus));
    rest = *compute(op, {rest, size}, divideDown);
  }
  indices.push_back(rest);
  std::ranges::reverse(indices);
  return indices;
}

void reference::addAffineOps(OpTable &ops) {
  ops.add([](affine::AffineApplyOp op, Operands &in) {
    return evaluate(op.getAffineMap(), in.getAll());
  });
  ops.add(runExtremum<affine::AffineMinOp>);
  ops.add(runExtremum<affine::AffineMaxOp>);
  ops.add(runLinearize);
  ops.add(runDelinearize);
}
