//===- Targets.h - The instruction sets to compile for --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef NPU_LIB_SIMULATOR_KERNELS_TARGETS_H
#define NPU_LIB_SIMULATOR_KERNELS_TARGETS_H

// Include this before any header of Highway.

// AVX-512 with VNNI.
#define HWY_WANT_AVX3_DL

// SSE has no fused multiply-add, so it would gain little over the portable
// target. The kernels keep vectors in arrays, which scalable ones do not allow.
#define HWY_DISABLED_TARGETS                                                   \
  (HWY_SSSE3 | HWY_SSE4 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 |    \
   HWY_RVV)

#endif // NPU_LIB_SIMULATOR_KERNELS_TARGETS_H
