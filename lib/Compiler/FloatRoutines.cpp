//===- FloatRoutines.cpp - Float routines that small libraries lack -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "FloatRoutines.h"
#include "Processor.h"

#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

/// An f16 has a sign, 5 bits of exponent and 10 of fraction.
static constexpr unsigned kHalfBits = 16, kHalfFractionBits = 10,
                          kHalfBias = 15;
static constexpr uint64_t kHalfSign = 0x8000, kHalfInfinity = 0x7C00,
                          kHalfQuietNaN = 0x7E00;

namespace {
/// The layout of f32 or f64, in which an f16 is worked on.
struct WideFormat {
  explicit WideFormat(Type *type)
      : bits(IntegerType::get(type->getContext(), type->getScalarSizeInBits())),
        fractionBits(type->getFPMantissaWidth() - 1),
        bias(APFloat::semanticsMaxExponent(type->getFltSemantics())),
        addedBits(fractionBits - kHalfFractionBits) {}

  Constant *get(uint64_t value) const { return ConstantInt::get(bits, value); }
  /// Returns the bits of 2 to the power of `exponent`.
  Constant *getPower(int exponent) const {
    return get(uint64_t(bias + exponent) << fractionBits);
  }
  Constant *getInfinity() const { return getPower(bias + 1); }

  IntegerType *bits;
  unsigned fractionBits;
  int bias;
  /// How many more bits of fraction it has than an f16.
  unsigned addedBits;
};
} // namespace

/// Returns the float of `type` that equals the f16 with the bits `half`.
static Value *extendHalf(IRBuilder<> &b, Value *half, Type *type) {
  WideFormat wide(type);
  Value *bits = b.CreateZExt(half, wide.bits);
  Value *magnitude = b.CreateAnd(bits, kHalfSign - 1);
  Value *moved = b.CreateShl(magnitude, wide.addedBits);
  Value *normal = b.CreateAdd(moved, wide.getPower(-int(kHalfBias)));
  // A denormal is its fraction times 2^-24.
  Value *denormal = b.CreateFMul(
      b.CreateUIToFP(b.CreateZExtOrTrunc(magnitude, b.getInt32Ty()), type),
      ConstantFP::get(type, 0x1p-24));
  Value *result = b.CreateSelect(
      b.CreateICmpULT(magnitude, wide.get(1 << kHalfFractionBits)),
      b.CreateBitCast(denormal, wide.bits), normal);
  result = b.CreateSelect(b.CreateICmpUGE(magnitude, wide.get(kHalfInfinity)),
                          b.CreateOr(moved, wide.getInfinity()), result);
  Value *sign = b.CreateShl(b.CreateAnd(bits, kHalfSign),
                            wide.bits->getBitWidth() - kHalfBits);
  return b.CreateBitCast(b.CreateOr(result, sign), type);
}

/// Returns the bits of the f16 nearest to `value`, or the even one of two.
static Value *roundToHalf(IRBuilder<> &b, Value *value) {
  Type *type = value->getType();
  WideFormat wide(type);
  unsigned width = wide.bits->getBitWidth();
  Value *bits = b.CreateBitCast(value, wide.bits);
  Value *magnitude = b.CreateAnd(bits, APInt::getSignedMaxValue(width));

  // Just under half of the last place is added, or half if that place is odd.
  // A carry goes into the exponent, and from the largest f16 to infinity.
  Value *isOdd = b.CreateAnd(b.CreateLShr(magnitude, wide.addedBits), 1);
  Value *increment =
      b.CreateAdd(isOdd, wide.get((uint64_t{1} << (wide.addedBits - 1)) - 1));
  Value *rebiased = b.CreateSub(magnitude, wide.getPower(-int(kHalfBias)));
  Value *normal =
      b.CreateLShr(b.CreateAdd(rebiased, increment), wide.addedBits);
  // A sum with a number whose last place is 2^-24 rounds to a denormal's bits.
  Value *anchor = wide.getPower(int(wide.fractionBits) - 24);
  Value *sum = b.CreateFAdd(b.CreateBitCast(magnitude, type),
                            b.CreateBitCast(anchor, type));
  Value *denormal = b.CreateSub(b.CreateBitCast(sum, wide.bits), anchor);

  Value *result = b.CreateSelect(b.CreateICmpULT(magnitude, wide.getPower(-14)),
                                 denormal, normal);
  result = b.CreateSelect(b.CreateICmpUGE(magnitude, wide.getPower(16)),
                          wide.get(kHalfInfinity), result);
  result = b.CreateSelect(b.CreateICmpUGT(magnitude, wide.getInfinity()),
                          wide.get(kHalfQuietNaN), result);
  Value *sign = b.CreateAnd(b.CreateLShr(bits, width - kHalfBits), kHalfSign);
  return b.CreateTrunc(b.CreateOr(result, sign), b.getInt16Ty());
}

