//===- Tflite.cpp - Keeps the meaning of TFLite's ops ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// On its way from TFLite to linalg, an op can lose its meaning in two places.
// TOSA from any other source keeps the meaning that upstream's lowering has.

#include "Normalize.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

bool npu::isFromTflite(ModuleOp module) {
  return module->hasAttr("tfl.schema_version");
}

void npu::saturateQuantizations(func::FuncOp function) {
  function.walk([](tosa::CastOp narrow) {
    Value integers = narrow.getInput();
    APInt zeroPoint(32, 0);
    if (auto shift = integers.getDefiningOp<tosa::AddOp>();
        shift && matchPattern(shift.getInput2(), m_ConstantInt(&zeroPoint)))
      integers = shift.getInput1();
    auto round = integers.getDefiningOp<tosa::CastOp>();
    Type type = getElementTypeOrSelf(narrow.getType());
    if (!round || !round->hasOneUse() || !narrow.getInput().hasOneUse() ||
        !getElementTypeOrSelf(round.getInput()).isF32() ||
        !getElementTypeOrSelf(integers).isInteger(32) ||
        !(type.isSignlessInteger(8) || type.isSignlessInteger(16)))
      return;
    OpBuilder builder(round);
    auto getBound = [&](int64_t integer) {
      return builder.getF32FloatAttr(float(integer - zeroPoint.getSExtValue()));
    };
    unsigned bits = type.getIntOrFloatBitWidth();
    round.getInputMutable().assign(tosa::ClampOp::create(
        builder, round.getLoc(), round.getInput().getType(), round.getInput(),
        getBound(llvm::minIntN(bits)), getBound(llvm::maxIntN(bits))));
  });
}

void npu::floorResizePositions(func::FuncOp function) {
  IRRewriter rewriter(function.getContext());
  function.walk([&](arith::DivSIOp division) {
    // No other TOSA op divides without an input.
    auto op = dyn_cast<linalg::GenericOp>(division->getParentOp());
    if (!op || !op.getInputs().empty())
      return;
    rewriter.setInsertionPoint(division);
    rewriter.replaceOpWithNewOp<arith::FloorDivSIOp>(
        division, division.getLhs(), division.getRhs());
  });
}
