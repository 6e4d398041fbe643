//===- MatrixMatch.cpp - Recognises matrix commands -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MatrixMatch.h"
#include "Movement.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace npu;

//===----------------------------------------------------------------------===//
// The body
//===----------------------------------------------------------------------===//

bool npu::isFactorType(Type type) {
  return isa<Float16Type, BFloat16Type, Float32Type>(type) ||
         type.isSignlessInteger(8) || type.isSignlessInteger(16) ||
         type.isSignlessInteger(32);
}

static OpOperand *getInput(linalg::LinalgOp op, Value value) {
  OpOperand *operand = getOperandOf(op, value);
  return operand && op.isDpsInput(operand) ? operand : nullptr;
}

/// Matches a constant, also as an operand of `op` and through a cast.
static std::optional<APInt> matchConstant(linalg::LinalgOp op, Value value) {
  Operation *cast = value.getDefiningOp();
  if (isa_and_nonnull<arith::ExtSIOp, arith::ExtUIOp, arith::TruncIOp>(cast)) {
    std::optional<APInt> source = matchConstant(op, cast->getOperand(0));
    unsigned width = value.getType().getIntOrFloatBitWidth();
    if (!source)
      return std::nullopt;
    return isa<arith::ExtUIOp>(cast) ? source->zext(width)
                                     : source->sextOrTrunc(width);
  }
  if (OpOperand *operand = getInput(op, value))
    value = operand->get();
  APInt constant;
  return matchPattern(value, m_ConstantInt(&constant)) ? std::optional(constant)
                                                       : std::nullopt;
}

FailureOr<Factor> npu::matchFactor(linalg::LinalgOp op, Value value) {
  Factor factor;
  if (auto difference = value.getDefiningOp<arith::SubIOp>()) {
    std::optional<APInt> zeroPoint = matchConstant(op, difference.getRhs());
    if (!zeroPoint || !zeroPoint->isSignedIntN(32))
      return failure();
    factor.zeroPoint = zeroPoint->getSExtValue();
    value = difference.getLhs();
  }
  // After a zero extension, a further one of either kind adds zeros.
  while (isa_and_nonnull<arith::ExtSIOp, arith::ExtUIOp, arith::ExtFOp>(
      value.getDefiningOp())) {
    if (factor.isUnsigned && value.getDefiningOp<arith::ExtSIOp>())
      return failure();
    factor.isUnsigned = value.getDefiningOp<arith::ExtUIOp>();
    value = value.getDefiningOp()->getOperand(0);
  }
  factor.operand = getInput(op, value);
  if (!factor.operand || !isa<ShapedType>(factor.operand->get().getType()) ||
      !isFactorType(value.getType()) ||
      (factor.isUnsigned && value.getType().isInteger(32)))
    return failure();
  FailureOr<LinearMap> map =
      getLinearMap(op.getMatchingIndexingMap(factor.operand));
  if (failed(map))
    return failure();
  factor.map = *map;
  return factor;
}

static LogicalResult matchPool(MatrixMatch &match, Operation *combiner,
                               Value term) {
  FailureOr<Factor> input = matchFactor(match.op, term);
  if (failed(input) || input->zeroPoint)
    return failure();
  match.input = *input;
  if (isa<arith::AddIOp, arith::AddFOp>(combiner)) {
    match.operation = NPU_MATRIX_POOL_SUM;
    return success();
  }
  bool isMax = isa<arith::MaxSIOp, arith::MaxUIOp, arith::MaximumFOp>(combiner);
  if (!isMax &&
      !isa<arith::MinSIOp, arith::MinUIOp, arith::MinimumFOp>(combiner))
    return failure();
  match.operation = isMax ? NPU_MATRIX_POOL_MAX : NPU_MATRIX_POOL_MIN;
  match.input.isUnsigned = isa<arith::MaxUIOp, arith::MinUIOp>(combiner);
  // The engine compares signed values of 32 or 64 bits, so it must be able to
  // extend the start value just as it does the elements.
  Type type = term.getType();
  if (!match.input.isUnsigned)
    return success(!input->isUnsigned && !type.isInteger(48));
  return success(type == getElementTypeOrSelf(input->operand->get()) &&
                 !type.isInteger(32));
}

/// Returns the op that is all that `op` does with its one accumulator.
static Operation *getCombiner(linalg::LinalgOp op) {
  if (op.getNumDpsInits() != 1 || !op.getNumReductionLoops())
    return nullptr;
  Value accumulator = op.getRegionOutputArgs().front();
  Operation *combiner = getYielded(op).getDefiningOp();
  Type type = accumulator.getType();
  bool isSummable = isFactorType(type) || type.isSignlessInteger(48) ||
                    type.isSignlessInteger(64);
  return isSummable && accumulator.hasOneUse() &&
                 *accumulator.user_begin() == combiner &&
                 llvm::all_of(llvm::make_pointer_range(*op.getBlock()),
                              isMemoryEffectFree)
             ? combiner
             : nullptr;
}

