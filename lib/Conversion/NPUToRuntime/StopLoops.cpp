//===- StopLoops.cpp - Lets the loops of a host op end early --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// A host function does not jump to its end when an assertion fails or a stop is
// requested. Each of its long loops ends instead, and the code between them
// still runs. That code frees the temporaries, and wrong values cannot harm it,
// since its indices are clamped and its divisions are guarded.

#include "HostState.h"

#include "npu/Conversion/HostCode.h"
#include "npu/Dialect/Work.h"

#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace mlir;
using namespace npu;

/// Returns true for a loop that ends within milliseconds anyway. Without a
/// second exit, LLVM can vectorise it.
static bool isShort(Operation *loop) {
  constexpr uint64_t kMaxShortOps = 1 << 20;
  HostWork work =
      getHostWork({loop->getIterator(), std::next(loop->getIterator())});
  return work.metered.empty() &&
         llvm::SaturatingMultiply(work.points, work.ops) <= kMaxShortOps;
}

static LogicalResult serializeParallelLoops(func::FuncOp function) {
  RewritePatternSet patterns(function.getContext());
  populateSCFToControlFlowConversionPatterns(patterns);
  ConversionTarget target(*function.getContext());
  target.addIllegalOp<scf::ForallOp, scf::ParallelOp>();
  target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
  return applyPartialConversion(function, target, std::move(patterns));
}

static void addExit(scf::WhileOp loop, Value state) {
  scf::ConditionOp exit = loop.getConditionOp();
  ImplicitLocOpBuilder b(loop.getLoc(), exit);
  exit.getConditionMutable().assign(
      arith::AndIOp::create(b, exit.getCondition(), createIsRunning(b, state)));
}

/// Replaces `loop` by an `scf.while`. That always makes its first trip, which
/// earlier passes may have relied on to decide who frees a buffer.
static void addExit(scf::ForOp loop, Value state) {
  using arith::CmpIPredicate;
  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  SmallVector<Value> starts = {loop.getLowerBound()};
  llvm::append_range(starts, loop.getInitArgs());
  auto buildCondition = [&](OpBuilder &builder, Location loc,
                            ValueRange values) {
    ImplicitLocOpBuilder inside(loc, builder);
    Value isInRange = arith::CmpIOp::create(
        inside, loop.getUnsignedCmp() ? CmpIPredicate::ult : CmpIPredicate::slt,
        values.front(), loop.getUpperBound());
    Value isFirst = arith::CmpIOp::create(inside, CmpIPredicate::eq,
                                          values.front(), loop.getLowerBound());
    Value goesOn =
        arith::OrIOp::create(inside, isFirst, createIsRunning(inside, state));
    scf::ConditionOp::create(
        inside, arith::AndIOp::create(inside, isInRange, goesOn), values);
  };
  auto replacement = scf::WhileOp::create(b, ValueRange(starts).getTypes(),
                                          starts, buildCondition, nullptr);

  Operation *yield = loop.getBody()->getTerminator();
  b.setInsertionPoint(yield);
  Value next = arith::AddIOp::create(b, loop.getInductionVar(), loop.getStep());
  yield->insertOperands(0, next);
  replacement.getAfter().takeBody(loop.getRegion());
  loop->replaceAllUsesWith(replacement.getResults().drop_front());
  loop.erase();
}

static LogicalResult stopLoops(func::FuncOp function, Value state) {
  if (failed(serializeParallelLoops(function)))
    return failure();
  SmallVector<Operation *> loops;
  function.walk<WalkOrder::PreOrder>([&](LoopLikeOpInterface loop) {
    if (isShort(loop))
      return WalkResult::skip();
    loops.push_back(loop);
    return WalkResult::advance();
  });
  for (Operation *loop : loops) {
    if (auto forOp = dyn_cast<scf::ForOp>(loop))
      addExit(forOp, state);
    else if (auto whileOp = dyn_cast<scf::WhileOp>(loop))
      addExit(whileOp, state);
  }
  return success();
}

namespace {
struct StopLoops : PassWrapper<StopLoops, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(StopLoops)

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<arith::ArithDialect, LLVM::LLVMDialect, scf::SCFDialect>();
  }

  void runOnOperation() override {
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (Value state = takeHostState(function);
          state && failed(stopLoops(function, state)))
        return signalPassFailure();
  }
};
} // namespace

std::unique_ptr<Pass> npu::createStopLoopsPass() {
  return std::make_unique<StopLoops>();
}
