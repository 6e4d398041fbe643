//===- Offload.cpp - Compiles the marked functions of a module ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Offload.h"

#include "npu/Conversion/Entry.h"
#include "npu/Transforms/Transforms.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Pass/Pass.h"

using namespace mlir;
using namespace npu;

static LogicalResult checkOffloadable(func::FuncOp function) {
  if (function.isExternal())
    return function.emitError("a function without a body cannot be offloaded");
  WalkResult walk = function.walk([&](linalg::LinalgOp op) -> WalkResult {
    if (op.hasPureTensorSemantics())
      return success();
    return LogicalResult(emitError(op.getLoc())
                         << "@" << function.getName()
                         << " computes on buffers; offload it before "
                            "bufferization");
  });
  return failure(walk.wasInterrupted());
}

/// Fills `own` with a copy of `function`, and of the symbols that it needs.
static void isolate(func::FuncOp function, const SymbolTable &symbols,
                    ModuleOp own) {
  own->setDiscardableAttrs(
      function->getParentOp()->getDiscardableAttrDictionary());
  MLIRContext *context = function.getContext();
  own->removeAttr(NPUDialect::HostCodeAttrHelper(context).getName());
  SetVector<Operation *> needed;
  needed.insert(function);
  for (size_t i = 0; i < needed.size(); ++i) {
    if (auto uses = SymbolTable::getSymbolUses(needed[i]))
      for (SymbolTable::SymbolUse use : *uses)
        if (Operation *used =
                symbols.lookup(use.getSymbolRef().getRootReference()))
          needed.insert(used);
    Operation *copy = needed[i]->clone();
    own.push_back(copy);
    copy->removeAttr(NPUDialect::OffloadAttrHelper(context).getName());
    SymbolTable::setSymbolVisibility(copy, i ? SymbolTable::Visibility::Private
                                             : SymbolTable::Visibility::Public);
  }
}

/// Gives `function` the body of `wrapper`, whose results may be more static.
static void adoptBody(func::FuncOp function, func::FuncOp wrapper) {
  function.getBody().takeBody(wrapper.getBody());
  wrapper.erase();
  Operation *terminator = function.front().getTerminator();
  OpBuilder builder(terminator);
  for (auto [result, type] :
       llvm::zip_equal(terminator->getOpOperands(), function.getResultTypes()))
    if (result.get().getType() != type)
      result.set(tensor::CastOp::create(builder, function.getLoc(), type,
                                        result.get()));
  NPUDialect::OffloadAttrHelper(function.getContext()).removeAttr(function);
}

/// Returns true for what every module that needs it declares or defines alike.
static bool isShared(Operation *symbol) {
  auto function = dyn_cast<LLVM::LLVMFuncOp>(symbol);
  return function && (function.isExternal() ||
                      function.getLinkage() == LLVM::Linkage::Weak ||
                      function.getLinkage() == LLVM::Linkage::LinkonceODR);
}

/// Moves the symbols of `own` to the host's module, before `function`.
static LogicalResult link(ModuleOp own, func::FuncOp function,
                          SymbolTable &symbols) {
  SymbolTable ownSymbols(own);
  for (Operation &symbol : own.getOps()) {
    Operation *other = symbols.lookup(SymbolTable::getSymbolName(&symbol));
    if (other && other != function && !isShared(&symbol) &&
        failed(ownSymbols.renameToUnique(&symbol, &symbols)))
      return failure();
    if (other && isShared(&symbol) && !isa<LLVM::LLVMFuncOp>(other))
      return other->emitError()
             << "@" << function.getName()
             << " needs this name for a function of the C library or the "
                "runtime; declare it as an 'llvm.func'";
  }
  adoptBody(function, ownSymbols.lookup<func::FuncOp>(function.getName()));
  for (Operation &symbol : llvm::make_early_inc_range(own.getOps())) {
    if (symbols.lookup(SymbolTable::getSymbolName(&symbol)))
      continue;
    symbol.remove();
    symbols.insert(&symbol, function->getIterator());
  }
  NPUDialect::HostCodeAttrHelper(own.getContext())
      .setAttr(symbols.getOp(), UnitAttr::get(own.getContext()));
  return success();
}

namespace {
struct Offload : PassWrapper<Offload, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Offload)

  explicit Offload(OpPassManager compilation)
      : compilation(std::move(compilation)) {}

  StringRef getArgument() const override { return "npu-offload"; }

  void getDependentDialects(DialectRegistry &registry) const override {
    compilation.getDependentDialects(registry);
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    SymbolTable symbols(module);
    // One marked function may call another, so all are copied first. A pass may
    // run others only on ops within its own.
    SmallVector<std::pair<func::FuncOp, OwningOpRef<ModuleOp>>> jobs;
    auto builder = OpBuilder::atBlockEnd(module.getBody());
    for (func::FuncOp function :
         llvm::filter_to_vector(module.getOps<func::FuncOp>(), isOffloaded)) {
      if (failed(checkOffloadable(function)))
        return signalPassFailure();
      jobs.emplace_back(function, ModuleOp::create(builder, function.getLoc()));
      isolate(function, symbols, *jobs.back().second);
    }
    for (auto &[function, own] : jobs)
      if (failed(runPipeline(compilation, *own)) ||
          failed(link(*own, function, symbols)))
        return signalPassFailure();
  }

  OpPassManager compilation;
};
} // namespace

std::unique_ptr<Pass> npu::createOffloadPass(OpPassManager compilation) {
  return std::make_unique<Offload>(std::move(compilation));
}
