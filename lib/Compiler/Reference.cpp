//===- Reference.cpp - Results by upstream's plain lowering ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Reference.h"

#include "Jit.h"

#include "npu/Conversion/HostCode.h"
#include "npu/Runtime/Runtime.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace npu;

SmallVector<double> npu::getTolerances(func::FuncOp function,
                                       ValueRange values) {
  DenseSet<Value> afterHalf;
  auto hasHalf = [&](Value value) {
    return isa<Float16Type, BFloat16Type>(getElementTypeOrSelf(value)) ||
           afterHalf.contains(value);
  };
  for (Operation &op : function.front())
    op.walk([&](Operation *nested) {
      if (llvm::any_of(nested->getOperands(), hasHalf))
        afterHalf.insert_range(op.getResults());
    });
  return llvm::map_to_vector(
      values, [&](Value value) { return hasHalf(value) ? 1e-2 : 1e-4; });
}

/// LLVM takes longer to optimise a small model than the model takes to run.
static bool isWorthOptimizing(func::FuncOp function) {
  constexpr double kMinPoints = 1 << 24;
  double points = 0;
  for (auto op : function.getOps<linalg::LinalgOp>())
    points += llvm::product_of(op.getStaticLoopRanges(), 1.0);
  return points >= kMinPoints ||
         !function.getOps<LoopLikeOpInterface>().empty();
}

/// Moves each loop nest of `function` to a function of its own. LLVM's time to
/// optimise a function grows faster than its loops.
static void outlineLoops(func::FuncOp function) {
  SymbolTable symbols(function->getParentOp());
  IRRewriter rewriter(function.getContext());
  unsigned count = 0;
  for (Operation &op : llvm::make_early_inc_range(function.front())) {
    if (!op.getNumRegions())
      continue;
    SetVector<Value> used(llvm::from_range, op.getOperands());
    getUsedValuesDefinedAbove(op.getRegions(), used);
    // Scalar constants fold, and an empty tensor is the callee's to allocate.
    auto isCloned = [](Value value) {
      return value.getDefiningOp<tensor::EmptyOp>() ||
             (value.getDefiningOp<arith::ConstantOp>() &&
              !isa<TensorType>(value.getType()));
    };
    SmallVector<Value> operands =
        llvm::filter_to_vector(used, std::not_fn(isCloned));
    auto callee = func::FuncOp::create(
        op.getLoc(), "loops" + std::to_string(count++),
        rewriter.getFunctionType(ValueRange(operands), op.getResultTypes()));
    callee.setPrivate();
    symbols.insert(callee);

    rewriter.setInsertionPointToStart(callee.addEntryBlock());
    IRMapping mapping;
    mapping.map(operands, callee.getArguments());
    for (Value value : llvm::make_filter_range(used, isCloned))
      rewriter.clone(*value.getDefiningOp(), mapping);
    func::ReturnOp::create(rewriter, op.getLoc(),
                           rewriter.clone(op, mapping)->getResults());
    rewriter.setInsertionPoint(&op);
    rewriter.replaceOpWithNewOp<func::CallOp>(&op, callee, operands);
  }
}

LogicalResult npu::runReference(func::FuncOp function,
                                ArrayRef<Tensor> arguments,
                                MutableArrayRef<Tensor> results) {
  auto module = function->getParentOfType<ModuleOp>();
  Location loc = function.getLoc();
  SmallVector<void *> buffers;
  SmallVector<Address> addresses;
  for (const Tensor &tensor : llvm::concat<const Tensor>(arguments, results)) {
    addresses.push_back({int64_t(buffers.size()), 0});
    buffers.push_back(const_cast<char *>(tensor.getBytes().data()));
  }

  MLIRContext *context = module.getContext();
  context->loadDialect<bufferization::BufferizationDialect, LLVM::LLVMDialect,
                       memref::MemRefDialect>();
  bool optimize = isWorthOptimizing(function);
  if (optimize)
    outlineLoops(function);
  OpBuilder builder(function);
  std::string name = (function.getName() + ".reference").str();
  createHostFunction(builder, loc, name, function.front(),
                     ArrayRef(addresses).take_front(arguments.size()),
                     ArrayRef(addresses).take_back(results.size()));
  function.erase();
  auto passes = PassManager::on<ModuleOp>(context);
  addLLVMLowering(passes, /*useLibm=*/true);
  std::unique_ptr<ExecutionEngine> engine =
      succeeded(passes.run(module))
          ? compileForHost(module,
                           optimize ? Optimization::Quick : Optimization::None)
          : nullptr;
  if (!engine)
    return failure();
  llvm::Expected<void *> entry = engine->lookup(name);
  if (!entry)
    return emitError(loc) << "cannot link the reference: "
                          << llvm::toString(entry.takeError());
  reinterpret_cast<npu_host_function>(*entry)(buffers.data());
  return success();
}
