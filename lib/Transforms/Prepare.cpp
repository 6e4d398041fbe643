//===- Prepare.cpp - Leaves one function of static linalg -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Bounds.h"
#include "Limits.h"
#include "Normalize.h"

#include "npu/Transforms/Decisions.h"
#include "npu/Transforms/Folding.h"
#include "npu/Transforms/Passes.h"
#include "npu/Transforms/TargetFile.h"
#include "npu/Transforms/Transforms.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/MLProgram/IR/MLProgram.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Dialect/Tosa/Transforms/Passes.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace npu;

namespace npu {
#define GEN_PASS_DEF_PREPAREPASS
#include "npu/Transforms/Passes.h.inc"
} // namespace npu

/// Returns the entry function, and makes all others private.
static FailureOr<func::FuncOp> selectEntry(ModuleOp module, StringRef name) {
  SmallVector<func::FuncOp> functions = getCandidates(module);
  FailureOr<size_t> index = selectProgram(
      module.getLoc(),
      llvm::map_to_vector(functions,
                          [](func::FuncOp op) { return op.getName(); }),
      name);
  if (failed(index))
    return failure();
  for (auto function : module.getOps<func::FuncOp>()) {
    function.setPrivate();
    NPUDialect::OffloadAttrHelper offload(module.getContext());
    if (offload.isAttrPresent(function))
      offload.removeAttr(function);
  }
  functions[*index].setPublic();
  return functions[*index];
}

static LogicalResult fixShapes(func::FuncOp function,
                               ArrayRef<std::string> shapes) {
  if (shapes.empty())
    return success();
  if (shapes.size() != function.getNumArguments())
    return emitError(function.getLoc())
           << "@" << function.getName() << " takes "
           << function.getNumArguments() << " arguments, but " << shapes.size()
           << " were given; give one for each";
  auto builder = OpBuilder::atBlockBegin(&function.front());
  for (auto [argument, text] :
       llvm::zip_equal(function.getArguments(), shapes)) {
    SmallVector<int64_t> shape;
    for (StringRef part : llvm::split(text, 'x'))
      if (text != "scalar" &&
          (part.getAsInteger(10, shape.emplace_back()) || shape.back() < 0))
        return emitError(function.getLoc())
               << "'" << text
               << "' is no shape; write it as in 1x224x224x3, or as 'scalar'";

    auto declared = dyn_cast<ShapedType>(argument.getType());
    if (declared ? declared.hasRank() &&
                       failed(verifyCompatibleShape(declared.getShape(), shape))
                 : !shape.empty())
      return emitError(function.getLoc())
             << "argument " << argument.getArgNumber() << " of @"
             << function.getName() << " is " << argument.getType()
             << ", but the shape given for it is " << text;
    if (!isa_and_nonnull<TensorType>(declared) || declared.hasStaticShape())
      continue;
    // TOSA infers shapes from its operands' types, and linalg from casts.
    argument.setType(declared.clone(shape));
    Value cast =
        tensor::CastOp::create(builder, argument.getLoc(), declared, argument);
    argument.replaceUsesWithIf(cast, [&](OpOperand &use) {
      return use.getOwner() != cast.getDefiningOp() &&
             !isa<tosa::TosaDialect>(use.getOwner()->getDialect());
    });
  }
  function.setType(builder.getFunctionType(function.front().getArgumentTypes(),
                                           function.getResultTypes()));
  return success();
}

/// Returns static tensors where the function cast them to dynamic ones, and
/// records its signature with the element types that it was `declared` with.
static void fixResults(func::FuncOp function, FunctionType declared) {
  SmallVector<Type> results(function.getResultTypes());
  function.walk([&](func::ReturnOp op) {
    for (auto [operand, type] : llvm::zip_equal(op->getOpOperands(), results)) {
      auto cast = operand.get().getDefiningOp<tensor::CastOp>();
      if (!cast || !cast.getSource().getType().hasStaticShape() ||
          !function.getBody().hasOneBlock())
        continue;
      operand.set(cast.getSource());
      type = cast.getSource().getType();
      if (cast->use_empty())
        cast.erase();
    }
  });
  MLIRContext *context = function.getContext();
  function.setType(
      FunctionType::get(context, function.getArgumentTypes(), results));

  for (auto [type, old] : llvm::zip_equal(results, declared.getResults()))
    if (auto shaped = dyn_cast<ShapedType>(type))
      type = shaped.clone(getElementTypeOrSelf(old));
  NPUDialect::SignatureAttrHelper signature(context);
  if (!signature.isAttrPresent(function))
    signature.setAttr(function, TypeAttr::get(FunctionType::get(
                                    context, declared.getInputs(), results)));
}

