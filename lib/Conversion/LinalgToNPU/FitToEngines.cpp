//===- FitToEngines.cpp - Rewrites ops so that engines take them ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "FitToEngines.h"
#include "ConstantFolder.h"
#include "Constants.h"
#include "MatrixMatch.h"
#include "Rewriting.h"
#include "VectorMatch.h"

#include "npu/Dialect/ScalarBody.h"
#include "npu/Transforms/Folding.h"

using namespace mlir;
using namespace npu;

/// Makes constants of the scalars that are computed from constants, as the
/// value of a padding may be.
static void foldScalars(RewriterBase &rewriter, Block &block) {
  for (Operation &op : llvm::make_early_inc_range(block)) {
    rewriter.setInsertionPoint(&op);
    SmallVector<Value> folded;
    if (isa<tensor::ExtractOp>(op)) {
      ConstantFolder constants(op.getContext());
      if (std::optional<TensorView> view = constants.get(op.getResult(0)))
        folded.push_back(arith::ConstantOp::create(
            rewriter, op.getLoc(),
            getElements(*view).getSplatValue<TypedAttr>()));
    } else if (isScalarOp(&op)) {
      (void)foldSafely(rewriter, &op, folded);
    }
    if (!folded.empty())
      rewriter.replaceOp(&op, folded);
  }
}

void npu::fitToEngines(Block &block, const Target &target) {
  IRRewriter rewriter(block.getParent()->getContext());
  foldScalars(rewriter, block);
  for (auto op : llvm::to_vector(block.getOps<linalg::LinalgOp>())) {
    if (!op.hasPureTensorSemantics() ||
        llvm::is_contained(op.getStaticLoopRanges(), 0) ||
        !matchMatrix(op).empty() ||
        llvm::expectedToOptional(matchVector(op, target)))
      continue;
    if (findProduct(op))
      bringToMatrixForm(rewriter, op);
    else if (auto generic = dyn_cast<linalg::GenericOp>(*op))
      splitTables(rewriter, generic, target);
  }
  for (auto op : llvm::filter_to_vector(
           block.getOps<linalg::LinalgOp>(), [](linalg::LinalgOp op) {
             return op.hasPureTensorSemantics() && op.getNumReductionLoops();
           }))
    skipFiller(rewriter, op);
  eraseDeadOps(block);
}
