//===- WidenSums.cpp - Sums 16-bit floats in f32 --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// The machine accumulates in f32, so that is what a sum of 16-bit floats means
// here, wherever it runs. A convolution or a matrix product then rounds its
// sum.
//
// Any other sum is a statistic, as in a mean, a pool or a norm. Such a sum is
// often too large for an f16 although the mean or the norm is not. So it stays
// in f32 through the elementwise ops that follow it, up to and including the
// one that broadcasts it. If it sums squares, those are made in f32 too.

#include "npu/Transforms/Transforms.h"

#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace npu;

static bool isNarrow(Type type) {
  return getElementTypeOrSelf(type).isFloat(16);
}

/// Returns `type`, with f32 in place of a 16-bit float.
static Type getWideType(Type type) {
  if (!isNarrow(type))
    return type;
  Type f32 = Float32Type::get(type.getContext());
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped ? shaped.clone(f32) : f32;
}

//===----------------------------------------------------------------------===//
// Matching
//===----------------------------------------------------------------------===//

static Operation *getYielded(linalg::LinalgOp op, unsigned index) {
  return op.getBlock()->getTerminator()->getOperand(index).getDefiningOp();
}

/// Returns the addition of 16-bit floats that is all that `op` does with one of
/// its accumulators.
static Operation *findNarrowSum(linalg::LinalgOp op) {
  if (!op.getNumReductionLoops())
    return nullptr;
  for (auto [index, accumulator] : llvm::enumerate(op.getRegionOutputArgs())) {
    Operation *sum = getYielded(op, index);
    if (!isNarrow(accumulator.getType()) || !accumulator.hasOneUse() ||
        *accumulator.user_begin() != sum || !sum->hasOneUse())
      continue;
    auto fused = dyn_cast<math::FmaOp>(sum);
    if (isa<arith::AddFOp>(sum) || (fused && fused.getC() == accumulator))
      return sum;
  }
  return nullptr;
}

/// Returns true if `sum` adds up the products of two different tensors.
static bool sumsProducts(linalg::LinalgOp op, Operation *sum) {
  auto isProduct = [&](Operation *product) {
    if (!isa_and_nonnull<arith::MulFOp, math::FmaOp>(product))
      return false;
    auto lhs = dyn_cast<BlockArgument>(product->getOperand(0)),
         rhs = dyn_cast<BlockArgument>(product->getOperand(1));
    if (!lhs || !rhs || lhs.getOwner() != op.getBlock() ||
        rhs.getOwner() != op.getBlock())
      return false;
    OpOperand *left = op.getMatchingOpOperand(lhs),
              *right = op.getMatchingOpOperand(rhs);
    return left->get() != right->get() ||
           op.getMatchingIndexingMap(left) != op.getMatchingIndexingMap(right);
  };
  return isProduct(sum) || llvm::any_of(sum->getOperands(), [&](Value term) {
           return isProduct(term.getDefiningOp());
         });
}

static bool reducesNothing(linalg::LinalgOp op) {
  return op.hasPureTensorSemantics() && !op.getNumReductionLoops();
}

/// Returns the elementwise op that makes `tensor`, if it squares a number, or
/// raises it to another power.
static linalg::LinalgOp findPower(Value tensor) {
  auto op = tensor.getDefiningOp<linalg::LinalgOp>();
  if (!op || !reducesNothing(op) || !isNarrow(tensor.getType()))
    return nullptr;
  Operation *power = getYielded(op, cast<OpResult>(tensor).getResultNumber());
  bool isSquare =
      isa_and_nonnull<arith::MulFOp>(power) && !sumsProducts(op, power);
  return isSquare || isa_and_nonnull<math::FPowIOp, math::PowFOp>(power)
             ? op
             : nullptr;
}

//===----------------------------------------------------------------------===//
// Bodies
//===----------------------------------------------------------------------===//

namespace {
/// Changes the scalar body of an op to compute on f32 where it did on 16-bit
/// floats. An op that must have the narrow type, such as a bitcast, keeps it.
class BodyWidener {
public:
  explicit BodyWidener(Block &body)
      : body(body), builder(OpBuilder::atBlockBegin(&body)) {}