/// Replaces each load of a global that cannot change by its value.
static LogicalResult inlineGlobals(ModuleOp module) {
  SymbolTableCollection symbols;
  IRRewriter rewriter(module.getContext());
  auto replace = [&](auto load) -> WalkResult {
    ml_program::GlobalOp global = load.getGlobalOp(symbols);
    auto value = dyn_cast_if_present<ElementsAttr>(global.getValueAttr());
    if (!value || value.getType() != load.getType())
      return emitError(load.getLoc())
             << "@" << global.getSymName() << " has no value of type "
             << load.getType() << "; give it one, or make it an argument";
    rewriter.setInsertionPoint(load);
    if (!global.getIsMutable())
      rewriter.replaceOpWithNewOp<arith::ConstantOp>(load, value);
    return success();
  };
  return failure(
      module.walk([&](ml_program::GlobalLoadOp op) { return replace(op); })
          .wasInterrupted() ||
      module.walk([&](ml_program::GlobalLoadConstOp op) { return replace(op); })
          .wasInterrupted());
}

static void addSymbolDCE(OpPassManager &passes) {
  passes.addPass(createSymbolDCEPass());
}

static void addInlining(OpPassManager &passes) {
  passes.addPass(createInlinerPass({}, [](OpPassManager &) {}));
  passes.addPass(createSymbolDCEPass());
}

static void addStructuring(OpPassManager &passes) {
  passes.addPass(createLiftControlFlowToSCFPass());
}

static void addElementwiseToLinalg(OpPassManager &passes) {
  passes.addPass(createConvertElementwiseToLinalgPass());
}

static void addAffineLowering(OpPassManager &passes) {
  passes.addPass(createLowerAffinePass());
}

static void addTosaShapeInference(OpPassManager &passes) {
  passes.addPass(tosa::createTosaInferShapesPass());
}

static void addCSE(OpPassManager &passes) { passes.addPass(createCSEPass()); }

template <typename Predicate>
static bool containsOp(Operation *root, Predicate predicate) {
  return root
      ->walk([&](Operation *op) {
        return predicate(op) ? WalkResult::interrupt() : WalkResult::advance();
      })
      .wasInterrupted();
}

static bool hasSeveralBlocks(Operation *op) {
  return llvm::any_of(op->getRegions(), [](Region &region) {
    return llvm::hasNItemsOrMore(region, 2);
  });
}

namespace {
struct Prepare : npu::impl::PreparePassBase<Prepare> {
  using PreparePassBase::PreparePassBase;

  void getDependentDialects(DialectRegistry &registry) const override {
    registry
        .insert<NPUDialect, affine::AffineDialect, cf::ControlFlowDialect,
                index::IndexDialect, linalg::LinalgDialect, math::MathDialect,
                scf::SCFDialect, tensor::TensorDialect>();
    OpPassManager passes;
    addStructuring(passes);
    addElementwiseToLinalg(passes);
    addAffineLowering(passes);
    passes.getDependentDialects(registry);
  }

  void runOnOperation() override {
    if (failed(setTarget()) || failed(prepare()))
      signalPassFailure();
  }

  LogicalResult run(void (*addPasses)(OpPassManager &), Operation *op) {
    OpPassManager passes(op->getName());
    addPasses(passes);
    return runPipeline(passes, op);
  }

  LogicalResult setTarget() {
    if (target.empty())
      return success();
    llvm::Expected<Target> loaded = loadTarget(target);
    if (!loaded)
      return emitError(UnknownLoc::get(&getContext()),
                       llvm::toString(loaded.takeError()));
    return npu::setTarget(getOperation(), *loaded);
  }

