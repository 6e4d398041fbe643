//===- TypeNamesTest.cpp - Tests of the respelling of type names ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OpDefinition.h"

#include <gtest/gtest.h>

#include <complex>

using namespace mlir;

namespace {

struct Registry : detail::FallbackTypeIDResolver {
  using FallbackTypeIDResolver::registerImplicitTypeID;
};

/// Returns the ID that MLIR's own code has for a type that Clang calls `name`.
TypeID named(StringRef name) { return Registry::registerImplicitTypeID(name); }

TEST(TypeNames, Traits) {
  EXPECT_EQ(TypeID::get<OpTrait::IsTerminator>(),
            named("mlir::OpTrait::IsTerminator<Empty>"));
  EXPECT_EQ(TypeID::get<OpTrait::NOperands<2>::Impl>(),
            named("mlir::OpTrait::NOperands<2>::Impl<Empty>"));
  EXPECT_EQ(TypeID::get<OpTrait::HasParent<ModuleOp>::Impl>(),
            named("mlir::OpTrait::HasParent<mlir::ModuleOp>::Impl<Empty>"));
  EXPECT_NE(TypeID::get<OpTrait::NOperands<2>::Impl>(),
            TypeID::get<OpTrait::NOperands<3>::Impl>());
}

TEST(TypeNames, Elements) {
  EXPECT_EQ(TypeID::get<long>(), named("long"));
  EXPECT_EQ(TypeID::get<unsigned short>(), named("unsigned short"));
  EXPECT_EQ(TypeID::get<unsigned long long>(), named("unsigned long long"));
  EXPECT_EQ(TypeID::get<StringRef>(), named("llvm::StringRef"));
  EXPECT_EQ(TypeID::get<std::complex<APFloat>>(),
            named("std::complex<llvm::APFloat>"));
  EXPECT_NE(TypeID::get<long>(), TypeID::get<long long>());
}

TEST(TypeNames, Punctuation) {
  EXPECT_EQ((TypeID::get<std::pair<Operation *, std::complex<short>>>()),
            named("std::pair<mlir::Operation *, std::complex<short>>"));
  EXPECT_EQ(TypeID::get<DenseI64ArrayAttr>(),
            named("mlir::detail::DenseArrayAttrImpl<int64_t>"));
}

TEST(TypeNames, OnlyWholeWordsAreRespelled) {
  EXPECT_NE(named("mine::APInt"), named("mine::llvm::APInt"));
  EXPECT_NE(named("APIntList"), named("llvm::APIntList"));
}

} // namespace
