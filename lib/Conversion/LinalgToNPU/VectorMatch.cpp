//===- VectorMatch.cpp - Recognises vector commands -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "VectorMatch.h"
#include "Movement.h"

#include "npu/Dialect/Buffers.h"
#include "npu/Dialect/Reductions.h"
#include "npu/Dialect/ScalarBody.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "llvm/ADT/SmallBitVector.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace npu;
using llvm::createStringError;

/// Returns true for an op that stands for scalar ops, or that is one.
static bool isAllowedInBody(Operation *op) {
  auto apply = dyn_cast<affine::AffineApplyOp>(op);
  if (!apply)
    return isa<linalg::YieldOp, linalg::IndexOp, tensor::ExtractOp>(op) ||
           (isScalarOp(op) && !isa<memref::LoadOp>(op));
  // Upstream expands no division by a constant that is not positive.
  WalkResult result = apply.getMap().getResult(0).walk([](AffineExpr part) {
    auto binary = dyn_cast<AffineBinaryOpExpr>(part);
    if (!binary || part.getKind() == AffineExprKind::Add ||
        part.getKind() == AffineExprKind::Mul)
      return WalkResult::advance();
    auto divisor = dyn_cast<AffineConstantExpr>(binary.getRHS());
    return WalkResult(success(!divisor || divisor.getValue() > 0));
  });
  return !result.wasInterrupted();
}

static llvm::Error matchBody(VectorMatch &match, const Target &target) {
  Region &body = match.op->getRegion(0);
  SmallVector<int64_t> extents = match.op.getStaticLoopRanges();
  for (Operation &nested : body.front()) {
    if (!isAllowedInBody(&nested))
      return createStringError(
          llvm::formatv("the vector engine has no '{0}'", nested.getName()));
    if (auto index = dyn_cast<linalg::IndexOp>(nested);
        index && extents[index.getDim()] > 1)
      match.indexedLoops.insert(index.getDim());
    for (Value operand : nested.getOperands()) {
      if (isa<ShapedType>(operand.getType()) && !isa<tensor::ExtractOp>(nested))
        return createStringError("its body works on whole tensors");
      if (isa<ShapedType>(operand.getType()))
        match.tables.insert(operand);
      else if (operand.getParentRegion() != &body && !getConstantValue(operand))
        match.scalars.insert(operand);
    }
  }

  int64_t tableBytes = 0, limitBytes = getTableLimitBytes(target);
  for (Value table : match.tables) {
    if (table.getParentRegion() == &body ||
        !cast<ShapedType>(table.getType()).getNumElements() ||
        cast<ShapedType>(table.getType()).getRank() > NPU_MAX_VECTOR_LOOPS)
      return createStringError("it indexes a tensor that cannot be a table");
    tableBytes += getDenseBytes(cast<ShapedType>(table.getType()));
  }
  if (tableBytes > limitBytes)
    return createStringError(llvm::formatv(
        "it indexes {0} bytes of tables, and a quarter of SRAM is {1}",
        tableBytes, limitBytes));
  return llvm::Error::success();
}

/// Returns true if each accumulator is only combined, by an operator for which
/// the order of the terms does not matter.
static bool isCommutative(linalg::LinalgOp op) {
  return llvm::all_of_zip(
      op.getRegionOutputArgs(), op.getBlock()->getTerminator()->getOperands(),
      [](BlockArgument accumulator, Value result) {
        Operation *combiner = result.getDefiningOp();
        return accumulator.hasOneUse() && result.hasOneUse() &&
               *accumulator.user_begin() == combiner &&
               combiner->hasTrait<OpTrait::IsCommutative>() &&
               arith::getNeutralElement(combiner).has_value();
      });
}

/// Returns true for a sum of products in which a factor serves several outputs,
/// as the vector does in the product of a matrix and a vector.
static bool reusesFactor(const VectorMatch &match,
                         const llvm::SmallBitVector &reductions) {
  std::optional<std::array<unsigned, 2>> factors =
      findSummedFactors(*match.op.getBlock(), match.op.getNumDpsInputs());
  if (!factors)
    return false;
  bool isSummed = false, isReused = false;
  for (auto [loop, extent] : llvm::enumerate(match.op.getStaticLoopRanges())) {
    bool inLeft = dependsOn(match.maps[factors->front()], loop),
         inRight = dependsOn(match.maps[factors->back()], loop);
    isSummed |= reductions[loop] && inLeft && inRight;
    isReused |= !reductions[loop] && extent > 1 && inLeft != inRight;
  }
  return isSummed && isReused;
}

