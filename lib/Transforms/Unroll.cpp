//===- Unroll.cpp - Flattens a program into a list of commands ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Limits.h"
#include "Wrapping.h"

#include "npu/Transforms/Passes.h"
#include "npu/Transforms/Transforms.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace npu;

namespace npu {
#define GEN_PASS_DEF_UNROLLPASS
#include "npu/Transforms/Passes.h.inc"
} // namespace npu

namespace {
/// Interprets the control flow of a function, and appends each command that it
/// meets to a new block.
class Unroller {
public:
  explicit Unroller(Block &flat) : builder(OpBuilder::atBlockEnd(&flat)) {}

  LogicalResult run(Block &block);

  /// What a value of the old function is at the current step.
  struct Binding {
    /// A buffer, or a token, which is null if it holds nothing up.
    Value value = nullptr;
    int64_t integer = 0;
  };
  DenseMap<Value, Binding> bindings;

private:
  LogicalResult visit(Operation *op);
  LogicalResult visit(TileOp op);
  LogicalResult visit(scf::ForOp op);
  LogicalResult visit(scf::IfOp op);
  LogicalResult visit(HaloOp op);
  LogicalResult visit(PingPongOp op);
  LogicalResult visit(memref::SubViewOp op);
  LogicalResult visit(memref::GetGlobalOp op);
  LogicalResult visit(DmaChainOp op);
  LogicalResult visit(CommandOpInterface op);
  LogicalResult visitAlloc(Operation *op);
  LogicalResult visitReshape(Operation *op);
  LogicalResult visitInteger(Operation *op);
  LogicalResult visitOther(Operation *op);

  /// Fails once a program has run for longer than any may.
  LogicalResult count(Operation *op, RunLength more) {
    length.add(more);
    return length.check(op->getLoc());
  }
  LogicalResult bindView(Operation *op, Value source, int64_t offsetBytes,
                         MemRefType type);
  void bind(ValueRange values, ValueRange from);
  void bindInteger(Value value, int64_t integer) {
    bindings[value].integer = integer;
  }
  int64_t getInteger(Value value) { return bindings.lookup(value).integer; }
  SmallVector<int64_t> getIntegers(ValueRange values) {
    return llvm::map_to_vector(values,
                               [&](Value value) { return getInteger(value); });
  }
  Value getValue(Value value) { return bindings.lookup(value).value; }
  SmallVector<Value> getTokens(ValueRange tokens);
  LogicalResult verify(Operation *op) {
    return op->getName().verifyInvariants(op);
  }

  OpBuilder builder;
  /// The slots of rings that are only ever used through `npu.pingpong`.
  DenseMap<Value, DenseMap<int64_t, Value>> slots;
  DenseMap<std::tuple<Value, int64_t, Type>, Value> views;
  DenseMap<Operation *, Value> constants;
  RunLength length;
};
} // namespace

void Unroller::bind(ValueRange values, ValueRange from) {
  auto copies = llvm::map_to_vector(
      from, [&](Value value) { return bindings.lookup(value); });
  for (auto [value, binding] : llvm::zip_equal(values, copies))
    bindings[value] = binding;
}

SmallVector<Value> Unroller::getTokens(ValueRange tokens) {
  SmallVector<Value> result;
  for (Value token : tokens)
    if (Value value = getValue(token))
      result.push_back(value);
  return result;
}

//===----------------------------------------------------------------------===//
// Control flow and integers
//===----------------------------------------------------------------------===//

LogicalResult Unroller::run(Block &block) {
  for (Operation &op : block)
    if (failed(visit(&op)))
      return failure();
  return success();
}

LogicalResult Unroller::visit(Operation *op) {
  return llvm::TypeSwitch<Operation *, LogicalResult>(op)
      .Case<HaloOp, PingPongOp, TileOp, CommandOpInterface, scf::ForOp,
            scf::IfOp, memref::SubViewOp, memref::GetGlobalOp, DmaChainOp>(
          [&](auto typed) { return visit(typed); })
      .Case<AllocOp, memref::AllocOp>(
          [&](Operation *) { return visitAlloc(op); })
      .Case([&](ViewOp view) {
        return bindView(op, view.getSource(), view.getOffset(), view.getType());
      })
      .Case<memref::CollapseShapeOp, memref::ExpandShapeOp>(
          [&](Operation *) { return visitReshape(op); })
      .Case([&](arith::SelectOp select) {
        bind(op->getResults(), getInteger(select.getCondition())
                                   ? select.getTrueValue()
                                   : select.getFalseValue());
        return success();
      })
      .Case<ReadyOp, YieldOp, scf::YieldOp, memref::DeallocOp>(
          [](Operation *) { return success(); })
      .Case<npu::ConstantOp, HostOp, WaitOp, func::ReturnOp>(
          [&](Operation *) { return visitOther(op); })
      .Default([&](Operation *) { return visitInteger(op); });
}

