//===- Work.cpp - The ops that the machine charges for --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Dialect/Work.h"

#include "npu/Dialect/NPU.h"
#include "npu/Dialect/ScalarBody.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace npu;
using llvm::SaturatingAdd;
using llvm::SaturatingMultiply;

//===----------------------------------------------------------------------===//
// One op
//===----------------------------------------------------------------------===//

static uint64_t getWeight(Operation *op) {
  if (op->hasTrait<OpTrait::ConstantLike>() ||
      op->hasTrait<OpTrait::IsTerminator>() || onlyFeedsAssertions(op) ||
      isa<CastOpInterface, UnrealizedConversionCastOp, cf::AssertOp,
          linalg::IndexOp, tensor::EmptyOp>(op))
    return 0;
  if (isa<arith::DivFOp, arith::DivSIOp, arith::DivUIOp, arith::CeilDivSIOp,
          arith::CeilDivUIOp, arith::FloorDivSIOp, arith::RemFOp,
          arith::RemSIOp, arith::RemUIOp>(op))
    return 4;
  if (!isa_and_nonnull<math::MathDialect>(op->getDialect()))
    return 1;
  bool isSimple =
      isa<math::AbsFOp, math::AbsIOp, math::CeilOp, math::ClampFOp,
          math::CopySignOp, math::CountLeadingZerosOp,
          math::CountTrailingZerosOp, math::CtPopOp, math::FloorOp, math::FmaOp,
          math::IsFiniteOp, math::IsInfOp, math::IsNaNOp, math::IsNormalOp,
          math::RoundEvenOp, math::RoundOp, math::TruncOp>(op);
  return isSimple ? 1 : 4;
}

static std::optional<uint64_t> multiplyExtents(ArrayRef<int64_t> extents) {
  if (ShapedType::isDynamicShape(extents))
    return std::nullopt;
  uint64_t product = 1;
  for (int64_t extent : extents)
    product = SaturatingMultiply<uint64_t>(product, extent);
  return product;
}

/// Anything but a tensor or a vector counts as one element.
static uint64_t countElements(Type type) {
  return isa<RankedTensorType, VectorType>(type)
             ? multiplyExtents(cast<ShapedType>(type).getShape()).value_or(1)
             : 1;
}

/// Returns the elements that an op without regions computes or moves.
static uint64_t countMoved(Operation *op) {
  // Some ops only name elements, which their users pay for. A terminator does
  // not, so what it is given has to be copied.
  auto countIfUsedBy = [&](auto copies) -> uint64_t {
    return llvm::any_of(op->getUsers(), copies)
               ? countElements(op->getResult(0).getType())
               : 0;
  };
  return llvm::TypeSwitch<Operation *, uint64_t>(op)
      .Case<tensor::ExtractOp, tensor::InsertOp, tensor::DimOp>(
          [](Operation *) { return 1; })
      .Case<tensor::InsertSliceOp, tensor::ParallelInsertSliceOp>(
          [](auto write) { return countElements(write.getSourceType()); })
      .Case<tensor::ExtractSliceOp, tensor::FromElementsOp>([&](Operation *) {
        return countIfUsedBy([](Operation *user) {
          return user->hasTrait<OpTrait::IsTerminator>();
        });
      })
      // A loop can pass a reshaped tensor to its next trip where it lies.
      .Case<tensor::CollapseShapeOp, tensor::ExpandShapeOp, tensor::ReshapeOp>(
          [&](Operation *) {
            return countIfUsedBy(llvm::IsaPred<npu::YieldOp>);
          })
      .Default([](Operation *other) {
        uint64_t most = 0;
        for (Type type : other->getOperandTypes())
          most = std::max(most, countElements(type));
        for (Type type : other->getResultTypes())
          most = std::max(most, countElements(type));
        return most;
      });
}

/// Returns the trips of a loop, unless only a run can tell.
static std::optional<uint64_t> getTrips(LoopLikeOpInterface loop) {
  std::optional<SmallVector<OpFoldResult>> lowers = loop.getLoopLowerBounds(),
                                           uppers = loop.getLoopUpperBounds(),
                                           steps = loop.getLoopSteps();
  if (!lowers || !uppers || !steps)
    return std::nullopt;
  auto forOp = dyn_cast<scf::ForOp>(*loop);
  bool isUnsigned = forOp && forOp.getUnsignedCmp();
  // The distance between two bounds may not fit their own type.
  auto widen = [&](OpFoldResult amount) -> std::optional<APInt> {
    auto constant = getConstantAPIntValue(amount);
    if (!constant)
      return std::nullopt;
    return isUnsigned ? constant->first.zext(128) : constant->first.sext(128);
  };
  uint64_t trips = 1;
  for (auto [from, to, by] : llvm::zip_equal(*lowers, *uppers, *steps)) {
    std::optional<APInt> lower = widen(from), upper = widen(to),
                         step = widen(by);
    if (!lower || !upper || !step || !step->isStrictlyPositive())
      return std::nullopt;
    if (upper->sle(*lower))
      return 0;
    trips = SaturatingMultiply(
        trips, llvm::APIntOps::RoundingUDiv(*upper - *lower, *step,
                                            APInt::Rounding::UP)
                   .getLimitedValue());
  }
  return trips;
}

//===----------------------------------------------------------------------===//
// Nests of ops
//===----------------------------------------------------------------------===//

