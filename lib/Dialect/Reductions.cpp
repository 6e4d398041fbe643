//===- Reductions.cpp - What the body of a reduction computes -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Dialect/Reductions.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace npu;

/// Returns true for a cast that changes only the width or the signedness.
static bool isResize(Operation *op) {
  return isa_and_nonnull<arith::ExtFOp, arith::TruncFOp, arith::ExtSIOp,
                         arith::ExtUIOp, arith::TruncIOp, arith::IndexCastOp,
                         arith::IndexCastUIOp, UnrealizedConversionCastOp>(op);
}

static Value skipResizes(Value value) {
  while (isResize(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return value;
}

//===----------------------------------------------------------------------===//
// Reordering
//===----------------------------------------------------------------------===//

namespace {
/// How terms have been folded into an accumulator. Two ways do not mix: a sum
/// that is also clamped depends on the order of its terms.
enum class Fold {
  None,
  Sum,
  Product,
  And,
  Or,
  Xor,
  Max,
  Min,
  UnsignedMax,
  UnsignedMin,
  Choice ///< A select has put a term in its place.
};

/// What a value of the body is, as far as the accumulators go.
struct Role {
  enum Kind {
    Term,        ///< No accumulator affects it.
    Accumulator, ///< An accumulator, with terms folded into it.
    Condition,   ///< Logic over comparisons of accumulators with their terms.
    Other
  };

  Kind kind = Term;
  unsigned accumulator = 0;
  Fold fold = Fold::None;
};

/// Gives each value of a body its role, in one pass.
class ReorderAnalysis {
public:
  ReorderAnalysis(Block &body, unsigned numInputs);

  bool mayReorder() const;

private:
  Role visit(Operation *op);
  Role visitFold(Operation *op, Fold fold);
  Role visitComparison(Operation *op);
  Role visitSelect(arith::SelectOp op);
  /// Returns true if the order of the terms cannot matter to `value`, or is
  /// what `value` records.
  bool isConstantOrIndex(Value value) const;

  Block &body;
  unsigned firstIndex;
  DenseMap<Value, Role> roles;
  /// For each accumulator, the terms that it may become, and those that it is
  /// compared with. An extreme is compared only with what it may become.
  DenseSet<std::pair<unsigned, Value>> candidates, compared;
  /// For each accumulator, whether comparisons ask if it is the greater.
  DenseMap<unsigned, bool> directions;
};
} // namespace

static Fold getFold(Operation *op) {
  return llvm::TypeSwitch<Operation *, Fold>(op)
      .Case<arith::AddIOp, arith::AddFOp, arith::SubIOp, arith::SubFOp,
            math::FmaOp>([](auto) { return Fold::Sum; })
      .Case<arith::MulIOp, arith::MulFOp>([](auto) { return Fold::Product; })
      .Case([](arith::AndIOp) { return Fold::And; })
      .Case([](arith::OrIOp) { return Fold::Or; })
      .Case([](arith::XOrIOp) { return Fold::Xor; })
      .Case<arith::MaxSIOp, arith::MaximumFOp, arith::MaxNumFOp>(
          [](auto) { return Fold::Max; })
      .Case<arith::MinSIOp, arith::MinimumFOp, arith::MinNumFOp>(
          [](auto) { return Fold::Min; })
      .Case([](arith::MaxUIOp) { return Fold::UnsignedMax; })
      .Case([](arith::MinUIOp) { return Fold::UnsignedMin; })
      .Default(Fold::None);
}

static bool isExtreme(Fold fold) {
  return llvm::is_contained(
      {Fold::Max, Fold::Min, Fold::UnsignedMax, Fold::UnsignedMin}, fold);
}

/// Returns `role`, an accumulator, after one more `fold`.
static Role addFold(Role role, Fold fold) {
  if (role.fold == Fold::None)
    role.fold = fold;
  else if (fold != Fold::None && fold != role.fold)
    role.kind = Role::Other;
  return role;
}

static bool testsForNaN(Operation *op) {
  auto comparison = dyn_cast_if_present<arith::CmpFOp>(op);
  if (!comparison)
    return isa_and_nonnull<math::IsNaNOp>(op);
  return comparison.getLhs() == comparison.getRhs() ||
         comparison.getPredicate() == arith::CmpFPredicate::UNO ||
         comparison.getPredicate() == arith::CmpFPredicate::ORD;
}

/// Returns whether a comparison asks if its left operand is the greater, or
/// nothing if it asks about equality.
static std::optional<bool> asksIfGreater(Operation *op) {
  auto real = dyn_cast<arith::CmpFOp>(op);
  // The names of the predicates end alike: ogt, uge, slt, ule and so on.
  StringRef name = real ? stringifyEnum(real.getPredicate())
                        : stringifyEnum(cast<arith::CmpIOp>(op).getPredicate());
  StringRef relation = name.take_back(2);
  if (name.size() != 3 || !StringRef("gl").contains(relation.front()))
    return std::nullopt;
  return relation.front() == 'g';
}

ReorderAnalysis::ReorderAnalysis(Block &body, unsigned numInputs)
    : body(body), firstIndex(numInputs + body.back().getNumOperands()) {
  for (unsigned i = numInputs; i < firstIndex; ++i)
    roles[body.getArgument(i)] = {Role::Accumulator, i - numInputs};
  for (Operation &op : body.without_terminator()) {
    Role role = visit(&op);
    for (Value result : op.getResults())
      roles[result] = role;
  }
}

bool ReorderAnalysis::mayReorder() const {
  for (auto [index, result] : llvm::enumerate(body.back().getOperands()))
    if (Role role = roles.lookup(result);
        role.kind != Role::Accumulator || role.accumulator != index)
      return false;
  return llvm::all_of(compared, [&](const std::pair<unsigned, Value> &pair) {
    return candidates.contains(pair);
  });
}

bool ReorderAnalysis::isConstantOrIndex(Value value) const {
  auto argument = dyn_cast<BlockArgument>(skipResizes(value));
  return argument ? argument.getArgNumber() >= firstIndex
                  : matchPattern(value, m_Constant());
}

Role ReorderAnalysis::visit(Operation *op) {
  auto allAre = [&](std::initializer_list<Role::Kind> kinds) {
    return llvm::all_of(op->getOperands(), [&](Value operand) {
      return llvm::is_contained(kinds, roles.lookup(operand).kind);
    });
  };
  if (allAre({Role::Term}))
    return {};
  if (!allAre({Role::Term, Role::Accumulator, Role::Condition}))
    return {Role::Other};
  if (isResize(op))
    return roles.lookup(op->getOperand(0));
  if (allAre({Role::Term, Role::Condition})) {
    // An xor with anything but a constant could turn a maximum into a minimum.
    bool isLogic = isa<arith::AndIOp, arith::OrIOp, arith::SelectOp>(op) ||
                   (isa<arith::XOrIOp>(op) &&
                    matchPattern(op->getOperand(1), m_Constant()));
    return {isLogic && op->getResult(0).getType().isInteger(1) ? Role::Condition
                                                               : Role::Other};
  }
  if (auto select = dyn_cast<arith::SelectOp>(op))
    return visitSelect(select);
  if (!allAre({Role::Term, Role::Accumulator}))
    return {Role::Other};
  if (testsForNaN(op))
    return {Role::Condition};
  if (isa<arith::CmpFOp, arith::CmpIOp>(op))
    return visitComparison(op);
  Fold fold = getFold(op);
  return fold == Fold::None ? Role{Role::Other} : visitFold(op, fold);
}

Role ReorderAnalysis::visitFold(Operation *op, Fold fold) {
  auto isTerm = [&](Value value) {
    return roles.lookup(value).kind == Role::Term;
  };
  // The accumulator is an fma's addend, and the left side of a difference.
  unsigned position = isa<math::FmaOp>(op) ? 2
                      : isa<arith::SubIOp, arith::SubFOp>(op)
                          ? 0
                          : isTerm(op->getOperand(0));
  Role role = roles.lookup(op->getOperand(position));
  for (auto [index, operand] : llvm::enumerate(op->getOperands())) {
    if (index == position)
      continue;
    if (!isTerm(operand))
      return {Role::Other};
    if (isExtreme(fold))
      candidates.insert({role.accumulator, skipResizes(operand)});
  }
  return addFold(role, fold);
}

Role ReorderAnalysis::visitComparison(Operation *op) {
  bool isOnLeft = roles.lookup(op->getOperand(0)).kind == Role::Accumulator;
  Value other = op->getOperand(isOnLeft);
  Role role = roles.lookup(op->getOperand(!isOnLeft)),
       otherRole = roles.lookup(other);
  if (role.fold != Fold::None && !isExtreme(role.fold))
    return {Role::Other};
  // A new extreme may be compared with the old one.
  if (otherRole.kind == Role::Accumulator)
    return {otherRole.accumulator == role.accumulator &&
                    isExtreme(std::max(role.fold, otherRole.fold))
                ? Role::Condition
                : Role::Other};
  compared.insert({role.accumulator, skipResizes(other)});
  if (std::optional<bool> isGreater = asksIfGreater(op)) {
    bool direction = *isGreater == isOnLeft;
    if (directions.try_emplace(role.accumulator, direction).first->second !=
        direction)
      return {Role::Other};
  }
  return {Role::Condition};
}

Role ReorderAnalysis::visitSelect(arith::SelectOp op) {
  Role::Kind condition = roles.lookup(op.getCondition()).kind;
  Value kept = op.getTrueValue(), other = op.getFalseValue();
  if (roles.lookup(kept).kind != Role::Accumulator)
    std::swap(kept, other);
  Role role = roles.lookup(kept), otherRole = roles.lookup(other);
  if (condition == Role::Accumulator || otherRole.kind == Role::Condition)
    return {Role::Other};

  // A mask may skip a term, but what has been accumulated may not decide that.
  bool handlesNaN = testsForNaN(op.getCondition().getDefiningOp());
  if (otherRole.kind == Role::Accumulator) {
    if (otherRole.accumulator != role.accumulator)
      return {Role::Other};
    role = addFold(role, otherRole.fold);
    return condition == Role::Term || role.fold == Fold::Choice ||
                   isExtreme(role.fold)
               ? role
               : Role{Role::Other};
  }

  candidates.insert({role.accumulator, skipResizes(other)});
  if (handlesNaN && isExtreme(role.fold))
    return role;
  return condition == Role::Condition || handlesNaN || isConstantOrIndex(other)
             ? addFold(role, Fold::Choice)
             : Role{Role::Other};
}

bool npu::mayReorder(Block &body, unsigned numInputs) {
  return ReorderAnalysis(body, numInputs).mayReorder();
}

//===----------------------------------------------------------------------===//
// Sums of products
//===----------------------------------------------------------------------===//

/// Returns the input that `value` is, but for casts and a zero point.
static std::optional<unsigned> findInput(Value value, Block &body,
                                         unsigned numInputs) {
  while (Operation *op = value.getDefiningOp()) {
    if (!isResize(op) &&
        !isa<arith::SubIOp, arith::SIToFPOp, arith::UIToFPOp>(op))
      return std::nullopt;
    value = op->getOperand(0);
  }
  auto argument = cast<BlockArgument>(value);
  if (argument.getOwner() != &body || argument.getArgNumber() >= numInputs)
    return std::nullopt;
  return argument.getArgNumber();
}

std::optional<std::array<unsigned, 2>>
npu::findSummedFactors(Block &body, unsigned numInputs) {
  for (auto [index, result] : llvm::enumerate(body.back().getOperands())) {
    Value accumulator = body.getArgument(numInputs + index);
    Operation *sum = skipResizes(result).getDefiningOp();
    if (!sum || getFold(sum) != Fold::Sum)
      continue;
    auto terms = llvm::map_to_vector(sum->getOperands(), skipResizes);
    if (!llvm::is_contained(terms, accumulator))
      continue;
    Operation *product = sum;
    if (!isa<math::FmaOp>(sum)) {
      product = terms[terms.front() == accumulator].getDefiningOp();
      if (!product || getFold(product) != Fold::Product)
        continue;
    }
    std::optional<unsigned> lhs = findInput(product->getOperand(0), body,
                                            numInputs),
                            rhs = findInput(product->getOperand(1), body,
                                            numInputs);
    if (lhs && rhs)
      return std::array{*lhs, *rhs};
  }
  return std::nullopt;
}
