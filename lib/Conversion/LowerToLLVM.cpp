//===- LowerToLLVM.cpp - Upstream's lowering, for the host ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Conversion/HostCode.h"
#include "npu/Conversion/Passes.h"
#include "npu/Dialect/Buffers.h"

#include "mlir/Conversion/Passes.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace npu;

/// Returns true if an op within `root` has a result whose type `matches`.
static bool hasResultOf(Operation *root, function_ref<bool(Type)> matches) {
  WalkResult result = root->walk([&](Operation *op) {
    return llvm::any_of(op->getResultTypes(), matches) ? WalkResult::interrupt()
                                                       : WalkResult::advance();
  });
  return result.wasInterrupted();
}

/// Returns the type of the slice of `op` with every dimension that it drops,
/// and the groups of those dimensions that the slice has as one. Fails unless
/// the slice is static, and drops some.
template <typename SliceOp>
static FailureOr<std::pair<RankedTensorType, SmallVector<ReassociationIndices>>>
getFullRank(SliceOp op, RankedTensorType slice) {
  RankedTensorType full = slice.clone(op.getStaticSizes());
  if (!slice.hasStaticShape() || full == slice)
    return failure();
  std::optional<SmallVector<ReassociationIndices>> groups =
      getReassociationIndicesForReshape(full, slice);
  if (!groups)
    return failure();
  return std::pair(full, *groups);
}

/// A `memref.subview` finds the dimensions that it drops from their strides,
/// and goes wrong if it has steps. So a reshape of its own drops them instead.
static void keepRank(RewriterBase &rewriter, tensor::ExtractSliceOp op) {
  auto full = getFullRank(op, op.getType());
  if (failed(full))
    return;
  Value slice = tensor::ExtractSliceOp::create(
      rewriter, op.getLoc(), full->first, op.getSource(), op.getMixedOffsets(),
      op.getMixedSizes(), op.getMixedStrides());
  rewriter.replaceOpWithNewOp<tensor::CollapseShapeOp>(op, slice, full->second);
}

template <typename InsertOp>
static void keepRank(RewriterBase &rewriter, InsertOp op) {
  auto full = getFullRank(op, op.getSourceType());
  if (failed(full))
    return;
  // Only slices may be among the parallel writes of a loop.
  if (std::is_same_v<InsertOp, tensor::ParallelInsertSliceOp>)
    rewriter.setInsertionPoint(op->getParentOp());
  op.getSourceMutable().assign(tensor::ExpandShapeOp::create(
      rewriter, op.getLoc(), full->first, op.getSource(), full->second));
}

/// Returns the tensor that `value` is an update of, through any number of ops.
static Value getFirstDestination(Value value) {
  while (auto op = value.getDefiningOp<DestinationStyleOpInterface>())
    value = op.getTiedOpOperand(cast<OpResult>(value))->get();
  return value;
}

/// Bufferization lets a trip of `loop` overwrite the tensors that the last one
/// yielded, even if two are one buffer or one is from outside. So each is
/// copied, unless it is an update of the argument in its own position.
static void separateYields(RewriterBase &rewriter, scf::WhileOp loop) {
  rewriter.setInsertionPoint(loop.getYieldOp());
  for (OpOperand &yielded : loop.getYieldOp()->getOpOperands()) {
    auto type = dyn_cast<RankedTensorType>(yielded.get().getType());
    auto argument = dyn_cast<BlockArgument>(getFirstDestination(yielded.get()));
    if (!type || (argument && argument.getOwner() == loop.getAfterBody() &&
                  argument.getArgNumber() == yielded.getOperandNumber()))
      continue;
    yielded.set(bufferization::AllocTensorOp::create(
        rewriter, loop.getLoc(), type, /*dynamicSizes=*/{}, yielded.get()));
  }
}

