//===- AssertionSet.cpp - The assertions of a program, as data ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "AssertionSet.h"
#include "../Freeze.h"
#include "HostState.h"

#include "npu/Dialect/Location.h"

#include "llvm/Support/Path.h"

using namespace mlir;
using namespace npu;

/// The folder is left out, so that an object does not depend on where it is
/// built.
static std::string getPlace(Location loc) {
  std::string place = llvm::sys::path::filename(formatLocation(loc)).str();
  auto named = loc->findInstanceOf<NameLoc>();
  return place.empty() && named ? named.getName().str() : place;
}

static LLVM::GlobalOp createText(ImplicitLocOpBuilder &b, StringRef name,
                                 StringRef text) {
  return LLVM::GlobalOp::create(
      b, LLVM::LLVMArrayType::get(b.getI8Type(), text.size() + 1),
      /*isConstant=*/true, LLVM::Linkage::Internal, name,
      b.getStringAttr(text.str() + '\0'));
}

LLVM::GlobalOp AssertionSet::createConstant(cf::AssertOp op) {
  ImplicitLocOpBuilder b(op.getLoc(), program);
  std::string name =
      (program.getName() + ".assertion" + Twine(constants.size())).str();
  LLVM::GlobalOp message = createText(b, name + ".message", op.getMsg()),
                 place = createText(b, name + ".place", getPlace(op.getLoc()));

  Type pointer = LLVM::LLVMPointerType::get(b.getContext());
  auto type = LLVM::LLVMStructType::getLiteral(
      b.getContext(), {pointer, pointer, b.getI32Type()});
  auto global = LLVM::GlobalOp::create(b, type, /*isConstant=*/true,
                                       LLVM::Linkage::Internal, name,
                                       /*value=*/Attribute());
  b.createBlock(&global.getInitializerRegion());
  Value fields[] = {
      LLVM::AddressOfOp::create(b, message),
      LLVM::AddressOfOp::create(b, place),
      LLVM::ConstantOp::create(b, b.getI32IntegerAttr(sources.size()))};
  sources.push_back(op.getLoc());
  Value value = LLVM::PoisonOp::create(b, type);
  for (auto [index, field] : llvm::enumerate(fields))
    value = LLVM::InsertValueOp::create(b, value, field, int64_t(index));
  LLVM::ReturnOp::create(b, value);
  return global;
}

void AssertionSet::createCheck(ImplicitLocOpBuilder &b, cf::AssertOp op,
                               Value holds, Value slot) {
  LLVM::GlobalOp &constant = constants[{op.getLoc(), op.getMsgAttr()}];
  if (!constant)
    constant = createConstant(op);
  Value earlier =
      LLVM::LoadOp::create(b, slot.getType(), slot, kFieldAlignBytes);
  Value keeps = arith::OrIOp::create(
      b, freeze(b, holds),
      LLVM::ICmpOp::create(b, LLVM::ICmpPredicate::ne, earlier,
                           LLVM::ZeroOp::create(b, slot.getType())));
  Value first = LLVM::SelectOp::create(b, keeps, earlier,
                                       LLVM::AddressOfOp::create(b, constant));
  LLVM::StoreOp::create(b, first, slot, kFieldAlignBytes);
}
