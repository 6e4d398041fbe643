//===- IrregularWrites.cpp - Writes scatter-like ops as loops -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// Upstream's patterns, fusion and bufferization take it that a parallel
// op writes each element of its result once, and that an init whose elements
// the body ignores is dead. Its verifier checks neither, so an op that writes
// only a diagonal would lose the rest of its init. Loops leave no such doubt.

#include "Bounds.h"
#include "Normalize.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

static bool isWrittenIrregularly(linalg::LinalgOp op, OpOperand &init) {
  AffineMap map = op.getMatchingIndexingMap(&init);
  for (const auto &[loop, iterator, extent] :
       llvm::enumerate(op.getIteratorTypesArray(), op.getStaticLoopRanges()))
    if (iterator == utils::IteratorType::parallel && extent != 1 &&
        !map.isFunctionOfDim(loop))
      return true;
  bool isWhole =
      map.isProjectedPermutation(/*allowZeroInResults=*/true) &&
      llvm::all_of_zip(map.getResults(), op.getShape(&init),
                       [](AffineExpr index, int64_t size) {
                         return isa<AffineDimExpr>(index) || size == 1;
                       });
  bool accumulates =
      op.getNumReductionLoops() && op.payloadUsesValueFromOperand(&init);
  return !isWhole && !accumulates;
}

/// Returns `results` with what the body of `op` gives at `point` written in.
static scf::ValueVector buildPoint(OpBuilder &builder, linalg::LinalgOp op,
                                   ValueRange point, ValueRange results) {
  Location loc = op.getLoc();
  auto getIndices = [&](OpOperand &operand) {
    AffineMap map = op.getMatchingIndexingMap(&operand);
    return llvm::map_to_vector(llvm::seq(map.getNumResults()),
                               [&](unsigned dim) -> Value {
                                 return affine::AffineApplyOp::create(
                                     builder, loc, map.getSubMap(dim), point);
                               });
  };
  IRMapping mapping;
  SmallVector<Value> operands = op.getDpsInputs();
  llvm::append_range(operands, results);
  for (auto [argument, operand, value] :
       llvm::zip(op.getBlock()->getArguments(), op->getOpOperands(), operands))
    mapping.map(argument, op.isScalar(&operand)
                              ? value
                              : tensor::ExtractOp::create(builder, loc, value,
                                                          getIndices(operand)));
  for (Operation &nested : op.getBlock()->without_terminator()) {
    if (auto index = dyn_cast<linalg::IndexOp>(nested))
      mapping.map(index.getResult(), point[index.getDim()]);
    else
      builder.clone(nested, mapping);
  }
  scf::ValueVector written;
  for (auto [element, init, result] :
       llvm::zip_equal(op.getBlock()->getTerminator()->getOperands(),
                       op.getDpsInitsMutable(), results))
    written.push_back(tensor::InsertOp::create(builder, loc,
                                               mapping.lookupOrDefault(element),
                                               result, getIndices(init)));
  return written;
}

/// Asserts what upstream verifies of an op once its shapes are static, since
/// nothing does so for loops.
static void assertShapesFit(OpBuilder &builder, linalg::LinalgOp op,
                            ValueRange extents) {
  ImplicitLocOpBuilder b(op.getLoc(), builder);
  Value one = arith::ConstantIndexOp::create(b, 1);
  auto last = llvm::map_to_vector(extents, [&](Value extent) -> Value {
    return arith::SubIOp::create(b, extent, one);
  });
  for (OpOperand &operand : op->getOpOperands()) {
    AffineMap map = op.getMatchingIndexingMap(&operand);
    for (auto [dim, index] : llvm::enumerate(map.getResults())) {
      Value end = arith::AddIOp::create(
          b, affine::AffineApplyOp::create(b, map.getSubMap(dim), last), one);
      Value fits = arith::CmpIOp::create(
          b,
          isa<AffineDimExpr>(index) ? arith::CmpIPredicate::eq
                                    : arith::CmpIPredicate::sle,
          end, tensor::DimOp::create(b, operand.get(), dim));
      cf::AssertOp::create(
          b, fits,
          llvm::formatv("dimension {0} of operand {1} fits the loops", dim,
                        operand.getOperandNumber())
              .str());
    }
  }
}

static void replaceWithLoops(RewriterBase &rewriter, linalg::LinalgOp op) {
  Location loc = op.getLoc();
  rewriter.setInsertionPoint(op);
  auto extents =
      llvm::map_to_vector(op.createLoopRanges(rewriter, loc), [&](Range range) {
        return getValueOrCreateConstantIndexOp(rewriter, loc, range.size);
      });
  if (op.hasDynamicShape())
    assertShapesFit(rewriter, op, extents);
  auto repeat = [&](int64_t value) {
    return SmallVector<Value>(
        extents.size(), arith::ConstantIndexOp::create(rewriter, loc, value));
  };
  SmallVector<Value> starts = repeat(0), steps = repeat(1);
  scf::LoopNest nest = scf::buildLoopNest(
      rewriter, loc, starts, extents, steps, op.getDpsInits(),
      [&](OpBuilder &body, Location, ValueRange point, ValueRange results) {
        return buildPoint(body, op, point, results);
      });
  rewriter.replaceOp(op, nest.results);
}

LogicalResult npu::expandIrregularWrites(func::FuncOp function) {
  IRRewriter rewriter(function.getContext());
  WalkResult result = function.walk([&](linalg::LinalgOp op) -> WalkResult {
    if (!op.hasPureTensorSemantics() ||
        llvm::none_of(op.getDpsInitsMutable(), [&](OpOperand &init) {
          return isWrittenIrregularly(op, init);
        }))
      return success();
    if (!op.hasDynamicShape() && failed(checkMaps(op)))
      return failure();
    replaceWithLoops(rewriter, op);
    return success();
  });
  return failure(result.wasInterrupted());
}