/// Rewrites `op` if bufferization would refuse it or get it wrong.
static void prepareForBufferization(RewriterBase &rewriter, Operation *op) {
  rewriter.setInsertionPoint(op);
  llvm::TypeSwitch<Operation *>(op)
      // The short cuts for a pack that only pads are wrong for some.
      .Case([&](linalg::PackOp pack) {
        (void)linalg::lowerPack(rewriter, pack,
                                /*lowerPadLikeWithInsertSlice=*/false);
      })
      .Case([&](linalg::UnPackOp unpack) {
        (void)linalg::lowerUnPack(rewriter, unpack,
                                  /*lowerUnpadLikeWithExtractSlice=*/false);
      })
      .Case([&](linalg::SoftmaxOp softmax) {
        rewriter.replaceOp(op, *softmax.decomposeOperation(rewriter));
      })
      .Case([&](scf::WhileOp loop) { separateYields(rewriter, loop); })
      .Case<tensor::ExtractSliceOp, tensor::InsertSliceOp,
            tensor::ParallelInsertSliceOp>(
          [&](auto slice) { keepRank(rewriter, slice); });
}

namespace {
/// Lowers all that works on tensors to loops on buffers. Most programs have no
/// such op, and are spared these passes.
struct LowerTensors : PassWrapper<LowerTensors, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(LowerTensors)

  static void addBufferization(OpPassManager &passes) {
    passes.addPass(createConvertElementwiseToLinalgPass());
    bufferization::OneShotBufferizePassOptions options;
    options.allowReturnAllocsFromLoops = options.bufferizeFunctionBoundaries =
        true;
    options.functionBoundaryTypeConversion =
        bufferization::LayoutMapOption::IdentityLayoutMap;
    passes.addPass(bufferization::createOneShotBufferizePass(options));
  }

  static void addDeallocation(OpPassManager &passes) {
    passes.addPass(createConvertLinalgToLoopsPass());
    passes.addPass(bufferization::createOwnershipBasedBufferDeallocationPass());
    passes.addPass(bufferization::createBufferDeallocationSimplificationPass());
  }

  static void addLoops(OpPassManager &passes) {
    passes.addPass(createConvertLinalgToLoopsPass());
    passes.addPass(memref::createExpandStridedMetadataPass());
    passes.addPass(createLowerAffinePass());
  }

  static void addReleases(OpPassManager &passes) {
    passes.addPass(bufferization::createLowerDeallocationsPass());
    passes.addPass(createConvertBufferizationToMemRefPass());
  }

  void getDependentDialects(DialectRegistry &registry) const override {
    OpPassManager passes(ModuleOp::getOperationName());
    for (auto *add : {addBufferization, addDeallocation, addReleases, addLoops})
      add(passes);
    passes.getDependentDialects(registry);
  }

  LogicalResult run(void (*addPasses)(OpPassManager &), Operation *op) {
    OpPassManager passes(op->getName());
    addPasses(passes);
    return runPipeline(passes, op);
  }

  void runOnOperation() override {
    if (hasResultOf(getOperation(), llvm::IsaPred<TensorType, MemRefType>) &&
        failed(lower(getOperation())))
      signalPassFailure();
  }

  LogicalResult lower(ModuleOp module) {
    IRRewriter rewriter(&getContext());
    module.walk([&](Operation *op) { prepareForBufferization(rewriter, op); });
    // Deallocation rejects the ops of kernels, and code that frees for itself.
    SmallVector<func::FuncOp> managed = llvm::filter_to_vector(
        module.getOps<func::FuncOp>(), [&](func::FuncOp function) {
          return hasResultOf(function, llvm::IsaPred<TensorType, MemRefType>) &&
                 !function
                      .walk([](memref::DeallocOp) {
                        return WalkResult::interrupt();
                      })
                      .wasInterrupted();
        });
    if (failed(run(addBufferization, module)) ||
        llvm::any_of(managed,
                     [&](func::FuncOp function) {
                       return failed(run(addDeallocation, function));
                     }) ||
        failed(run(addReleases, module)))
      return failure();
    // A strided `memref.copy` would call into MLIR's runner library.
    module.walk([&](memref::CopyOp copy) {
      rewriter.setInsertionPoint(copy);
      rewriter.replaceOpWithNewOp<linalg::CopyOp>(copy, copy.getSource(),
                                                  copy.getTarget());
    });
    return run(addLoops, module);
  }
};

/// Upstream's passes that compute narrow floats in f32 mark their casts as
/// `contract`, which lets the cast after one op cancel the cast before the
/// next. A result would then depend on which ops were fused into one body.
struct KeepRoundings : PassWrapper<KeepRoundings, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(KeepRoundings)

  void runOnOperation() override {
    getOperation().walk([](arith::ExtFOp op) { op.removeFastmathAttr(); });
  }
};