  /// `operands` are those of the op, some of which have become f32 tensors.
  void run(TypeRange operands, unsigned numResults) {
    SmallVector<Operation *> ops(
        llvm::make_pointer_range(body.without_terminator()));
    for (auto [argument, type] : llvm::zip(body.getArguments(), operands))
      if (argument.getType() != getElementTypeOrSelf(type))
        makeWide(argument);
    llvm::for_each(ops, [&](Operation *op) { visit(op); });

    builder.setInsertionPoint(body.getTerminator());
    for (auto [yielded, type] :
         llvm::zip_equal(body.getTerminator()->getOpOperands(),
                         operands.take_back(numResults)))
      if (yielded.get().getType() != getElementTypeOrSelf(type))
        yielded.set(getWide(yielded.get()));
    for (Operation &op : llvm::make_early_inc_range(llvm::reverse(body)))
      if (isOpTriviallyDead(&op))
        op.erase();
  }

private:
  /// Makes `value` an f32, and gives its users the rounded one for now.
  void makeWide(Value value) {
    Type narrow = value.getType();
    value.setType(builder.getF32Type());
    builder.setInsertionPointAfterValue(value);
    auto rounded =
        arith::TruncFOp::create(builder, value.getLoc(), narrow, value);
    value.replaceAllUsesExcept(rounded, rounded);
    unrounded[rounded] = value;
  }

  /// Returns `value` as an f32, if it is a 16-bit float.
  Value getWide(Value value) {
    if (!isNarrow(value.getType()))
      return value;
    if (Value known = unrounded.lookup(value))
      return known;
    // The count of a mean may be too large for the narrow type, too.
    Operation *source = value.getDefiningOp();
    if (isa_and_nonnull<arith::SIToFPOp, arith::UIToFPOp>(source)) {
      Value count = builder.clone(*source)->getResult(0);
      count.setType(builder.getF32Type());
      return count;
    }
    return builder.createOrFold<arith::ExtFOp>(value.getLoc(),
                                               builder.getF32Type(), value);
  }

  void visit(Operation *op) {
    builder.setInsertionPoint(op);
    if (isa<arith::ExtFOp>(op) && op->getResult(0).getType().isF32()) {
      if (Value wide = unrounded.lookup(op->getOperand(0)))
        op->getResult(0).replaceAllUsesWith(wide);
      return;
    }
    if (!op->hasTrait<OpTrait::Elementwise>() ||
        isa<arith::BitcastOp, arith::SIToFPOp, arith::TruncFOp,
            arith::UIToFPOp>(op) ||
        llvm::any_of(op->getOperandTypes(), llvm::IsaPred<ShapedType>))
      return;
    for (OpOperand &operand : op->getOpOperands())
      operand.set(getWide(operand.get()));
    for (Value result : op->getResults())
      if (isNarrow(result.getType()))
        makeWide(result);
  }

  Block &body;
  OpBuilder builder;
  /// For each rounding that `makeWide` has added, its operand.
  DenseMap<Value, Value> unrounded;
};

//===----------------------------------------------------------------------===//
// Tensors
//===----------------------------------------------------------------------===//

class Widener {
public:
  explicit Widener(MLIRContext *context) : rewriter(context) {}

  /// Takes the ops of a function in order.
  void visit(Operation *op);

private:
  enum class Role {
    /// It sums products of its narrow inputs, and its result is then rounded.
    Product,
    /// It may read statistics, and its result is one.
    Statistic,
    /// It reads statistics, and rounds its result itself.
    Consumer
  };

  void visitLinalg(linalg::LinalgOp op);
  /// Makes `original` compute in f32.
  void widen(linalg::LinalgOp original, Role role);
  /// Makes `result` a tensor of f32, and returns the rounded one that its users
  /// now have.
  Value makeWide(Value result);

  template <typename CastOp>
  Value convert(Location loc, Value tensor, Type type) {
    Type element = getElementTypeOrSelf(type);
    return mapElements(rewriter, loc, tensor, element,
                       [&](OpBuilder &body, Value x) {
                         return CastOp::create(body, loc, element, x);
                       });
  }

  IRRewriter rewriter;
  /// For each statistic that has been rounded, the f32 tensor that it was.
  DenseMap<Value, Value> statistics;
};
} // namespace