LogicalResult Unroller::visit(TileOp op) {
  int64_t steps = op.getNumSteps();
  if (failed(count(op, {uint64_t(steps), /*commands=*/0})))
    return failure();
  ArrayRef<int64_t> extents = op.getExtents(), sizes = op.getTileSizes();
  for (int64_t step = 0; step < steps; ++step) {
    bindInteger(op.getStep(), step);
    for (int64_t dim = extents.size() - 1, rest = step; dim >= 0; --dim) {
      int64_t trips = llvm::divideCeil(extents[dim], sizes[dim]),
              offset = rest % trips * sizes[dim];
      bindInteger(op.getOffsets()[dim], offset);
      bindInteger(op.getSizes()[dim],
                  std::min(sizes[dim], extents[dim] - offset));
      rest /= trips;
    }
    if (failed(run(*op.getBody())))
      return failure();
  }
  return success();
}

LogicalResult Unroller::visit(scf::ForOp op) {
  int64_t lower = getInteger(op.getLowerBound()),
          upper = getInteger(op.getUpperBound()),
          step = getInteger(op.getStep());
  if (step <= 0 || (op.getUnsignedCmp() && std::min(lower, upper) < 0))
    return op.emitOpError() << "runs from " << lower << " to " << upper
                            << " by " << step << ", which has no end";
  uint64_t steps =
      upper > lower ? llvm::divideCeil(uint64_t(upper) - lower, step) : 0;
  if (failed(count(op, {steps, /*commands=*/0})))
    return failure();
  bind(op.getRegionIterArgs(), op.getInitArgs());
  for (uint64_t i = 0; i < steps; ++i) {
    bindInteger(op.getInductionVar(), lower + i * step);
    if (failed(run(*op.getBody())))
      return failure();
    bind(op.getRegionIterArgs(), op.getYieldedValues());
  }
  bind(op.getResults(), op.getRegionIterArgs());
  return success();
}

LogicalResult Unroller::visit(scf::IfOp op) {
  Block *taken =
      getInteger(op.getCondition()) ? op.thenBlock() : op.elseBlock();
  if (!taken)
    return success();
  if (failed(run(*taken)))
    return failure();
  bind(op.getResults(), taken->getTerminator()->getOperands());
  return success();
}

LogicalResult Unroller::visit(HaloOp op) {
  std::optional<std::array<int64_t, 3>> results =
      op.evaluate(getIntegers(op.getIndices()));
  if (!results)
    return op.emitOpError("has an amount that is negative or exceeds 31 bits");
  for (auto [result, integer] : llvm::zip_equal(op->getResults(), *results))
    bindInteger(result, integer);
  return success();
}

LogicalResult Unroller::visitInteger(Operation *op) {
  if (isa<LayerOp, GroupOp>(op))
    return op->emitError("the layer has not been tiled; run 'npu-tile' first");
  auto isInteger = [](Type type) {
    return type.isIntOrIndex() && isSupportedElementType(type);
  };
  if (op->getNumRegions() || !isMemoryEffectFree(op) ||
      !llvm::all_of(op->getOperandTypes(), isInteger) ||
      !llvm::all_of(op->getResultTypes(), isInteger))
    return op->emitOpError("cannot be part of an npu program; use tensors for "
                           "what the compiler should place");

  SmallVector<Attribute> operands;
  for (Value operand : op->getOperands())
    operands.push_back(
        IntegerAttr::get(operand.getType(), getInteger(operand)));
  SmallVector<OpFoldResult> results;
  if (auto apply = dyn_cast<affine::AffineApplyOp>(op)) {
    SmallVector<Attribute, 1> folded;
    if (succeeded(apply.getAffineMap().constantFold(operands, folded)))
      results.push_back(folded.front());
  } else {
    // A folder may rewrite its op instead, so each gets a copy and a second
    // try.
    OwningOpRef<Operation *> copy = op->clone();
    if (succeeded((*copy)->fold(operands, results)) && results.empty() &&
        (*copy)->getNumOperands() == operands.size())
      (void)(*copy)->fold(operands, results);
  }

  if (results.size() != op->getNumResults())
    return op->emitOpError("does not evaluate to a constant");
  for (auto [result, folded] : llvm::zip_equal(op->getResults(), results)) {
    if (auto value = dyn_cast<Value>(folded))
      bindInteger(result, getInteger(value));
    else if (auto integer = dyn_cast<IntegerAttr>(cast<Attribute>(folded)))
      bindInteger(result, integer.getValue().getSExtValue());
    else
      return op->emitOpError("does not evaluate to a constant");
  }
  return success();
}

