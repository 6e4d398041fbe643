//===- Tflite.cpp - Keeps the meaning of TFLite's ops ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Normalize.h"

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
