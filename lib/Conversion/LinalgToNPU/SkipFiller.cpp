//===- SkipFiller.cpp - Keeps windows off inserted constants --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// Front ends write a transposed convolution of stride s as a plain one, whose
// input has s - 1 zeros between its elements. Along such an axis, outputs that
// are s apart meet the elements with the same taps. Each of those phases is
// thus a small convolution of the input as it was, and they interleave.

#include "FitToEngines.h"
#include "MatrixMatch.h"
#include "Rewriting.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"

#include <numeric>

using namespace mlir;
using namespace npu;

//===----------------------------------------------------------------------===//
// Finding the filler
//===----------------------------------------------------------------------===//

/// Moves `spread`, which makes a tensor of shape `from`, to one of shape `to`.
/// A dimension that has filler must stay as it is, unless the piece has just
/// one element of it: merging that into the one before is how a tensor is
/// spread out without a strided insertion.
static LogicalResult reshape(OpBuilder &builder, Location loc, Spread &spread,
                             ArrayRef<int64_t> from, ArrayRef<int64_t> to) {
  SmallVector<int64_t> fromStrides = computeSuffixProduct(from),
                       toStrides = computeSuffixProduct(to);
  const Box &old = spread.piece.box;
  Box box = Box::getWhole(to);
  for (size_t dim = 0; dim < from.size(); ++dim) {
    if (old.sizes[dim] == from[dim])
      continue;
    auto dims = llvm::seq(to.size());
    auto same = llvm::find_if(dims, [&](size_t other) {
      return to[other] > 1 && toStrides[other] == fromStrides[dim];
    });
    if (same == dims.end())
      return failure();
    box.offsets[*same] = old.offsets[dim];
    if (to[*same] == from[dim]) {
      box.sizes[*same] = old.sizes[dim];
      box.steps[*same] = old.steps[dim];
    } else if (old.sizes[dim] == 1 && to[*same] % from[dim] == 0) {
      box.sizes[*same] = to[*same] / from[dim];
      box.steps[*same] = from[dim];
    } else {
      return failure();
    }
  }
  Value source = spread.piece.value;
  Value shape = arith::ConstantOp::create(
      builder, loc, builder.getIndexTensorAttr(box.sizes));
  spread.piece = {tensor::ReshapeOp::create(
                      builder, loc,
                      cast<ShapedType>(source.getType()).clone(box.sizes),
                      source, shape),
                  box};
  return success();
}

/// Like `matchSpread`, but also through reshapes and transposes, which it
/// applies to the piece instead, and through several paddings.
static std::optional<Spread> findSpread(OpBuilder &builder, Value tensor) {
  Operation *op = tensor.getDefiningOp();
  auto transposition = dyn_cast_if_present<linalg::LinalgOp>(op);
  OpOperand *permuted = matchPermutation(op);
  if (permuted && llvm::all_of(transposition.getIndexingMapsArray(),
                               std::mem_fn(&AffineMap::isPermutation))) {
    std::optional<Spread> spread = findSpread(builder, permuted->get());
    if (!spread)
      return std::nullopt;
    SmallVector<int64_t> order =
        transposition.getIndexingMapsArray()
            .back()
            .compose(inversePermutation(
                transposition.getMatchingIndexingMap(permuted)))
            .compose(llvm::to_vector(
                llvm::seq<int64_t>(transposition.getNumLoops())));
    auto &[value, box] = spread->piece;
    value = createTranspose(builder, op->getLoc(), value, order);
    for (SmallVector<int64_t> *amounts : {&box.offsets, &box.sizes, &box.steps})
      applyPermutationToVector(*amounts, order);
    return spread;
  }
  if (std::optional<Spread> outer = matchSpread(tensor)) {
    std::optional<Spread> inner = findSpread(builder, outer->piece.value);
    if (!inner || inner->filler != outer->filler)
      return outer;
    for (auto [offset, step, outerOffset, outerStep] :
         llvm::zip_equal(inner->piece.box.offsets, inner->piece.box.steps,
                         outer->piece.box.offsets, outer->piece.box.steps)) {
      offset = outerOffset + offset * outerStep;
      step *= outerStep;
    }
    return inner;
  }
  if (!isReshape(op))
    return std::nullopt;
  std::optional<Spread> spread = findSpread(builder, op->getOperand(0));
  return spread && succeeded(reshape(
                       builder, op->getLoc(), *spread,
                       cast<ShapedType>(op->getOperand(0).getType()).getShape(),
                       cast<ShapedType>(tensor.getType()).getShape()))
             ? spread
             : std::nullopt;
}