static llvm::Error matchReduction(const VectorMatch &match,
                                  const llvm::SmallBitVector &reductions) {
  linalg::LinalgOp op = match.op;
  SmallVector<int64_t> extents = op.getStaticLoopRanges();
  SmallVector<llvm::SmallBitVector> reduced;
  llvm::SmallBitVector covered(extents.size());
  for (OpOperand *input : match.inputs) {
    llvm::SmallBitVector loops(extents.size());
    bool slides = false;
    for (const LinearIndex &index : match.maps[input->getOperandNumber()]) {
      SmallVector<unsigned, 2> used = llvm::filter_to_vector<2>(
          index.getLoops(), [&](unsigned loop) { return extents[loop] > 1; });
      slides |= used.size() > 1;
      for (unsigned loop : used)
        loops.set(loop);
    }
    if (slides)
      return createStringError(
          "it slides like a convolution or a pool, but the matrix engine lacks "
          "its types, its body or one of its loops");
    covered |= loops;
    if (loops.anyCommon(reductions))
      reduced.push_back(loops);
  }
  bool isLikeProduct = reusesFactor(match, reductions);
  for (const llvm::SmallBitVector &lhs : reduced)
    for (const llvm::SmallBitVector &rhs : reduced)
      isLikeProduct |= lhs.test(rhs) && rhs.test(lhs);
  if (isLikeProduct)
    return createStringError(
        "it indexes like a matrix product, but the matrix engine lacks its "
        "types, its body or one of its loops");
  if (reductions.test(covered))
    return createStringError(
        "it reduces along a loop that none of its inputs has");
  if (reductions.count() > 1 && !isCommutative(op))
    return createStringError(
        "it reduces along several loops, in an order that tiles would change");
  return llvm::Error::success();
}

llvm::Expected<VectorMatch> npu::matchVector(linalg::LinalgOp op,
                                             const Target &target) {
  VectorMatch match{op};
  if (llvm::Error error = matchBody(match, target))
    return error;

  SmallVector<int64_t> extents = op.getStaticLoopRanges();
  llvm::SmallBitVector reductions(extents.size());
  match.maps.resize(op->getNumOperands());
  for (OpOperand &operand : op->getOpOperands()) {
    bool isInit = op.isDpsInit(&operand);
    if (!isInit && !op.payloadUsesValueFromOperand(&operand))
      continue;
    AffineMap map = op.getMatchingIndexingMap(&operand);
    FailureOr<LinearMap> linear = getLinearMap(map);
    if (failed(linear))
      return createStringError(
          "an indexing map divides or runs backwards, which strides cannot do");
    match.maps[operand.getOperandNumber()] = *linear;
    if (!isInit) {
      match.inputs.push_back(&operand);
      continue;
    }

    llvm::SmallBitVector missing(extents.size());
    for (auto [loop, extent] : llvm::enumerate(extents))
      missing[loop] = extent > 1 && !dependsOn(*linear, loop);
    int64_t written = 1;
    for (auto [loop, extent] : llvm::enumerate(extents))
      written *= missing[loop] ? 1 : extent;
    if (!map.isProjectedPermutation(/*allowZeroInResults=*/true) ||
        written != cast<ShapedType>(operand.get().getType()).getNumElements() ||
        (&operand != op.getDpsInitOperand(0) && missing != reductions))
      return createStringError(
          "its results are not written whole, point by point");
    reductions = missing;
  }

  match.accumulates = reductions.any();
  if (match.accumulates) {
    if (llvm::Error error = matchReduction(match, reductions))
      return error;
  } else {
    for (OpOperand &init : op.getDpsInitsMutable())
      if (op.payloadUsesValueFromOperand(&init))
        match.inputs.push_back(&init);
  }

  size_t numOperands = match.inputs.size() + match.scalars.size() +
                       match.tables.size() + match.indexedLoops.size() +
                       op->getNumResults();
  if (op->getNumResults() > NPU_MAX_VECTOR_RESULTS ||
      numOperands > NPU_MAX_VECTOR_OPERANDS ||
      llvm::count_if(extents, [](int64_t extent) { return extent > 1; }) >
          NPU_MAX_VECTOR_LOOPS)
    return createStringError(llvm::formatv(
        "a vector command has at most {0} results, {1} operands and {2} loops",
        int(NPU_MAX_VECTOR_RESULTS), int(NPU_MAX_VECTOR_OPERANDS),
        int(NPU_MAX_VECTOR_LOOPS)));
  return match;
}
