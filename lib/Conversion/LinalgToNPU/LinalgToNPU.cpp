//===- LinalgToNPU.cpp - Turns tensor ops into layers ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Constants.h"
#include "HostFallback.h"
#include "Layers.h"

#include "npu/Conversion/Passes.h"
#include "npu/Transforms/Transforms.h"

#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace npu;

namespace npu {
#define GEN_PASS_DEF_CONVERTLINALGTONPUPASS
#include "npu/Conversion/Passes.h.inc"
} // namespace npu

static ArrayRef<int64_t> getShape(Type type) {
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped ? shaped.getShape() : ArrayRef<int64_t>();
}

static MemRefType getStorageType(Type type) {
  return MemRefType::get(getShape(type), getElementTypeOrSelf(type));
}

namespace {
/// Visits the ops of a function in order, and emits what stands for each into a
/// new block.
class Converter {
public:
  Converter(Block &block, bool allowHost, Target target)
      : builder(OpBuilder::atBlockEnd(&block)), store(builder),
        allowHost(allowHost), target(std::move(target)) {}

  LogicalResult run(Block &old);

private:
  /// An op whose layer is emitted once its tail is reached.
  struct Head {
    SmallVector<MatrixMatch, 2> matrix;
    std::optional<VectorMatch> vector;
    OpOperand *use = nullptr;
  };

  LogicalResult convert(Operation *op);
  LogicalResult convertLinalg(linalg::LinalgOp op);
  /// Returns false if `op` is not one that only names or moves elements.
  bool convertMovement(Operation *op);
  /// Returns what the chain of insertions that ends in `last` writes, in order.
  std::vector<Part> getParts(tensor::InsertSliceOp last,
                             const TensorView &layout);
  void convertReturn(func::ReturnOp op);
  LogicalResult leaveToHost(Operation *op, StringRef reason);

  OpOperand *findTail(linalg::LinalgOp op);
  void emitLayer(const Head &head, const Tail *tail);
  void setConstant(Value value, TypedAttr constant);
  void setUndefined(Value value);

  OpBuilder builder;
  TensorStore store;
  bool allowHost;
  Target target;
  /// By the op that is their tail.
  DenseMap<Operation *, Head> heads;
};
} // namespace

void Converter::setUndefined(Value value) {
  store.set(value, TensorView::getSplat(
                       getShape(value.getType()),
                       builder.getZeroAttr(getElementTypeOrSelf(value))));
}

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
  if (op->getNumResults() != 1 || !op->getResult(0).hasOneUse())
    return nullptr;
  OpOperand *use = &*op->getResult(0).use_begin();
  auto user = dyn_cast<linalg::LinalgOp>(use->getOwner());
  if (!user || user->getBlock() != op->getBlock() ||
      !user.hasPureTensorSemantics() || user.getNumReductionLoops() ||
      heads.contains(user) ||
      !user.getMatchingIndexingMap(use).isProjectedPermutation(
          /*allowZeroInResults=*/true))
    return nullptr;
  std::optional<VectorMatch> match =
      llvm::expectedToOptional(matchVector(user, target));
  if (!match || match->accumulates || !llvm::is_contained(match->inputs, use))
    return nullptr;
  // Each point of the tail must take its own element of the result.
  int64_t points = 1;
  for (auto [loop, extent] : llvm::enumerate(user.getStaticLoopRanges()))
    points *=
        extent == 1 || dependsOn(match->maps[use->getOperandNumber()], loop)
            ? extent
            : 0;
  return points == cast<ShapedType>(use->get().getType()).getNumElements()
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

  if (!heads.contains(op) && succeeded(store.defineAsExtraction(op)))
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
    if (succeeded(store.defineAsView(*match)))
      return success();
    if (DenseElementsAttr folded = foldElementwise(store, *match))
      return setConstant(op->getResult(0), folded), success();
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

