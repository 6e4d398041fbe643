//===- Copy.h - Copies between views --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_SIMULATOR_KERNELS_COPY_H
#define NPU_LIB_SIMULATOR_KERNELS_COPY_H

#include "View.h"

namespace npu::kernels {

/// Returns whether converting elements leaves their bits as they are.
bool isVerbatim(npu_type to, npu_type from, int64_t zeroPoint);

/// Copies between views of any layouts that do not overlap. Integers are
/// extended, less `zeroPoint`, and truncated. Floats convert to or from f32.
void copy(const View &to, const View &from, const PerLoop &extents,
          int64_t zeroPoint, Buffer &scratch);

} // namespace npu::kernels

#endif // NPU_LIB_SIMULATOR_KERNELS_COPY_H
