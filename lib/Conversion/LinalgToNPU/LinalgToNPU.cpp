//===- LinalgToNPU.cpp - Turns tensor ops into layers ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Assertions.h"
#include "FitToEngines.h"
#include "HostFallback.h"
#include "Layers.h"
#include "Movement.h"

#include "npu/Conversion/Passes.h"
#include "npu/Dialect/Buffers.h"
#include "npu/Dialect/ScalarBody.h"
#include "npu/Transforms/Decisions.h"
#include "npu/Transforms/Transforms.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

using namespace mlir;
using namespace npu;

namespace npu {
#define GEN_PASS_DEF_CONVERTLINALGTONPUPASS
#include "npu/Conversion/Passes.h.inc"
} // namespace npu

namespace {
/// Visits the ops of a function in order, and emits what stands for each into a
/// new block.
class Converter {
public:
  Converter(Block &old, Block &converted, bool allowHost, Target target)
      : old(old), builder(OpBuilder::atBlockEnd(&converted)),
        store(builder, findDestinations(old)), allowHost(allowHost),
        target(std::move(target)) {}

  LogicalResult run();

private:
  /// An op whose layer is emitted once its tail is reached.
  struct Head {
    SmallVector<MatrixMatch, 2> matrix;
    std::optional<VectorMatch> vector;
    OpOperand *use = nullptr;
  };

  LogicalResult convert(Operation *op);
  LogicalResult convertLinalg(linalg::LinalgOp op);
  void convertReturn(func::ReturnOp op);
  LogicalResult leaveToHost(Operation *op, StringRef reason);

  OpOperand *findTail(linalg::LinalgOp op);
  void emitLayer(const Head &head, const Tail *tail);

  Block &old;
  OpBuilder builder;
  TensorStore store;
  bool allowHost;
  Target target;
  /// By the op that is their tail.
  DenseMap<Operation *, Head> heads;
};
} // namespace

LogicalResult Converter::leaveToHost(Operation *op, StringRef reason) {
  if (!allowHost)
    return emitError(op->getLoc())
           << "'" << op->getName() << "' cannot run on the NPU: " << reason
           << "; allow host fallback, or rewrite it";
  if (failed(emitHostOp(store, op, reason)))
    return failure();
  emitRemark(op->getLoc()) << "'" << op->getName()
                           << "' runs on the host: " << reason;
  return success();
}

//===----------------------------------------------------------------------===//
// linalg
//===----------------------------------------------------------------------===//

OpOperand *Converter::findTail(linalg::LinalgOp op) {
  OpOperand *use = findPointwiseUse(op);
  if (!use || heads.contains(use->getOwner()))
    return nullptr;
  std::optional<VectorMatch> match = llvm::expectedToOptional(
      matchVector(cast<linalg::LinalgOp>(use->getOwner()), target));
  return match && !match->accumulates && llvm::is_contained(match->inputs, use)
             ? use
             : nullptr;
}

void Converter::emitLayer(const Head &head, const Tail *tail) {
  if (head.vector)
    emitVectorLayer(store, *head.vector, tail);
  else
    emitMatrixLayer(store, head.matrix, tail);
}

LogicalResult Converter::convertLinalg(linalg::LinalgOp op) {
  SmallVector<int64_t> extents = op.getStaticLoopRanges();
  if (llvm::is_contained(extents, 0)) {
    for (auto [result, init] :
         llvm::zip_equal(op->getResults(), op.getDpsInits()))
      store.set(result, store.get(init));
    return success();
  }

  if (!heads.contains(op) && succeeded(store.define(op)))
    return success();

  Head head{matchMatrix(op), std::nullopt};
  if (head.matrix.empty()) {
    llvm::Expected<VectorMatch> match = matchVector(op, target);
    if (!match)
      return leaveToHost(op, llvm::toString(match.takeError()));
    if (auto found = heads.find(op); found != heads.end()) {
      Tail tail{*match, found->second.use};
      emitLayer(found->second, &tail);
      return success();
    }
    head.vector = std::move(*match);
  }

  if (!head.vector || head.vector->accumulates)
    head.use = findTail(op);
  if (head.use)
    heads[head.use->getOwner()] = std::move(head);
  else
    emitLayer(head, nullptr);
  return success();
}

//===----------------------------------------------------------------------===//
// Other ops
//===----------------------------------------------------------------------===//

void Converter::convertReturn(func::ReturnOp op) {
  DenseSet<Value> returned;
  SmallVector<Value> results;
  for (Value value : op.getOperands()) {
    TensorView view = store.get(value);
    bool isOwn = view.isDense() && view.root.getDefiningOp<AllocOp>() &&
                 cast<MemRefType>(view.root.getType()).getNumElements() ==
                     llvm::product_of(view.shape) &&
                 !store.isInterleaved(view.root) &&
                 returned.insert(view.root).second;
    if (!isOwn) {
      TensorView own =
          store.allocate(op.getLoc(), view.shape, view.elementType);
      store.copy(op.getLoc(), view, own);
      view = own;
    }
    results.push_back(store.getBuffer(op.getLoc(), view));
  }
  func::ReturnOp::create(builder, op.getLoc(), results);
}