  LogicalResult lowerTosa(func::FuncOp function) {
    ScopedDiagnosticHandler addWayOut(&getContext(), [](Diagnostic &error) {
      if (StringRef(error.str()).starts_with("failed to legalize"))
        error << "; a TOSA op needs static shapes, constant zero points and a "
                 "lowering to linalg in upstream MLIR";
      return failure();
    });
    if (isFromTflite(getOperation()))
      saturateQuantizations(function);
    dropSigns(function);
    if (failed(run(addTosaShapeInference, function)))
      return failure();
    return npu::lowerTosa(function);
  }

  LogicalResult lowerAffine(func::FuncOp function) {
    auto isAffine = [](Operation *op) {
      return isa<affine::AffineDialect>(op->getDialect());
    };
    if (!containsOp(function, isAffine))
      return success();
    if (failed(run(addAffineLowering, function)))
      return failure();
    // Upstream's pass succeeds even if it leaves an op behind.
    WalkResult result = function.walk([&](Operation *op) -> WalkResult {
      if (!isAffine(op))
        return success();
      return emitError(op->getLoc())
             << "'" << op->getName()
             << "' cannot be lowered; write it with 'arith' and 'scf'";
    });
    return failure(result.wasInterrupted());
  }

  LogicalResult liftBranches(func::FuncOp function) {
    if (!containsOp(function, hasSeveralBlocks))
      return success();
    return run(addStructuring, function);
  }

  LogicalResult inlineCalls(ModuleOp module, func::FuncOp entry) {
    if (failed(inlineGlobals(module)) || failed(run(addSymbolDCE, module)))
      return failure();
    // Neither branches nor affine ops can be inlined into the body of an op.
    for (auto callee : module.getOps<func::FuncOp>())
      if (callee != entry &&
          (failed(checkTypes(callee)) || failed(liftBranches(callee)) ||
           failed(lowerAffine(callee))))
        return failure();
    return run(addInlining, module);
  }

  LogicalResult lowerToLinalg(func::FuncOp function) {
    auto isTosa = [](Operation *op) {
      return isa<tosa::TosaDialect>(op->getDialect()) &&
             !isa<tosa::ApplyScaleOp>(op);
    };
    function.walk(dropPromises);
    if (failed(expandIrregularWrites(function)) ||
        (containsOp(function, isTosa) && failed(lowerTosa(function))) ||
        failed(lowerAffine(function)) ||
        failed(run(addElementwiseToLinalg, function)))
      return failure();
    normalize(function);
    // A shape that does not fit its op shows only now that it is static.
    if (failed(verify(function)))
      return failure();
    return run(addCSE, function);
  }

  LogicalResult prepare() {
    ModuleOp module = getOperation();
    NPUDialect::SignatureAttrHelper signature(&getContext());
    if (llvm::any_of(module.getOps<LLVM::LLVMFuncOp>(), [&](Operation *op) {
          return signature.isAttrPresent(op);
        }))
      return success();

    FailureOr<func::FuncOp> selected = selectEntry(module, entry);
    if (failed(selected) || failed(fixShapes(*selected, inputShapes)))
      return failure();
    func::FuncOp function = *selected;
    if (failed(checkNumOps(function)) ||
        (!llvm::hasSingleElement(module.getOps()) &&
         failed(inlineCalls(module, function))) ||
        failed(checkTypes(function)) || failed(checkLeastDram(function)))
      return failure();

    if (failed(liftBranches(function)))
      return failure();

    FunctionType declared = function.getFunctionType();
    bool hasBuffers = containsOp(function, [](Operation *op) {
      return isa<NPUDialect>(op->getDialect());
    });
    if (!hasBuffers && failed(lowerToLinalg(function)))
      return failure();
    fixResults(function, declared);
    if (failed(checkStatic(function)) || failed(checkTypes(function)) ||
        failed(checkLeastDram(function)) || failed(checkBounds(function)))
      return failure();
    widenSums(function);
    return success();
  }
};
} // namespace