Value Widener::makeWide(Value result) {
  Type narrow = result.getType();
  result.setType(getWideType(narrow));
  SmallVector<OpOperand *> uses(llvm::make_pointer_range(result.getUses()));
  rewriter.setInsertionPointAfterValue(result);
  Value rounded = convert<arith::TruncFOp>(result.getLoc(), result, narrow);
  for (OpOperand *use : uses)
    use->set(rounded);
  return rounded;
}

void Widener::widen(linalg::LinalgOp original, Role role) {
  rewriter.setInsertionPoint(original);
  auto op = dyn_cast<linalg::GenericOp>(*original);
  if (!op)
    op = *linalg::generalizeNamedOp(rewriter, original);

  for (OpOperand &operand : op->getOpOperands()) {
    Value tensor = operand.get();
    if (!isNarrow(tensor.getType()))
      continue;
    if (op.isDpsInit(&operand) && role != Role::Consumer) {
      rewriter.setInsertionPoint(op);
      Type wide = getWideType(tensor.getType());
      operand.set(op.payloadUsesValueFromOperand(&operand)
                      ? convert<arith::ExtFOp>(op.getLoc(), tensor, wide)
                      : tensor::EmptyOp::create(rewriter, op.getLoc(), wide,
                                                ValueRange()));
    } else if (op.isDpsInput(&operand) && role != Role::Product) {
      operand.set(statistics.lookup_or(tensor, tensor));
    }
  }
  BodyWidener(*op.getBody()).run(op->getOperandTypes(), op.getNumResults());
  for (Value result : op.getResults()) {
    if (role == Role::Consumer || !isNarrow(result.getType()))
      continue;
    Value rounded = makeWide(result);
    if (role == Role::Statistic)
      statistics[rounded] = result;
  }
}

void Widener::visitLinalg(linalg::LinalgOp op) {
  if (!op.hasPureTensorSemantics())
    return;
  if (Operation *sum = findNarrowSum(op)) {
    if (sumsProducts(op, sum))
      return widen(op, Role::Product);
    for (OpOperand *input : op.getDpsInputOperands())
      if (linalg::LinalgOp power = findPower(input->get());
          power && llvm::all_equal(power->getUsers()))
        widen(power, Role::Statistic);
    return widen(op, Role::Statistic);
  }

  SmallVector<Value> read =
      llvm::filter_to_vector(op.getDpsInputs(), [&](Value input) {
        return statistics.contains(input);
      });
  if (read.empty() || !reducesNothing(op))
    return;
  int64_t points = llvm::product_of(op.getStaticLoopRanges());
  bool broadcasts = llvm::all_of(read, [&](Value input) {
    return cast<ShapedType>(input.getType()).getNumElements() < points;
  });
  // After a broadcast that only copies, the statistic has yet to be used.
  bool onlyCopies = llvm::hasSingleElement(*op.getBlock());
  widen(op, broadcasts && !onlyCopies ? Role::Consumer : Role::Statistic);
}

void Widener::visit(Operation *op) {
  if (auto linalgOp = dyn_cast<linalg::LinalgOp>(op))
    return visitLinalg(linalgOp);
  if (!isa<tensor::CollapseShapeOp, tensor::ExpandShapeOp,
           tensor::ExtractSliceOp, tensor::ReshapeOp>(op))
    return;
  if (Value wide = statistics.lookup(op->getOperand(0))) {
    op->setOperand(0, wide);
    statistics.try_emplace(makeWide(op->getResult(0)), op->getResult(0));
  }
}

void npu::widenSums(func::FuncOp function) {
  SmallVector<Operation *> ops;
  function.walk([&](Operation *op) {
    if (llvm::any_of(op->getOperandTypes(), [](Type type) {
          return isa<TensorType>(type) && isNarrow(type);
        }))
      ops.push_back(op);
  });
  if (ops.empty())
    return;
  Widener widener(function.getContext());
  for (Operation *op : ops)
    widener.visit(op);
  // A statistic that all its users take in f32 need not be rounded.
  function.walk<WalkOrder::PostOrder, ReverseIterator>([](linalg::MapOp op) {
    if (isOpTriviallyDead(op))
      op.erase();
  });
}