//===----------------------------------------------------------------------===//
// Buffers
//===----------------------------------------------------------------------===//

LogicalResult Unroller::visitAlloc(Operation *op) {
  auto type = cast<MemRefType>(op->getResult(0).getType());
  if (!type.hasStaticShape())
    return op->emitOpError("needs a static shape");
  auto alloc = dyn_cast<AllocOp>(op);
  IntegerAttr address = alloc ? alloc.getAddressAttr() : nullptr;
  bool isOnlyRing = !address && !op->use_empty() &&
                    llvm::all_of(op->getUsers(), llvm::IsaPred<PingPongOp>);
  if (isOnlyRing) {
    slots.erase(op->getResult(0));
    return success();
  }
  auto flat =
      AllocOp::create(builder, op->getLoc(), type, IntegerAttr(), address);
  bindings[op->getResult(0)].value = flat;
  return verify(flat);
}

LogicalResult Unroller::visit(PingPongOp op) {
  MemRefType ring = op.getRing().getType();
  int64_t slot = llvm::mod(getInteger(op.getStep()), ring.getDimSize(0));
  if (getValue(op.getRing())) {
    int64_t slotBytes =
        getStrides(ring).front() * getElementBytes(ring.getElementType());
    return bindView(op, op.getRing(), slot * slotBytes, op.getType());
  }
  Value &buffer = slots[op.getRing()][slot];
  if (!buffer)
    buffer = AllocOp::create(builder, op.getRing().getLoc(), op.getType());
  bindings[op].value = buffer;
  return success();
}

LogicalResult Unroller::bindView(Operation *op, Value source,
                                 int64_t offsetBytes, MemRefType type) {
  BufferPosition position = getPosition(getValue(source));
  position.offsetBytes += offsetBytes;
  Value &view = views[{position.root, position.offsetBytes, type}];
  if (!view) {
    view = createView(builder, op->getLoc(), position, type);
    if (view != position.root && failed(verify(view.getDefiningOp())))
      return failure();
  }
  bindings[op->getResult(0)].value = view;
  return success();
}

/// Returns the type of `view` without its offset, or null if more is dynamic.
static MemRefType getPlacedType(Value view) {
  auto type = cast<MemRefType>(view.getType());
  if (!type.hasStaticShape() || !type.isStrided() ||
      ShapedType::isDynamicShape(getStrides(type)))
    return {};
  return getStridedType(type.getShape(), getStrides(type),
                        type.getElementType(), type.getMemorySpace());
}

LogicalResult Unroller::visitReshape(Operation *op) {
  MemRefType type = getPlacedType(op->getResult(0));
  return type ? bindView(op, op->getOperand(0), 0, type)
              : op->emitOpError("needs static sizes and strides");
}

LogicalResult Unroller::visit(memref::SubViewOp op) {
  MemRefType type = getPlacedType(op), source = op.getSourceType();
  if (!type)
    return op.emitOpError("needs static sizes and strides; put sizes that vary "
                          "in the command's window");
  int64_t offsetBytes = 0;
  for (auto [amount, size, stride] : llvm::zip_equal(
           op.getMixedOffsets(), source.getShape(), getStrides(source))) {
    int64_t offset = isa<Value>(amount) ? getInteger(cast<Value>(amount))
                                        : *getConstantIntValue(amount);
    if (offset < 0 || offset > size)
      return op.emitOpError()
             << "is out of bounds: it starts at " << offset << " of " << size;
    offsetBytes += offset * stride * getElementBytes(source.getElementType());
  }
  return bindView(op, op.getSource(), offsetBytes, type);
}

LogicalResult Unroller::visit(memref::GetGlobalOp op) {
  auto global = SymbolTable::lookupNearestSymbolFrom<memref::GlobalOp>(
      op, op.getNameAttr());
  ElementsAttr value = global.getConstantInitValue();
  if (!value || op.getType() != getBufferType(value.getShapedType()))
    return op.emitOpError("needs a dense constant in DRAM");
  Value &constant = constants[global];
  if (!constant)
    constant = npu::ConstantOp::create(builder, op.getLoc(), value);
  bindings[op].value = constant;
  return success();
}

//===----------------------------------------------------------------------===//
// Commands
//===----------------------------------------------------------------------===//

