//===- NumbersTest.cpp - Tests of the reference's float formats -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Reference/Numbers.h"

#include "llvm/ADT/APFloat.h"

#include <gtest/gtest.h>

using namespace mlir;
using namespace npu::reference;

namespace {

double roundWithApFloat(double real, const llvm::fltSemantics &semantics) {
  APFloat value(real);
  bool losesInfo;
  value.convert(semantics, APFloat::rmNearestTiesToEven, &losesInfo);
  return value.convertToDouble();
}

class HalfTest : public testing::Test {
protected:
  MLIRContext context{MLIRContext::Threading::DISABLED};
  std::array<FloatType, 2> types{Float16Type::get(&context),
                                 BFloat16Type::get(&context)};
};

TEST_F(HalfTest, DecodesAndEncodesEveryValue) {
  for (FloatType type : types) {
    Format format(type);
    for (uint64_t bits = 0; bits < 1 << 16; ++bits) {
      APFloat expected(type.getFloatSemantics(), APInt(16, bits));
      Cell cell = format.decode(bits);
      ASSERT_EQ(format.encode(cell), bits);
      ASSERT_TRUE(expected.isNaN() ? std::isnan(toReal(cell))
                                   : cell == toCell(expected.convertToDouble()))
          << bits;
    }
  }
}

TEST_F(HalfTest, RoundsAroundEveryTie) {
  for (FloatType type : types) {
    Format format(type);
    for (uint64_t bits = 1; std::isfinite(toReal(format.decode(bits)));
         ++bits) {
      double value = toReal(format.decode(bits)),
             halfStep = (value - toReal(format.decode(bits - 1))) / 2;
      for (double tie : {value - halfStep, -value - halfStep})
        for (double real : {std::nextafter(tie, 0), tie,
                            std::nextafter(tie, 2 * tie), tie * 1e250})
          ASSERT_EQ(format.fit(toCell(real)),
                    toCell(roundWithApFloat(real, type.getFloatSemantics())))
              << real;
    }
  }
}

} // namespace