/// Returns x * y + z, for three f32s, rounded once. The product is exact in
/// f64. An inexact sum is moved to its neighbour with an odd last bit, so that
/// it cannot look like a tie when it is rounded to f32.
static Value *multiplyAndAdd(IRBuilder<> &b, Value *x, Value *y, Value *z) {
  Type *wide = b.getDoubleTy();
  Value *left = b.CreateFPExt(x, wide), *right = b.CreateFPExt(y, wide),
        *addend = b.CreateFPExt(z, wide);
  Value *product = b.CreateFMul(left, right);
  Value *sum = b.CreateFAdd(product, addend);
  // Knuth's two-sum gives the exact error, or a NaN if the sum is not finite.
  Value *addendPart = b.CreateFSub(sum, product);
  Value *productError = b.CreateFSub(product, b.CreateFSub(sum, addendPart));
  Value *error = b.CreateFAdd(productError, b.CreateFSub(addend, addendPart));

  Value *bits = b.CreateBitCast(sum, b.getInt64Ty());
  Value *isTooLarge = b.CreateLShr(
      b.CreateXor(bits, b.CreateBitCast(error, b.getInt64Ty())), 63);
  Value *odd = b.CreateOr(b.CreateSub(bits, isTooLarge), 1);
  bits = b.CreateSelect(b.CreateFCmpONE(error, ConstantFP::getZero(wide)), odd,
                        bits);
  return b.CreateFPTrunc(b.CreateBitCast(bits, wide), b.getFloatTy());
}

namespace {
class Definer {
public:
  Definer(Module &module, const TargetLowering &lowering)
      : module(module), lowering(lowering), b(module.getContext()) {}

  void defineFma();
  void defineConversions(Type *wide);

private:
  /// Adds the function that LLVM calls for `routine`, and moves the builder in.
  Function *define(RTLIB::Libcall routine, Type *result,
                   ArrayRef<Type *> parameters);

  Module &module;
  const TargetLowering &lowering;
  IRBuilder<> b;
};
} // namespace

Function *Definer::define(RTLIB::Libcall routine, Type *result,
                          ArrayRef<Type *> parameters) {
  const char *name = lowering.getLibcallName(routine);
  if (!name || module.getNamedValue(name))
    return nullptr;
  Function *function = Function::Create(
      FunctionType::get(result, parameters, /*isVarArg=*/false),
      GlobalValue::InternalLinkage, name, module);
  function->setCallingConv(lowering.getLibcallCallingConv(routine));
  appendToCompilerUsed(module, function);
  b.SetInsertPoint(BasicBlock::Create(module.getContext(), "", function));
  return function;
}

void Definer::defineFma() {
  Type *real = b.getFloatTy();
  if (Function *fma = define(RTLIB::FMA_F32, real, {real, real, real}))
    b.CreateRet(
        multiplyAndAdd(b, fma->getArg(0), fma->getArg(1), fma->getArg(2)));
}

void Definer::defineConversions(Type *wide) {
  // Arm's routines take an f16 as an integer, and RISC-V's as a float.
  Type *half =
      module.getTargetTriple().isRISCV() ? b.getHalfTy() : b.getInt16Ty();
  MVT type = MVT::getVT(wide);
  if (Function *extend = define(RTLIB::getFPEXT(MVT::f16, type), wide, half))
    b.CreateRet(extendHalf(
        b, b.CreateBitCast(extend->getArg(0), b.getInt16Ty()), wide));
  if (Function *round = define(RTLIB::getFPROUND(type, MVT::f16), half, wide))
    b.CreateRet(b.CreateBitCast(roundToHalf(b, round->getArg(0)), half));
}

Error npu::defineFloatRoutines(Module &module, const TargetMachine &machine) {
  const Triple &triple = machine.getTargetTriple();
  if (!isArm32(triple) && !triple.isRISCV())
    return Error::success();

  SmallPtrSet<Type *, 8> types, fusedTypes;
  for (Function &function : module) {
    for (Instruction &instruction : instructions(function)) {
      types.insert(instruction.getType()->getScalarType());
      auto *call = dyn_cast<IntrinsicInst>(&instruction);
      if (call && call->getIntrinsicID() == Intrinsic::fma)
        fusedTypes.insert(call->getType()->getScalarType());
    }
  }
  // Few C libraries have `roundeven`. In the default mode, `rint` is the same.
  for (Function &function : make_early_inc_range(module))
    if (function.getIntrinsicID() == Intrinsic::roundeven)
      function.replaceAllUsesWith(Intrinsic::getOrInsertDeclaration(
          &module, Intrinsic::rint, function.getReturnType()));

  const TargetLowering &lowering =
      *machine.getSubtargetImpl(module.getFunctionList().front())
           ->getTargetLowering();
  auto lacksFma = [&](MVT type) {
    return !lowering.isOperationLegal(ISD::FMA, type);
  };
  Type *half = Type::getHalfTy(module.getContext()),
       *single = Type::getFloatTy(module.getContext()),
       *wide = Type::getDoubleTy(module.getContext());
  if (fusedTypes.contains(wide) && lacksFma(MVT::f64) && triple.isOSUnknown())
    return createStringError(
        "the processor has no fused multiply-add for f64, and the one in "
        "firmware's C libraries rounds twice; compute in f32, or write "
        "'math.fma' as a product and a sum");

  Definer definer(module, lowering);
  if (fusedTypes.contains(single) && lacksFma(MVT::f32))
    definer.defineFma();
  if (types.contains(half)) {
    definer.defineConversions(single);
    if (types.contains(wide) || fusedTypes.contains(half))
      definer.defineConversions(wide);
  }
  return Error::success();
}