/// Returns true if a product with `filler` as its input adds nothing.
static bool addsNothing(const MatrixMatch &match, TypedAttr filler) {
  if (!match.filter.operand)
    return false;
  if (auto real = dyn_cast<FloatAttr>(filler))
    return real.getValue().isZero();
  APInt bits = cast<IntegerAttr>(filler).getValue();
  return match.input.zeroPoint == (match.input.isUnsigned
                                       ? int64_t(bits.getZExtValue())
                                       : bits.getSExtValue());
}

//===----------------------------------------------------------------------===//
// Phases
//===----------------------------------------------------------------------===//

namespace {
/// The outputs and the taps of one phase, and what they read.
struct Phase {
  Box loops;
  bool hasTaps = true;
  /// Into the piece, once that has `low` and `high` filler around it.
  LinearMap map;
  SmallVector<int64_t> low, high;
};
} // namespace

/// Appends the phases into which `axis` divides `whole`.
static void divide(const Phase &whole, const MatchedAxis &axis,
                   const Box &piece, std::vector<Phase> &phases) {
  const LinearIndex &index = whole.map[axis.dim];
  unsigned loop = *axis.loop, kernel = *axis.kernelLoop;
  int64_t gap = piece.steps[axis.dim], stride = index.coefficients[loop],
          dilation = index.coefficients[kernel];
  int64_t period = gap / std::gcd(stride, gap),
          tapPeriod = gap / std::gcd(dilation, gap);
  int64_t numOutputs = whole.loops.sizes[loop],
          numTaps = whole.loops.sizes[kernel];
  for (int64_t first = 0; first < std::min(period, numOutputs); ++first) {
    int64_t tap = 0, position = index.constant + stride * first -
                                piece.offsets[axis.dim];
    for (; tap < numTaps && position % gap; ++tap)
      position += dilation;

    Phase &phase = phases.emplace_back(whole);
    auto &[offsets, sizes, steps] = phase.loops;
    offsets[loop] = first;
    offsets[kernel] = tap;
    steps[loop] = period;
    steps[kernel] = tapPeriod;
    sizes[loop] = llvm::divideCeil(numOutputs - first, period);
    sizes[kernel] = llvm::divideCeil(numTaps - tap, tapPeriod);
    phase.hasTaps &= tap < numTaps;

    LinearIndex &own = phase.map[axis.dim];
    int64_t begin = position / gap, end = begin + 1;
    for (unsigned used : {loop, kernel}) {
      own.coefficients[used] = own.coefficients[used] * steps[used] / gap;
      end += own.coefficients[used] * (sizes[used] - 1);
    }
    own.constant = std::max<int64_t>(begin, 0);
    phase.low[axis.dim] = own.constant - begin;
    phase.high[axis.dim] = std::max<int64_t>(end - piece.sizes[axis.dim], 0);
  }
}

/// Returns no phases if there is filler where no window slides.
static std::vector<Phase> getPhases(const MatrixMatch &match,
                                    const Spread &spread) {
  // Each phase is a layer to plan.
  constexpr size_t kMaxPhases = 4096;
  linalg::LinalgOp op = match.op;
  const Box &piece = spread.piece.box;
  SmallVector<int64_t> zeros(piece.sizes.size());
  std::vector<Phase> phases = {{Box::getWhole(op.getStaticLoopRanges()),
                                /*hasTaps=*/true, match.input.map, zeros,
                                zeros}};
  for (auto [dim, size] : llvm::enumerate(op.getShape(match.input.operand))) {
    if (piece.sizes[dim] == size)
      continue;
    const auto *axis = llvm::find_if(
        match.axes, [dim = dim](MatchedAxis own) { return own.dim == dim; });
    if (axis == match.axes.end() || !axis->loop || !axis->kernelLoop ||
        (piece.steps[dim] > 1 && !addsNothing(match, spread.filler)) ||
        phases.size() * piece.steps[dim] > kMaxPhases)
      return {};
    for (const Phase &whole : std::exchange(phases, {}))
      divide(whole, *axis, piece, phases);
  }
  return phases;
}

