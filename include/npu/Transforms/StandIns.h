//===- StandIns.h - Constants that have no values -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_TRANSFORMS_STANDINS_H
#define NPU_TRANSFORMS_STANDINS_H

// A stand-in takes the place of weights in a program that is only timed. It is
// a constant that has a type but holds no bytes, and that equals no other
// constant. A pass that would rearrange or scale its elements makes another
// stand-in instead, so its size costs neither time nor memory. No code can be
// generated for a program that has one.

#include "mlir/IR/BuiltinAttributes.h"

#include <memory>

namespace mlir {
class Pass;
} // namespace mlir

namespace npu {

mlir::DenseResourceElementsAttr createStandIn(mlir::ShapedType type);
bool isStandIn(mlir::Attribute value);

/// Fills `bytes` with elements of `elementType` that compile as trained ones
/// do. They vary, and floats are from 0.5 to 1, since they may be variances or
/// scales.
void inventElements(mlir::Type elementType, uint64_t seed,
                    llvm::MutableArrayRef<char> bytes);

/// Returns a pass that makes each `npu.constant` of a function a stand-in. No
/// value decides a cycle once the program is unrolled.
std::unique_ptr<mlir::Pass> createDropWeightsPass();

} // namespace npu

#endif // NPU_TRANSFORMS_STANDINS_H