void Converter::setConstant(Value value, TypedAttr constant) {
  auto elements = dyn_cast<ElementsAttr>(constant);
  if (!elements)
    return store.set(value, TensorView::getSplat({}, constant));
  ArrayRef<int64_t> shape = getShape(value.getType());
  if (auto splat = dyn_cast<SplatElementsAttr>(constant))
    return store.set(
        value, TensorView::getSplat(shape, splat.getSplatValue<TypedAttr>()));
  store.set(value, TensorView::getDense(npu::ConstantOp::create(
                                            builder, value.getLoc(), elements),
                                        shape));
}

static bool isForwardSlice(OffsetSizeAndStrideOpInterface op) {
  return op.getOffsets().empty() && op.getSizes().empty() &&
         op.getStrides().empty() &&
         llvm::all_of(op.getStaticStrides(),
                      [](int64_t step) { return step > 0; });
}

/// Returns true if `op` only serves as the destination of the next of a chain
/// of insertions, which is what TOSA's concatenation becomes.
static bool isOverwritten(tensor::InsertSliceOp op) {
  if (!op || !isForwardSlice(op) || !op->hasOneUse())
    return false;
  auto next = dyn_cast<tensor::InsertSliceOp>(*op->user_begin());
  return next && next.getDest() == op && isForwardSlice(next) &&
         next->getBlock() == op->getBlock();
}

std::vector<Part> Converter::getParts(tensor::InsertSliceOp last,
                                      const TensorView &layout) {
  std::vector<Part> parts;
  int64_t numWritten = 0;
  Value destination;
  tensor::InsertSliceOp op = last;
  do {
    parts.push_back({store.get(op.getSource()),
                     layout.slice(op.getStaticOffsets(), op.getStaticSizes(),
                                  op.getStaticStrides())});
    numWritten += op.getSourceType().getNumElements();
    destination = op.getDest();
    op = destination.getDefiningOp<tensor::InsertSliceOp>();
  } while (isOverwritten(op));
  if (!destination.getDefiningOp<tensor::EmptyOp>() ||
      numWritten < last.getType().getNumElements())
    parts.push_back({store.get(destination), layout});
  std::reverse(parts.begin(), parts.end());
  return parts;
}

bool Converter::convertMovement(Operation *op) {
  Location loc = op->getLoc();
  Value result = op->getResult(0);
  ArrayRef<int64_t> shape = getShape(result.getType());
  auto layout = TensorView::getLayout(shape, getElementTypeOrSelf(result));
  auto define = [&](const TensorView &view) {
    FailureOr<TensorView> reshaped = view.reshape(shape);
    store.set(result, succeeded(reshaped)
                          ? *reshaped
                          : *store.copyToNew(loc, view).reshape(shape));
    return true;
  };
  return llvm::TypeSwitch<Operation *, bool>(op)
      .Case([&](tensor::EmptyOp) { return setUndefined(result), true; })
      .Case([&](tensor::PadOp pad) { return isUniformPadding(pad); })
      .Case<tensor::CastOp, tensor::CollapseShapeOp, tensor::ExpandShapeOp,
            tensor::ReshapeOp>(
          [&](Operation *) { return define(store.get(op->getOperand(0))); })
      .Case([&](tensor::SplatOp splat) {
        return define(store.get(splat.getInput()).index({}, shape));
      })
      .Case([&](tensor::ExtractOp extract) {
        std::optional<SmallVector<int64_t>> indices =
            getConstantIntValues(getAsOpFoldResult(extract.getIndices()));
        ArrayRef<int64_t> extents = getShape(extract.getTensor().getType());
        return indices &&
               llvm::all_of_zip(*indices, extents,
                                [](int64_t i, int64_t size) {
                                  return i >= 0 && i < size;
                                }) &&
               define(store.get(extract.getTensor())
                          .slice(*indices,
                                 SmallVector<int64_t>(extents.size(), 1)));
      })
      .Case([&](tensor::ExtractSliceOp slice) {
        return isForwardSlice(slice) &&
               define(store.get(slice.getSource())
                          .slice(slice.getStaticOffsets(),
                                 slice.getStaticSizes(),
                                 slice.getStaticStrides()));
      })
      .Case([&](tensor::InsertSliceOp insert) {
        if (!isForwardSlice(insert))
          return false;
        return isOverwritten(insert) ||
               define(store.assemble(loc, layout, getParts(insert, layout)));
      })
      .Case([&](tensor::ConcatOp concat) {
        std::vector<Part> parts;
        SmallVector<int64_t> offsets(shape.size());
        for (Value input : concat.getInputs()) {
          TensorView view = store.get(input);
          parts.push_back({view, layout.slice(offsets, view.shape)});
          offsets[concat.getDim()] += view.shape[concat.getDim()];
        }
        return define(store.assemble(loc, layout, parts));
      })
      .Default([](Operation *) { return false; });
}