LogicalResult Unroller::visit(CommandOpInterface op) {
  CommandState state = op.getState();
  auto evaluate = [&](Amount &amount) {
    // No amount may be so negative, and this one stands for a value.
    if (!amount.isConstant())
      amount =
          std::max(getInteger(amount.getValue()), ShapedType::kDynamic + 1);
  };
  for (Window &window : state.windows) {
    window.buffer = getValue(window.buffer);
    for (Interval &dim : window.dims) {
      evaluate(dim.offset);
      evaluate(dim.size);
    }
  }
  llvm::for_each(state.extras, evaluate);
  state.after.assign(getTokens(op.getAfter()));

  // Whatever waited for a command that vanishes waits for its dependencies.
  Value token;
  if (isEmpty(op, state)) {
    if (state.after.size() == 1 && state.isAsync)
      token = state.after.front();
    else if (!state.after.empty())
      WaitOp::create(builder, op.getLoc(), state.after);
  } else {
    LogicalResult result = count(op, {/*steps=*/0, /*commands=*/1});
    splitAtWraps(op, std::move(state), [&](CommandState &piece) {
      CommandOpInterface flat = op.rebuild(builder, piece);
      token = flat.getToken();
      if (succeeded(result))
        result = verify(flat);
    });
    if (failed(result))
      return failure();
  }
  if (op.getToken())
    bindings[op.getToken()].value = token;
  return success();
}

LogicalResult Unroller::visit(DmaChainOp op) {
  Operation *last = builder.getInsertionBlock()->empty()
                        ? nullptr
                        : &builder.getInsertionBlock()->back();
  if (failed(run(*op.getBody())))
    return failure();
  SmallVector<Operation *> descriptors;
  for (Operation &flat :
       llvm::make_range(last ? std::next(last->getIterator())
                             : builder.getInsertionBlock()->begin(),
                        builder.getInsertionBlock()->end())) {
    if (isa<WaitOp>(flat))
      return op.emitOpError(
          "has an empty descriptor with several dependencies");
    descriptors.push_back(&flat);
  }
  bind(op.getResults(), op.getBody()->getTerminator()->getOperands());
  if (descriptors.empty())
    return success();

  SmallVector<Value> tokens = llvm::map_to_vector(
      descriptors, [](Operation *flat) -> Value { return flat->getResult(0); });
  DmaChainOp chain = createChain(builder, op.getLoc(), descriptors, tokens);
  for (Value result : op.getResults())
    if (auto *token = llvm::find(tokens, getValue(result));
        token != tokens.end())
      bindings[result].value = chain.getResult(token - tokens.begin());
  return success();
}

LogicalResult Unroller::visitOther(Operation *op) {
  if (auto wait = dyn_cast<WaitOp>(op)) {
    if (SmallVector<Value> tokens = getTokens(wait.getTokens());
        !tokens.empty())
      WaitOp::create(builder, op->getLoc(), tokens);
    return success();
  }
  if (Value constant = constants.lookup(op))
    return success();
  IRMapping mapping;
  for (Value operand : op->getOperands()) {
    if (!isa<MemRefType>(operand.getType()))
      return op->emitOpError()
             << "needs buffers, but got " << operand.getType();
    mapping.map(operand, getValue(operand));
  }
  Operation *flat = builder.clone(*op, mapping);
  if (isa<npu::ConstantOp>(op))
    bindings[op->getResult(0)].value = constants[op] = flat->getResult(0);
  return count(op, {/*steps=*/0, /*commands=*/1});
}

LogicalResult npu::unroll(func::FuncOp function) {
  if (!function.getBody().hasOneBlock())
    return emitError(
        function.getLoc(),
        "an npu program has one block; use 'scf.for' and 'scf.if'");
  if (failed(checkLeastRunLength(function)) || failed(checkLiveDram(function)))
    return failure();
  Block &structured = function.front();
  Block &flat = function.getBody().emplaceBlock();
  Unroller unroller(flat);
  for (BlockArgument argument : structured.getArguments()) {
    if (!isa<MemRefType>(argument.getType())) {
      flat.erase();
      return emitError(argument.getLoc())
             << "argument " << argument.getArgNumber() << " is "
             << argument.getType()
             << ", but an npu program takes buffers; run "
                "'convert-linalg-to-npu' first";
    }
    unroller.bindings[argument].value =
        flat.addArgument(argument.getType(), argument.getLoc());
  }
  LogicalResult result = unroller.run(structured);
  (succeeded(result) ? structured : flat).erase();
  return result;
}

namespace {
struct Unroll : npu::impl::UnrollPassBase<Unroll> {
  void runOnOperation() override {
    if (isProgram(getOperation()) && failed(unroll(getOperation())))
      signalPassFailure();
  }
};
} // namespace