/// On most processors LLVM calls these routines wherever it handles a bf16,
/// even just to move it, and runtime libraries before GCC 13's lack them.
struct DefineBf16Rounding
    : PassWrapper<DefineBf16Rounding, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(DefineBf16Rounding)

  void getDependentDialects(DialectRegistry &registry) const override {
    registry
        .insert<arith::ArithDialect, func::FuncDialect, LLVM::LLVMDialect>();
  }

  void runOnOperation() override {
    auto isBf16 = [](Type type) { return getElementTypeOrSelf(type).isBF16(); };
    if (!hasResultOf(getOperation(), isBf16))
      return;
    define("__truncsfbf2", Float32Type::get(&getContext()));
    define("__truncdfbf2", Float64Type::get(&getContext()));
  }

  void define(StringRef name, Type source) {
    ModuleOp module = getOperation();
    if (module.lookupSymbol(name))
      return;
    auto b =
        ImplicitLocOpBuilder::atBlockEnd(module.getLoc(), module.getBody());
    auto function = func::FuncOp::create(
        b, name, b.getFunctionType(source, b.getBF16Type()));
    function->setAttr("llvm.linkage", LLVM::LinkageAttr::get(
                                          &getContext(), LLVM::Linkage::Weak));
    b.setInsertionPointToStart(function.addEntryBlock());
    // `arith-expand` rounds an f32 with integer ops.
    Value value = function.getArgument(0);
    if (!source.isF32())
      value = arith::TruncFOp::create(b, b.getF32Type(), value);
    value = arith::TruncFOp::create(b, b.getBF16Type(), value);
    func::ReturnOp::create(b, value);
  }
};

/// LLVM takes the bits of memory above an integer such as an i4 to be zeros.
/// In an argument they are its sign, and in a view they may be anything.
struct LoadWholeElements
    : PassWrapper<LoadWholeElements, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(LoadWholeElements)

  void runOnOperation() override {
    getOperation().walk([](LLVM::LoadOp load) {
      auto type = dyn_cast<IntegerType>(load.getType());
      if (!type || type.getWidth() % 8 == 0 || !isSupportedElementType(type))
        return;
      OpBuilder builder(load.getContext());
      builder.setInsertionPointAfter(load);
      Value whole = load.getResult();
      whole.setType(builder.getIntegerType(llvm::alignTo(type.getWidth(), 8)));
      auto element = LLVM::TruncOp::create(builder, load.getLoc(), type, whole);
      whole.replaceAllUsesExcept(element, element);
    });
  }
};
} // namespace

void npu::addLLVMLowering(OpPassManager &passes) {
  passes.addPass(createClampIndicesPass());
  passes.addPass(std::make_unique<LowerTensors>());
  passes.addPass(createStopLoopsPass());
  passes.addPass(createGuardOpsPass());
  passes.addPass(createTosaToArithPass(
      {/*includeApplyRescale=*/true, /*use32Bit=*/false}));
  passes.addPass(math::createMathExtendToSupportedTypes({{}, "f32"}));
  passes.addPass(std::make_unique<KeepRoundings>());
  passes.addPass(createExpandMathPass());
  passes.addPass(createConvertMathToFuncs());
  // Only some processors can round to bf16, and those flush denormals.
  passes.addPass(arith::createArithEmulateUnsupportedFloats({{"bf16"}, "f32"}));
  passes.addPass(std::make_unique<KeepRoundings>());
  passes.addPass(std::make_unique<DefineBf16Rounding>());
  arith::ArithExpandOpsPassOptions expand;
  expand.includeBf16 = true;
  passes.addPass(arith::createArithExpandOpsPass(expand));
  passes.addPass(createConvertMathToLLVMPass({/*approximateLog1p=*/false}));
  passes.addPass(createConvertMathToLibmPass());
  passes.addPass(createSCFToControlFlowPass());
  passes.addPass(createConvertToLLVMPass());
  passes.addPass(createReconcileUnrealizedCastsPass());
  passes.addPass(std::make_unique<LoadWholeElements>());
}