void Converter::convertReturn(func::ReturnOp op) {
  DenseSet<Value> returned;
  SmallVector<Value> results;
  for (Value value : op.getOperands()) {
    TensorView view = store.get(value);
    bool isOwn = view.isDense() && view.root.getDefiningOp<AllocOp>() &&
                 cast<MemRefType>(view.root.getType()).getNumElements() ==
                     llvm::product_of(view.shape) &&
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
  auto isEmpty = [](Type type) {
    return isa<TensorType>(type) && llvm::is_contained(getShape(type), 0);
  };
  if (op->getNumResults() && llvm::all_of(op->getResultTypes(), isEmpty)) {
    llvm::for_each(op->getResults(),
                   [&](Value result) { setUndefined(result); });
    return success();
  }
  if (auto constant = dyn_cast<arith::ConstantOp>(op);
      constant && !isa<VectorType, MemRefType>(constant.getType()))
    return setConstant(constant, constant.getValue()), success();
  if (op->hasTrait<OpTrait::ConstantLike>()) {
    if (isSupportedElementType(getElementTypeOrSelf(op->getResult(0))))
      setUndefined(op->getResult(0));
    return success();
  }
  if (auto linalgOp = dyn_cast<linalg::LinalgOp>(op);
      linalgOp && linalgOp.hasPureTensorSemantics())
    return convertLinalg(linalgOp);
  if (op->getNumResults() == 1 && convertMovement(op))
    return success();
  return leaveToHost(op, "no engine has such an op");
}

LogicalResult Converter::run(Block &old) {
  for (BlockArgument argument : old.getArguments()) {
    Value buffer = builder.getBlock()->addArgument(
        getStorageType(argument.getType()), argument.getLoc());
    store.set(argument,
              TensorView::getDense(buffer, getShape(argument.getType())));
  }
  for (Operation &op : old)
    if (failed(convert(&op)))
      return failure();
  return success();
}

/// Rewrites the ops that no engine takes as they are into ops that one may.
static void fitToEngines(Block &block, const Target &target) {
  IRRewriter rewriter(block.getParent()->getContext());
  for (auto op : llvm::to_vector(block.getOps<linalg::LinalgOp>())) {
    if (!op.hasPureTensorSemantics() ||
        llvm::is_contained(op.getStaticLoopRanges(), 0) ||
        !matchMatrix(op).empty() ||
        llvm::expectedToOptional(matchVector(op, target)))
      continue;
    if (findProduct(op))
      bringToMatrixForm(rewriter, op);
    else if (auto generic = dyn_cast<linalg::GenericOp>(*op))
      splitTables(rewriter, generic, target);
  }
}

/// Erases the buffers that nothing reads, and the layers that only write them.
static void eraseUnused(Block &block) {
  DenseSet<Value> needed;
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
    bool isNeeded =
        !isa<LayerOp, AllocOp, npu::ConstantOp, ViewOp>(op) || !op.use_empty();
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
  fitToEngines(old, target);
  Block &converted = function.getBody().emplaceBlock();
  if (failed(Converter(converted, allowHost, target).run(old))) {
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
    if (isProgram(getOperation()) &&
        failed(convertLinalgToNPU(getOperation(), hostFallback)))
      signalPassFailure();
  }
};
} // namespace