namespace {
/// The depth of an op is the number of loops around it. Each `count` function
/// adds scalar ops to `scalarOps`, and returns the count of all others.
class Counter {
public:
  uint64_t countTrip(Block &body);
  HostWork run(llvm::iterator_range<Block::iterator> ops);

private:
  uint64_t count(Operation *op);
  uint64_t count(Block &block);
  uint64_t countLoop(Operation *op, std::optional<uint64_t> trips);
  uint64_t countRegions(Operation *op);
  void addScalar(Operation *op, uint64_t weight);
  void setDepth(ValueRange values, size_t depth);
  size_t getDepth() const { return scalarOps.size() - 1; }

  /// For each depth, the scalar ops of one trip of the loop being counted.
  SmallVector<uint64_t> scalarOps = {0};
  /// The depth of the innermost loop that changes a value, if any does.
  DenseMap<Value, size_t> depths;
  HostWork work;
};
} // namespace

void Counter::setDepth(ValueRange values, size_t depth) {
  for (Value value : values)
    depths[value] = depth;
}

void Counter::addScalar(Operation *op, uint64_t weight) {
  size_t depth =
      isa<linalg::IndexOp>(op) || !isMemoryEffectFree(op) ? getDepth() : 0;
  for (Value operand : op->getOperands())
    depth = std::max(depth, depths.lookup(operand));
  setDepth(op->getResults(), depth);
  if (depth || !getDepth())
    scalarOps[depth] += weight;
}

uint64_t Counter::count(Block &block) {
  setDepth(block.getArguments(), getDepth());
  uint64_t sum = 0;
  for (Operation &op : block)
    sum = SaturatingAdd(sum, count(&op));
  return sum;
}

uint64_t Counter::countTrip(Block &body) {
  scalarOps.push_back(0);
  uint64_t others = count(body);
  return SaturatingAdd(others, scalarOps.pop_back_val());
}

uint64_t Counter::countLoop(Operation *op, std::optional<uint64_t> trips) {
  if (trips == 0u)
    return 0;
  uint64_t sum = 0;
  for (Region &region : op->getRegions()) {
    for (Block &block : region) {
      // The second region of an `scf.while` is part of the same trip.
      uint64_t ops =
          std::max<uint64_t>(countTrip(block), region.getRegionNumber() == 0);
      if (!trips) {
        work.metered.push_back({&block, ops});
        continue;
      }
      sum = SaturatingMultiply(*trips, ops);
      if (!getDepth()) {
        work.points = *trips;
        work.ops = ops;
      }
    }
  }
  return sum;
}

uint64_t Counter::countRegions(Operation *op) {
  // The regions of a terminator, such as `scf.reduce`, all run.
  bool branches = !op->hasTrait<OpTrait::IsTerminator>() &&
                  (op->getNumRegions() > 1 || !op->getRegion(0).hasOneBlock());
  scalarOps.back() += branches;
  uint64_t sum = 0;
  for (Region &region : op->getRegions()) {
    for (Block &block : region) {
      uint64_t ops = count(block);
      if (!branches)
        sum = SaturatingAdd(sum, ops);
      else if (ops)
        work.metered.push_back({&block, ops});
    }
  }
  return sum;
}

uint64_t Counter::count(Operation *op) {
  setDepth(op->getResults(), getDepth());
  // This is how a splat constant is spelled without storing its elements.
  if (auto fill = dyn_cast<linalg::FillOp>(op);
      fill && !getDepth() && matchPattern(fill.value(), m_Constant()))
    return 0;
  if (auto linalgOp = dyn_cast<linalg::LinalgOp>(op))
    return countLoop(op, multiplyExtents(linalgOp.getStaticLoopRanges()));
  if (isa<tensor::GenerateOp, tensor::PadOp>(op))
    return countLoop(
        op, multiplyExtents(
                cast<ShapedType>(op->getResult(0).getType()).getShape()));
  if (auto loop = dyn_cast<LoopLikeOpInterface>(op))
    return countLoop(op, getTrips(loop));
  if (op->getNumRegions())
    return countRegions(op);

  uint64_t weight = getWeight(op), elements = countMoved(op);
  if (weight && elements > 1)
    return SaturatingMultiply(weight, elements);
  addScalar(op, weight * elements);
  return 0;
}

HostWork Counter::run(llvm::iterator_range<Block::iterator> ops) {
  uint64_t sum = 0;
  for (Operation &op : ops)
    sum = SaturatingAdd(sum, count(&op));
  sum = SaturatingAdd(sum, scalarOps.front());
  if (sum != SaturatingMultiply(work.points, work.ops) ||
      work.ops > HostWork::kMaxOps) {
    work.points = sum;
    work.ops = 1;
  }
  return std::move(work);
}

int64_t npu::countOps(Block &body) { return Counter().countTrip(body); }

HostWork npu::getHostWork(llvm::iterator_range<Block::iterator> ops) {
  return Counter().run(ops);
}

LogicalResult HostWork::checkLimits(Operation *op) const {
  if (points <= kMaxPoints)
    return success();
  return emitError(op->getLoc())
         << "'" << op->getName() << "' would run on the host for " << points
         << " points of " << ops << " ops, but the limits are " << kMaxPoints
         << " and " << kMaxOps << "; make its loops shorter";
}
