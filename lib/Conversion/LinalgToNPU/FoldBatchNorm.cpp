//===- FoldBatchNorm.cpp - Folds scales and shifts into weights -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ConstantFolder.h"
#include "Constants.h"
#include "MatrixMatch.h"
#include "Rewriting.h"

#include "npu/Conversion/Passes.h"
#include "npu/Transforms/StandIns.h"
#include "npu/Transforms/Transforms.h"

#include "mlir/IR/AsmState.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace npu;

namespace npu {
#define GEN_PASS_DEF_FOLDBATCHNORMPASS
#include "npu/Conversion/Passes.h.inc"
} // namespace npu

namespace {
/// Follows the result of a sum of products through the ops that scale and shift
/// each of its channels by a constant.
class Folder {
public:
  /// `name` is for the new weights.
  Folder(const MatrixMatch &match, std::string name);

  /// Returns true if it changed the IR.
  bool run();

private:
  /// Returns the value for each channel of `view`, which has the elements of
  /// the result in order. Fails if it varies within a channel.
  FailureOr<SmallVector<float>> getByChannel(const TensorView &view);
  /// Adds `step`, whose operand `value` is in the body of the owner of `use`.
  LogicalResult absorb(OpOperand &use, Value value, Operation *step);
  void follow();
  /// Fails if a weight would overflow.
  FailureOr<Value> createFilter(OpBuilder &builder, const TensorView &weights);

  const MatrixMatch &match;
  std::string name;
  linalg::LinalgOp op;
  ConstantFolder constants;
  /// The extents of the loops that select a channel, and 1 for the others.
  SmallVector<int64_t> channels;
  /// The result so far is the bare sum times `scales`, plus `shifts`.
  SmallVector<double> scales, shifts;
  /// Whether a large shift is added and taken off again, which is a way to
  /// round.
  bool rounds = false;
  /// Values of bodies, each with the argument that will be equal to it.
  SmallVector<std::pair<Value, Value>> absorbed;
};
} // namespace

static bool areFinite(ArrayRef<float> values) {
  return llvm::all_of(values, [](float value) { return std::isfinite(value); });
}

Folder::Folder(const MatrixMatch &match, std::string name)
    : match(match), name(std::move(name)), op(match.op),
      constants(op.getContext()), channels(op.getStaticLoopRanges()) {
  AffineMap result = op.getIndexingMapsArray().back();
  for (auto [loop, extent] : llvm::enumerate(channels))
    if (!result.isFunctionOfDim(loop) || !dependsOn(match.filter.map, loop))
      extent = 1;
}

FailureOr<SmallVector<float>> Folder::getByChannel(const TensorView &view) {
  FailureOr<TensorView> reshaped =
      view.reshape(getShape(op->getResult(0).getType()));
  if (failed(reshaped))
    return failure();
  TensorView byLoop =
      reshaped->index(*getLinearMap(op.getIndexingMapsArray().back()),
                      op.getStaticLoopRanges());
  for (auto [loop, extent] : llvm::enumerate(channels))
    if (extent == 1 && byLoop.variesAlong(loop))
      return failure();
  byLoop.shape = channels;
  SmallVector<float> values(llvm::product_of(channels));
  copyElements(byLoop, values.data());
  if (!areFinite(values))
    return failure();
  return values;
}

LogicalResult Folder::absorb(OpOperand &use, Value value, Operation *step) {
  if (!isa<arith::AddFOp, arith::SubFOp, arith::MulFOp, arith::DivFOp>(step) ||
      (step->getOperand(0) != value &&
       !step->hasTrait<OpTrait::IsCommutative>()))
    return failure();
  auto user = cast<linalg::LinalgOp>(use.getOwner());
  std::optional<TensorView> other =
      constants.get(user, step->getOperand(step->getOperand(0) == value));
  if (!other)
    return failure();
  FailureOr<SmallVector<float>> terms =
      getByChannel(other->project(user.getMatchingIndexingMap(&use)));
  if (failed(terms) ||
      (isa<arith::DivFOp>(step) && llvm::is_contained(*terms, 0)))
    return failure();
  // An f32 of this size has no bits below 2^-13, which is about the tolerance.
  constexpr double kMinRounder = 1 << 10;
  for (auto [scale, shift, term] : llvm::zip_equal(scales, shifts, *terms)) {
    if (isa<arith::AddFOp, arith::SubFOp>(step)) {
      double before = std::abs(shift);
      shift += isa<arith::AddFOp>(step) ? term : -term;
      rounds |= before >= kMinRounder && std::abs(shift) < before / 2;
      continue;
    }
    double factor = isa<arith::MulFOp>(step) ? term : 1.0 / term;
    scale *= factor;
    shift *= factor;
  }
  return success();
}

