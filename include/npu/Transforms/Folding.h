//===- Folding.h - Upstream's rewrites that keep every value --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_TRANSFORMS_FOLDING_H
#define NPU_TRANSFORMS_FOLDING_H

// Several of upstream's canonicalisation patterns and folders change values.
// So no pass here runs the canonicaliser, or lets a driver fold as it likes. A
// pass names the patterns that it needs, each of which has been read against
// the definition of its op, and folds only through `foldSafely`.

#include "mlir/IR/PatternMatch.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace npu {

/// Like `OpBuilder::tryFold`, but fails for an op whose folder might not give
/// the values that running it would, or the same ones on every host.
mlir::LogicalResult foldSafely(mlir::OpBuilder &builder, mlir::Operation *op,
                               llvm::SmallVectorImpl<mlir::Value> &results);

/// Adds a pattern that applies `foldSafely` to every op.
void addSafeFolding(mlir::RewritePatternSet &patterns);

/// Returns the settings for a greedy driver that does nothing but apply its
/// patterns, merge equal constants, and erase unused ops.
mlir::GreedyRewriteConfig getPlainDriverConfig();

/// Moves to `patterns` those of `offered` whose classes have the given `names`,
/// without namespaces and template arguments. Each name must be among them.
void takePatterns(mlir::RewritePatternSet &patterns,
                  mlir::RewritePatternSet offered,
                  llvm::ArrayRef<llvm::StringRef> names);

/// Adds the canonicalisation patterns of the `OpTs` that have these `names`.
template <typename... OpTs>
void addCanonicalizations(mlir::RewritePatternSet &patterns,
                          llvm::ArrayRef<llvm::StringRef> names) {
  mlir::RewritePatternSet offered(patterns.getContext());
  (OpTs::getCanonicalizationPatterns(offered, offered.getContext()), ...);
  takePatterns(patterns, std::move(offered), names);
}

/// Adds the patterns that merge two reshapes in a row.
void addReshapeMerging(mlir::RewritePatternSet &patterns);

/// Removes the flags `nsw`, `nuw`, `exact` and `fastmath` from `op`. Each makes
/// poison of some results, or lets a fold or a processor change their bits.
void dropPromises(mlir::Operation *op);

} // namespace npu

#endif // NPU_TRANSFORMS_FOLDING_H
