//===- Interpreter.h - Runs regions, one op at a time ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_REFERENCE_INTERPRETER_H
#define NPU_LIB_REFERENCE_INTERPRETER_H

#include "Elementwise.h"
#include "WideSums.h"

#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/SymbolTable.h"
#include "llvm/ADT/StringMap.h"

#include <functional>
#include <map>

namespace npu::reference {

class Interpreter;

/// The operands of one execution of an op.
class Operands {
public:
  Operands(Interpreter &interpreter, mlir::Operation *op, Arrays arrays)
      : interpreter(interpreter), op(op), arrays(std::move(arrays)) {}

  llvm::ArrayRef<Array> getAll() const { return arrays; }
  const Array &operator[](mlir::Value operand) const;
  llvm::ArrayRef<Array> operator[](mlir::OperandRange range) const;
  /// Moves an operand out, so that it can be edited without a copy if nothing
  /// else needs it.
  Array take(mlir::OpOperand &operand);
  Arrays take(mlir::OperandRange range);
  /// Returns the values of integers that are attributes or operands.
  Shape getIntegers(llvm::ArrayRef<mlir::OpFoldResult> integers) const;

  Interpreter &interpreter;

private:
  mlir::Operation *op;
  Arrays arrays;
};

/// What each op means, by its name.
class OpTable {
public:
  using Handler =
      std::function<mlir::FailureOr<Arrays>(mlir::Operation *, Operands &)>;

  /// `fn` takes an op and its `Operands`, and returns an `Array` or `Arrays`,
  /// which may be in a `FailureOr`. Without `Ops`, it is for the op that its
  /// first parameter names.
  template <typename... Ops, typename Fn>
  void add(Fn fn) {
    using Op = llvm::function_traits<Fn>::template arg_t<0>;
    Handler handler = [fn](mlir::Operation *op, Operands &in) {
      if constexpr (std::is_pointer_v<Op>)
        return toResults(fn(op, in));
      else
        return toResults(fn(mlir::cast<Op>(op), in));
    };
    if constexpr (sizeof...(Ops))
      ((handlers[Ops::getOperationName()] = handler), ...);
    else
      handlers[Op::getOperationName()] = handler;
  }

  /// Adds ops that apply `fn` to each element, as `compute` does.
  template <typename... Ops, typename Fn>
  void addElementwise(Fn fn) {
    add<Ops...>([fn](mlir::Operation *op, Operands &in) {
      return compute(op, in.getAll(), fn);
    });
  }

  /// Chooses between two functions by the type of the last operand.
  template <typename... Ops, typename IntegerFn, typename RealFn>
  void addElementwise(IntegerFn ofIntegers, RealFn ofReals) {
    add<Ops...>([=](mlir::Operation *op, Operands &in) {
      return isReal(in.getAll().back()) ? compute(op, in.getAll(), ofReals)
                                        : compute(op, in.getAll(), ofIntegers);
    });
  }

  /// Returns null for an unknown op.
  const Handler *lookup(mlir::Operation *op) const;

  /// The meaning of all the ops that have `linalg::LinalgOp`'s interface.
  Handler structured;

private:
  static mlir::FailureOr<Arrays> toResults(mlir::FailureOr<Array> result);
  static mlir::FailureOr<Arrays> toResults(mlir::FailureOr<Arrays> results) {
    return results;
  }

  llvm::StringMap<Handler> handlers;
};

// Each of these is in the file of its name.
void addAffineOps(OpTable &ops);
void addArithOps(OpTable &ops);
void addControlFlowOps(OpTable &ops);
void addLinalgOps(OpTable &ops);
void addMathOps(OpTable &ops);
void addTensorOps(OpTable &ops);
void addTosaElementwiseOps(OpTable &ops);
void addTosaMovementOps(OpTable &ops);
void addTosaReductionOps(OpTable &ops);

/// Returns the results of an op that has two.
mlir::FailureOr<Arrays> makePair(mlir::FailureOr<Array> first,
                                 mlir::FailureOr<Array> second);

/// Holds the values of a run. Whatever fails has emitted an error.
class Interpreter {
public:
  Interpreter();

  /// Returns the operands of the terminator that leaves `region`.
  mlir::FailureOr<Arrays> run(mlir::Region &region, Arrays arguments);
  /// Runs just the ops of the block of `end` that come before it.
  mlir::LogicalResult runUpTo(mlir::Operation *end, Arrays arguments);

  /// Returns a value that an op which has not finished still needs. A constant
  /// is decoded only now, so that the weights of a model are never all held.
  mlir::FailureOr<Array> get(mlir::Value value);
  mlir::FailureOr<Arrays> get(mlir::ValueRange range);
  void set(mlir::Value value, Array array);
  /// Frees the values of `block`. Otherwise only tensors are ever freed.
  void release(mlir::Block &block);

  mlir::SymbolTableCollection symbols;
  /// The functions that have been called and have not returned.
  llvm::SmallPtrSet<mlir::Operation *, 4> activeFunctions;

private:
  /// What is worked out once about an op.
  struct Step {
    mlir::Operation *op;
    const OpTable::Handler *handler;
    WideRule wideRule;
    /// The tensors that nothing needs once the op has its operands.
    llvm::SmallVector<mlir::Value, 2> lastOperands;
    /// Those that its regions are the last to need.
    llvm::SmallVector<mlir::Value, 0> lastCaptures;
  };

  llvm::ArrayRef<Step> getSteps(mlir::Block &block);
  mlir::FailureOr<Arrays> fetchOperands(const Step &step);
  void widenCounts(mlir::Operation *op, llvm::MutableArrayRef<Array> operands);
  mlir::LogicalResult execute(const Step &step);

  OpTable ops;
  std::map<mlir::Block *, std::vector<Step>> steps;
  llvm::DenseMap<mlir::Value, Array> values;
  /// The `lastCaptures` of each `scf.if`. Its blocks run at most once, so they
  /// may let go of these tensors as they do of their own.
  llvm::DenseSet<std::pair<mlir::Operation *, mlir::Value>> handedDown;
  /// Whether the op that is running has met a value that `isAfterHalf`.
  bool hasMetHalf = false;
};

} // namespace npu::reference

#endif // NPU_LIB_REFERENCE_INTERPRETER_H