/// Returns the operand of a binary `combiner` that is not the accumulator.
static Value getTerm(linalg::LinalgOp op, Operation *combiner) {
  return combiner->getOperand(
      combiner->getOperand(0) == op.getRegionOutputArgs().front() ? 1 : 0);
}

/// Returns true if the integer `product` cannot wrap around.
static bool isExact(linalg::LinalgOp op, arith::MulIOp product) {
  unsigned bits = 0, numUnsigned = 0;
  for (Value value : product->getOperands()) {
    FailureOr<Factor> factor = matchFactor(op, value);
    if (failed(factor) || factor->zeroPoint)
      return false;
    bits +=
        getElementTypeOrSelf(factor->operand->get()).getIntOrFloatBitWidth();
    numUnsigned += factor->isUnsigned;
  }
  return bits + (numUnsigned == 2) <= product.getType().getIntOrFloatBitWidth();
}

Operation *npu::findProduct(linalg::LinalgOp op) {
  Operation *combiner = getCombiner(op);
  if (auto fused = dyn_cast_if_present<math::FmaOp>(combiner))
    return fused.getC() == op.getRegionOutputArgs().front() ? combiner
                                                            : nullptr;
  if (!isa_and_nonnull<arith::AddIOp, arith::AddFOp>(combiner))
    return nullptr;
  Value term = getTerm(op, combiner);
  if (auto extension = term.getDefiningOp<arith::ExtSIOp>()) {
    auto product = extension.getIn().getDefiningOp<arith::MulIOp>();
    return product && isExact(op, product) ? product : nullptr;
  }
  // As in any sum of 16-bit floats, the products are not rounded.
  if (auto extension = term.getDefiningOp<arith::ExtFOp>())
    term = extension.getIn();
  Operation *product = term.getDefiningOp();
  return isa_and_nonnull<arith::MulIOp, arith::MulFOp>(product) ? product
                                                                : nullptr;
}

static LogicalResult matchBody(MatrixMatch &match) {
  linalg::LinalgOp op = match.op;
  Operation *product = findProduct(op);
  if (!product) {
    Operation *combiner = getCombiner(op);
    if (!combiner || combiner->getNumOperands() != 2)
      return failure();
    return matchPool(match, combiner, getTerm(op, combiner));
  }
  FailureOr<Factor> lhs = matchFactor(op, product->getOperand(0)),
                    rhs = matchFactor(op, product->getOperand(1));
  if (failed(lhs) || failed(rhs))
    return failure();
  match.input = *lhs;
  match.filter = *rhs;
  return success();
}

//===----------------------------------------------------------------------===//
// The loops
//===----------------------------------------------------------------------===//

namespace {
/// Gives each loop of a match whose body is known a role and a letter.
class LoopMatcher {
public:
  LoopMatcher(MatrixMatch &match, const LinearMap &output)
      : match(match), output(output), extents(match.op.getStaticLoopRanges()) {}

  LogicalResult run();

private:
  bool inInput(unsigned loop) const { return dependsOn(match.input.map, loop); }
  bool inFilter(unsigned loop) const {
    return dependsOn(match.filter.map, loop);
  }
  bool inOutput(unsigned loop) const { return dependsOn(output, loop); }

  LogicalResult findAxes();
  /// Makes `dim` an axis, if it can be one.
  bool addAxis(unsigned dim);
  void absorbPadding();
  LogicalResult assignLetters();

  MatrixMatch &match;
  const LinearMap &output;
  SmallVector<int64_t> extents;
};
} // namespace

bool LoopMatcher::addAxis(unsigned dim) {
  if (llvm::any_of(match.axes,
                   [&](const MatchedAxis &axis) { return axis.dim == dim; }))
    return true;
  MatchedAxis axis{dim, std::nullopt, std::nullopt};
  for (unsigned loop : match.input.map[dim].getLoops()) {
    std::optional<unsigned> &role =
        inOutput(loop) ? axis.loop : axis.kernelLoop;
    auto isIndexed = [&](const LinearIndex &index) {
      return index.coefficients[loop] != 0;
    };
    if (role || llvm::count_if(match.input.map, isIndexed) > 1 ||
        (match.filter.operand && inFilter(loop) == inOutput(loop)))
      return false;
    role = loop;
  }
  if (match.axes.size() == NPU_NUM_AXES)
    return false;
  match.axes.insert(
      llvm::partition_point(match.axes,
                            [&](MatchedAxis other) { return other.dim < dim; }),
      axis);
  return true;
}

