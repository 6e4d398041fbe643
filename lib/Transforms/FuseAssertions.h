//===- FuseAssertions.h - Fuses elementwise ops that assert ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_TRANSFORMS_FUSEASSERTIONS_H
#define NPU_LIB_TRANSFORMS_FUSEASSERTIONS_H

#include "mlir/Dialect/Linalg/Transforms/Transforms.h"

namespace npu {

/// Adds upstream's patterns of elementwise fusion, and one of our own for a
/// producer whose body asserts. Upstream leaves a fused producer to dead-code
/// removal, which must spare such an op, so it would run twice.
void populateFusionWithAssertions(
    mlir::RewritePatternSet &patterns,
    const mlir::linalg::ControlFusionFn &shouldFuse);

} // namespace npu

#endif // NPU_LIB_TRANSFORMS_FUSEASSERTIONS_H