LogicalResult Converter::convert(Operation *op) {
  if (auto returnOp = dyn_cast<func::ReturnOp>(op))
    return convertReturn(returnOp), success();
  // Checking a value is the control processor's own job, and no fallback.
  if (isa<cf::AssertOp>(op))
    return emitHostOp(store, op, "it is an assertion");
  if (onlyFeedsAssertions(op) && !op->isUsedOutsideOfBlock(&old))
    return success();
  auto isEmpty = [](Type type) {
    return isa<TensorType>(type) && llvm::is_contained(getShape(type), 0);
  };
  if (op->getNumResults() && llvm::all_of(op->getResultTypes(), isEmpty) &&
      !hasAssertion(op)) {
    llvm::for_each(op->getResults(),
                   [&](Value result) { store.setUndefined(result); });
    return success();
  }
  if (auto linalgOp = dyn_cast<linalg::LinalgOp>(op);
      linalgOp && linalgOp.hasPureTensorSemantics())
    return convertLinalg(linalgOp);
  if (succeeded(store.define(op)))
    return success();
  // A constant that no buffer can hold is left to its users.
  if (op->hasTrait<OpTrait::ConstantLike>() &&
      !isa<RankedTensorType>(op->getResult(0).getType()) &&
      !isSupportedElementType(op->getResult(0).getType()))
    return success();
  return leaveToHost(op, "no engine has such an op");
}

LogicalResult Converter::run() {
  for (BlockArgument argument : old.getArguments()) {
    Value buffer = builder.getBlock()->addArgument(
        getBufferType(argument.getType()), argument.getLoc());
    store.set(argument,
              TensorView::getDense(buffer, getShape(argument.getType())));
  }
  for (Operation &op : old)
    if (failed(convert(&op)))
      return failure();
  return success();
}

/// Erases the buffers that nothing reads, and the layers that only write them
/// and assert nothing.
static void eraseUnused(Block &block) {
  DenseSet<Value> needed;
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
    bool isNeeded = !isa<LayerOp, AllocOp, npu::ConstantOp, ViewOp>(op) ||
                    !op.use_empty() || hasAssertion(&op);
    op.walk([&](ComputeOpInterface command) {
      for (Value output :
           command.getBuffers().drop_front(command.getNumInputs()))
        isNeeded |= needed.contains(getPosition(output).root);
    });
    if (!isNeeded) {
      op.erase();
      continue;
    }
    op.walk([&](Operation *nested) {
      for (Value operand : nested->getOperands())
        if (isa<MemRefType>(operand.getType()))
          needed.insert(getPosition(operand).root);
    });
  }
}

LogicalResult npu::convertLinalgToNPU(func::FuncOp function, bool allowHost) {
  FunctionType type = function.getFunctionType();
  auto types = llvm::concat<const Type>(type.getInputs(), type.getResults());
  if (llvm::all_of(types, llvm::IsaPred<BaseMemRefType>))
    return success();
  if (failed(checkTypes(function)) || failed(checkStatic(function)))
    return failure();
  for (Type boundary : types)
    if (!isa<RankedTensorType>(boundary) && !isSupportedElementType(boundary))
      return emitError(function.getLoc())
             << "@" << function.getName() << " takes or returns " << boundary
             << "; use only tensors and scalars, or only memrefs";
  if (!function.getBody().hasOneBlock())
    return emitError(
        function.getLoc(),
        "the function has several blocks; run 'npu-prepare' first");

  Block &old = function.front();
  Target target = getTarget(function);
  fitAssertions(old, target);
  fitToEngines(old, target);
  Block &converted = function.getBody().emplaceBlock();
  if (failed(Converter(old, converted, allowHost, target).run())) {
    converted.erase();
    return failure();
  }
  old.erase();
  eraseUnused(converted);
  function.setType(FunctionType::get(function.getContext(),
                                     converted.getArgumentTypes(),
                                     converted.back().getOperandTypes()));
  return success();
}

namespace {
struct ConvertLinalgToNPU
    : npu::impl::ConvertLinalgToNPUPassBase<ConvertLinalgToNPU> {
  using ConvertLinalgToNPUPassBase::ConvertLinalgToNPUPassBase;

  void runOnOperation() override {
    if (!hostFallback && failed(checkNoHostOps(getOperation())))
      return signalPassFailure();
    if (isProgram(getOperation()) &&
        failed(convertLinalgToNPU(getOperation(), hostFallback)))
      signalPassFailure();
  }
};
} // namespace
