//===- OutlineKernels.cpp - Makes functions of vector bodies --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "npu/Transforms/Passes.h"
#include "npu/Transforms/Transforms.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

using namespace mlir;
using namespace npu;

namespace npu {
#define GEN_PASS_DEF_OUTLINEKERNELSPASS
#include "npu/Transforms/Passes.h.inc"
} // namespace npu

static llvm::hash_code hashBody(Block &body) {
  llvm::hash_code hash = llvm::hash_combine_range(body.getArgumentTypes());
  for (Operation &op : body)
    hash =
        llvm::hash_combine(hash, OperationEquivalence::computeHash(
                                     &op, OperationEquivalence::ignoreHashValue,
                                     OperationEquivalence::ignoreHashValue,
                                     OperationEquivalence::IgnoreLocations));
  // An assertion reports its own place, so bodies that differ in it stay apart.
  for (auto assertion : body.getOps<cf::AssertOp>())
    hash = llvm::hash_combine(hash, assertion.getLoc());
  return hash;
}

void npu::outlineKernels(ModuleOp module) {
  SymbolTable symbols(module);
  std::unordered_map<size_t, SmallVector<func::FuncOp, 1>> kernels;
  SmallVector<VectorOpInterface> commands;
  module.walk([&](VectorOpInterface command) {
    if (!command.getBody().empty())
      commands.push_back(command);
  });

  for (VectorOpInterface command : commands) {
    Block &body = command.getBody().front();
    Operation *yield = body.getTerminator();
    OpBuilder builder(yield);
    func::ReturnOp::create(builder, yield->getLoc(), yield->getOperands());
    FunctionType type = builder.getFunctionType(body.getArgumentTypes(),
                                                yield->getOperandTypes());
    yield->erase();

    SmallVector<func::FuncOp, 1> &candidates = kernels[hashBody(body)];
    auto *kernel = llvm::find_if(candidates, [&](func::FuncOp candidate) {
      return OperationEquivalence::isRegionEquivalentTo(
          &candidate.getBody(), &command.getBody(),
          OperationEquivalence::IgnoreLocations);
    });
    if (kernel == candidates.end()) {
      kernel = &candidates.emplace_back(
          func::FuncOp::create(command.getLoc(), "kernel", type));
      kernel->setPrivate();
      kernel->getBody().takeBody(command.getBody());
      kernel->setName("kernel_" + std::to_string(kernels.size() - 1));
      symbols.insert(*kernel);
    }
    command.getBody().dropAllReferences();
    command.getBody().getBlocks().clear();
    command.setKernelAttr(FlatSymbolRefAttr::get(kernel->getNameAttr()));
  }
}

namespace {
struct OutlineKernels : npu::impl::OutlineKernelsPassBase<OutlineKernels> {
  void runOnOperation() override { outlineKernels(getOperation()); }
};
} // namespace