LogicalResult LoopMatcher::findAxes() {
  for (auto [dim, index] : llvm::enumerate(match.input.map))
    if (index.getLoops().size() > 1 && !addAxis(dim))
      return failure();
  // Without a window, a sum is a reduction for the vector engine.
  if (!match.filter.operand)
    return success(!match.axes.empty());

  // A letter for each dimension of the input that has more than one index: `g`
  // for a group, `s` for one that is only summed, and `.` for any other.
  std::string roles;
  SmallVector<unsigned> summed;
  for (auto [dim, index] : llvm::enumerate(match.input.map)) {
    SmallVector<unsigned, 2> loops = index.getLoops();
    if (llvm::all_of(loops, [&](unsigned loop) { return extents[loop] == 1; }))
      continue;
    bool isShared = loops.size() == 1 && inFilter(loops.front());
    roles += !isShared ? '.' : inOutput(loops.front()) ? 'g' : 's';
    if (roles.back() == 's')
      summed.push_back(dim);
  }
  bool hasGroup = roles.contains('g');
  bool hasOutputChannels =
      llvm::any_of(llvm::seq<unsigned>(extents.size()), [&](unsigned loop) {
        return extents[loop] > 1 && inOutput(loop) && !inInput(loop);
      });

  // The last sum is over channels, and any other is a kernel that does not
  // slide. But a group's channels lie just inside it. Where they do not, all
  // the sums are over a patch, as in x[h, r, w, s, c] * w[r, s, c].
  bool sumsPatch =
      roles.ends_with('g') || (hasGroup && !roles.contains("gs") &&
                               !match.axes.empty() && !hasOutputChannels);
  bool sumsChannels =
      !summed.empty() &&
      (!sumsPatch || match.axes.size() + summed.size() > NPU_NUM_AXES);
  if (!llvm::all_of(ArrayRef(summed).drop_back(sumsChannels),
                    [&](unsigned dim) { return addAxis(dim); }))
    return failure();
  if (!match.axes.empty() && hasGroup && !sumsChannels)
    match.operation = NPU_MATRIX_DEPTHWISE;
  return success();
}

void LoopMatcher::absorbPadding() {
  auto pad = match.input.operand->get().getDefiningOp<tensor::PadOp>();
  if (!pad || !getConstantPadding(pad) || match.axes.empty() ||
      !pad.getSourceType().getNumElements())
    return;
  for (const auto &[dim, low, high] :
       llvm::enumerate(pad.getStaticLow(), pad.getStaticHigh()))
    if ((low || high) &&
        llvm::none_of(match.axes, [dim = dim](MatchedAxis axis) {
          return axis.dim == dim;
        }))
      return;
  match.pad = pad;
}

LogicalResult LoopMatcher::assignLetters() {
  match.letters.assign(extents.size(), '.');
  for (auto [index, axis] : llvm::enumerate(match.axes)) {
    size_t position = NPU_NUM_AXES - match.axes.size() + index;
    if (axis.loop)
      match.letters[*axis.loop] = Axis::kLetters[position];
    if (axis.kernelLoop)
      match.letters[*axis.kernelLoop] = Axis::kKernelLetters[position];
  }

  // Each axis that is not in use leaves a loop for one more batch dimension.
  bool isPool = !match.filter.operand,
       isDepthwise = match.operation == NPU_MATRIX_DEPTHWISE;
  StringRef batch = StringRef(match.isMatmul() ? "mijl"
                              : isPool         ? "cnijl"
                                               : "nijl")
                        .drop_back(match.axes.size());
  StringRef group = match.isMatmul() ? "b" : isDepthwise ? "c" : "g";
  StringRef outputChannel = match.isMatmul() ? "n" : isDepthwise ? "m" : "f";
  StringRef inputChannel = match.isMatmul() ? "k" : "c";
  for (unsigned loop = extents.size(); loop-- > 0;) {
    if (match.letters[loop] != '.' || extents[loop] == 1)
      continue;
    StringRef *unused = nullptr;
    if (inFilter(loop))
      unused = inInput(loop)    ? (inOutput(loop) ? &group : &inputChannel)
               : inOutput(loop) ? &outputChannel
                                : nullptr;
    else if (inInput(loop) && inOutput(loop))
      unused = &batch;
    if (!unused || unused->empty())
      return failure();
    match.letters[loop] = unused->front();
    *unused = unused->drop_front();
  }
  return success();
}

LogicalResult LoopMatcher::run() {
  if (failed(findAxes()) || failed(assignLetters()))
    return failure();
  absorbPadding();
  return success();
}

SmallVector<MatrixMatch, 2> npu::matchMatrix(linalg::LinalgOp op) {
  MatrixMatch match{op};
  if (!op.hasPureTensorSemantics() || failed(matchBody(match)) ||
      llvm::is_contained(op.getStaticLoopRanges(), 0))
    return {};
  AffineMap outputMap = op.getMatchingIndexingMap(op.getDpsInitOperand(0));
  if (!outputMap.isProjectedPermutation())
    return {};
  LinearMap output = *getLinearMap(outputMap);

  SmallVector<MatrixMatch, 2> matches;
  auto tryRoles = [&](MatrixMatch candidate) {
    if (llvm::all_of(candidate.filter.map,
                     [](const LinearIndex &index) {
                       return index.getLoops().size() <= 1;
                     }) &&
        succeeded(LoopMatcher(candidate, output).run()))
      matches.push_back(std::move(candidate));
  };
  tryRoles(match);
  if (match.filter.operand) {
    std::swap(match.input, match.filter);
    tryRoles(match);
  }
  return matches;
}