static Value createPhase(RewriterBase &rewriter, linalg::GenericOp op,
                         OpOperand &input, const Spread &spread,
                         const Phase &phase) {
  Location loc = op.getLoc();
  if (!phase.hasTaps)
    return createSlice(rewriter, loc, op.getDpsInits().front(),
                       getResultBox(op, phase.loops));
  MLIRContext *context = op.getContext();
  Value filler = arith::ConstantOp::create(rewriter, loc, spread.filler);
  Value padded = tensor::PadOp::create(
      rewriter, loc, Type(), spread.piece.value,
      getAsIndexOpFoldResult(context, phase.low),
      getAsIndexOpFoldResult(context, phase.high), filler);
  linalg::GenericOp part =
      createPart(rewriter, op, phase.loops, &input, padded);
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  maps[input.getOperandNumber()] =
      getAffineMap(context, phase.map, op.getNumLoops());
  part.setIndexingMapsAttr(rewriter.getAffineMapArrayAttr(maps));
  return part.getResult(0);
}

/// Returns the use of the result of `op` by an op that can be applied to each
/// phase instead, while that is in SRAM.
static OpOperand *findDivisibleUse(linalg::GenericOp op) {
  OpOperand *use = findPointwiseUse(op);
  auto tail = use ? dyn_cast<linalg::GenericOp>(use->getOwner()) : nullptr;
  return tail && isPointwise(tail) && tail.isDpsInput(use) &&
                 llvm::all_of(tail->getOpOperands(),
                              [&](OpOperand &operand) {
                                return hasPlainMap(tail, operand);
                              })
             ? use
             : nullptr;
}

/// Applies the owner of `use` to a piece of its operand.
static Piece applyTail(RewriterBase &rewriter, OpOperand &use,
                       const Piece &piece) {
  auto tail = cast<linalg::GenericOp>(use.getOwner());
  Box loops = Box::getWhole(tail.getStaticLoopRanges());
  for (auto [dim, index] :
       llvm::enumerate(tail.getMatchingIndexingMap(&use).getResults())) {
    if (auto loop = dyn_cast<AffineDimExpr>(index)) {
      loops.offsets[loop.getPosition()] = piece.box.offsets[dim];
      loops.sizes[loop.getPosition()] = piece.box.sizes[dim];
      loops.steps[loop.getPosition()] = piece.box.steps[dim];
    }
  }
  return {createPart(rewriter, tail, loops, &use, piece.value).getResult(0),
          getResultBox(tail, loops)};
}

static void replaceWithPhases(RewriterBase &rewriter, linalg::GenericOp op,
                              OpOperand &input, const Spread &spread,
                              ArrayRef<Phase> phases) {
  if (phases.size() == 1) {
    rewriter.setInsertionPoint(op);
    return rewriter.replaceOp(
        op, createPhase(rewriter, op, input, spread, phases.front()));
  }
  OpOperand *use = findDivisibleUse(op);
  Operation *last = use ? use->getOwner() : op;
  Location loc = last->getLoc();
  rewriter.setInsertionPoint(last);
  auto type = cast<ShapedType>(last->getResult(0).getType());
  Value whole =
      createEmpty(rewriter, loc, type.getShape(), type.getElementType());
  for (const Phase &phase : phases) {
    Piece piece{createPhase(rewriter, op, input, spread, phase),
                getResultBox(op, phase.loops)};
    whole = createInsertion(
        rewriter, loc, use ? applyTail(rewriter, *use, piece) : piece, whole);
  }
  rewriter.replaceAllOpUsesWith(last, whole);
}

void npu::skipFiller(RewriterBase &rewriter, linalg::LinalgOp op) {
  for (const MatrixMatch &match : matchMatrix(op)) {
    if (match.axes.empty() || op.hasIndexSemantics() ||
        !llvm::all_of(op->getOpOperands(), [&](OpOperand &operand) {
          return &operand == match.input.operand || hasPlainMap(op, operand);
        }))
      continue;
    rewriter.setInsertionPoint(op);
    std::optional<Spread> spread =
        findSpread(rewriter, match.input.operand->get());
    std::vector<Phase> phases;
    if (spread && (!match.pad ||
                   spread->piece.value != tensor::PadOp(match.pad).getSource()))
      phases = getPhases(match, *spread);
    if (phases.empty())
      continue;
    unsigned position = match.input.operand->getOperandNumber();
    linalg::GenericOp generic = generalize(rewriter, op);
    return replaceWithPhases(rewriter, generic, generic->getOpOperand(position),
                             *spread, phases);
  }
}