void Folder::follow() {
  for (Operation *last = op;;) {
    while (last->hasOneUse() && isReshape(*last->user_begin()))
      last = *last->user_begin();
    OpOperand *use = findPointwiseUse(last);
    if (!use)
      return;
    auto user = cast<linalg::LinalgOp>(use->getOwner());
    // The body of a named op is not to be changed.
    if (!isa<linalg::GenericOp>(*user))
      return;
    Value argument = user.getMatchingBlockArgument(use), value = argument;
    while (value.hasOneUse() &&
           succeeded(absorb(*use, value, *value.user_begin())))
      value = value.user_begin()->getResult(0);
    if (value != argument)
      absorbed.emplace_back(value, argument);
    if (!value.hasOneUse() || getYielded(user) != value ||
        !keepsOrder(user, *use))
      return;
    last = user;
  }
}

/// Multiplies the elements from `next` on by those that `byChannel` selects
/// among `scales`, from its dimension `dim` inwards.
static void multiply(const TensorView &byChannel, size_t dim,
                     const double *scales, float *&next) {
  if (llvm::any_of(ArrayRef(byChannel.strides).drop_front(dim),
                   [](int64_t stride) { return stride != 0; })) {
    for (int64_t i = 0; i < byChannel.shape[dim]; ++i)
      multiply(byChannel, dim + 1, scales + i * byChannel.strides[dim], next);
    return;
  }
  int64_t count = llvm::product_of(ArrayRef(byChannel.shape).drop_front(dim));
  for (float &weight :
       MutableArrayRef(std::exchange(next, next + count), count))
    weight = float(weight * *scales);
}

FailureOr<Value> Folder::createFilter(OpBuilder &builder,
                                      const TensorView &weights) {
  Value filter = match.filter.operand->get();
  if (llvm::all_of(scales, [](double scale) { return scale == 1; }))
    return filter;
  auto type = cast<ShapedType>(filter.getType());
  if (isStandIn(weights))
    return arith::ConstantOp::create(builder, op->getLoc(), createStandIn(type))
        .getResult();
  int64_t count = llvm::product_of(weights.shape);
  AsmResourceBlob blob =
      HeapAsmResourceBlob::allocate(count * sizeof(float), alignof(float));
  MutableArrayRef<float> values(
      reinterpret_cast<float *>(blob.getMutableData().data()), count);
  copyElements(weights, values.data());

  TensorView byLoop = TensorView::getLayout(channels, builder.getF32Type())
                          .broadcast(op.getStaticLoopRanges());
  TensorView byWeight =
      byLoop.project(op.getMatchingIndexingMap(match.filter.operand));
  // A dimension that is read only at 0 may be longer than 1.
  byWeight.shape = weights.shape;
  float *next = values.data();
  multiply(byWeight, 0, scales.data(), next);
  if (!areFinite(values))
    return failure();
  // A resource is neither hashed nor copied, as a dense attribute would be.
  return arith::ConstantOp::create(
             builder, op->getLoc(),
             DenseResourceElementsAttr::get(type, name, std::move(blob)))
      .getResult();
}

bool Folder::run() {
  OpOperand *init = op.getDpsInitOperand(0), *filter = match.filter.operand;
  auto type = cast<ShapedType>(init->get().getType());
  if (!type.getElementType().isF32() ||
      !getElementTypeOrSelf(filter->get()).isF32() ||
      !hasPlainMap(op, *filter) || filter->get() == match.input.operand->get())
    return false;
  std::optional<TensorView> start = constants.get(init->get());
  if (!start)
    return false;
  FailureOr<SmallVector<float>> bias = getByChannel(*start);
  if (failed(bias))
    return false;
  shifts.assign(bias->begin(), bias->end());
  scales.assign(shifts.size(), 1);
  follow();
  SmallVector<float> sums(shifts.begin(), shifts.end());
  if (absorbed.empty() || rounds || !areFinite(sums))
    return false;
  std::optional<TensorView> weights = constants.get(filter->get());
  if (!weights)
    return false;

  OpBuilder builder(op);
  FailureOr<Value> scaled = createFilter(builder, *weights);
  if (failed(scaled))
    return false;
  filter->set(*scaled);
  auto [vector, map] = createVector(builder, op, channels, sums);
  init->set(createPointwise(
      builder, op.getLoc(), type, vector, map,
      [](OpBuilder &, ValueRange elements) { return elements.front(); }));
  for (auto [value, argument] : absorbed)
    value.replaceAllUsesWith(argument);
  return true;
}

void npu::foldBatchNorms(func::FuncOp function) {
  unsigned numFolded = 0;
  for (auto op : function.getOps<linalg::LinalgOp>()) {
    // Functions may run in parallel, so names must not depend on their order.
    std::string name =
        (function.getName() + "_scaled" + Twine(numFolded)).str();
    numFolded += llvm::any_of(matchMatrix(op), [&](const MatrixMatch &match) {
      return match.filter.operand && Folder(match, name).run();
    });
  }
  if (numFolded)
    eraseDeadOps(function.front());
}

namespace {
struct FoldBatchNorm : npu::impl::FoldBatchNormPassBase<FoldBatchNorm> {
  void runOnOperation() override {
    if (!isProgram(getOperation()))
      return;
    if (failed(checkStatic(getOperation())))
      return signalPassFailure();
    foldBatchNorms(getOperation());
  }
};
} // namespace
