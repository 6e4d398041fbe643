//===- Routines.cpp - The functions that generated code calls -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Routines.h"

#include "npu/Runtime/Runtime.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MemAlloc.h"

#include <cmath>
#include <cstdlib>
#include <cstring>

// What LLVM calls where the processor has no instruction. In these names, hf is
// f16, sf is f32, df is f64 and ti is i128. A module that rounds to bf16 has
// its own routines for that.
// clang-format off
#define NPU_COMMON_BUILTINS(X)                                                 \
  X(powisf2) X(powidf2)                                                        \
  X(multi3) X(divti3) X(udivti3) X(modti3) X(umodti3)                          \
  X(ashlti3) X(ashrti3) X(lshrti3)                                             \
  X(fixsfti) X(fixdfti) X(fixunssfti) X(fixunsdfti)                            \
  X(floattisf) X(floattidf) X(floatuntisf) X(floatuntidf)
#if defined(__x86_64__) && defined(__linux__)
#define NPU_BUILTINS(X)                                                        \
  NPU_COMMON_BUILTINS(X)                                                       \
  X(extendhfsf2) X(extendhfdf2) X(truncsfhf2) X(truncdfhf2)                    \
  X(fixhfti) X(fixunshfti) X(floattihf) X(floatuntihf)
#elif defined(__SIZEOF_INT128__)
#define NPU_BUILTINS NPU_COMMON_BUILTINS
#else
#define NPU_BUILTINS(X) X(powisf2) X(powidf2)
#endif

// The functions of the C library that take one `double`, and two. Each has a
// twin for `float`.
#define NPU_UNARY_FUNCTIONS(X)                                                 \
  X(acos) X(acosh) X(asin) X(asinh) X(atan) X(atanh) X(cbrt) X(ceil) X(cos)    \
  X(cosh) X(erf) X(erfc) X(exp) X(exp2) X(expm1) X(fabs) X(floor) X(log)       \
  X(log10) X(log1p) X(log2) X(nearbyint) X(rint) X(round) X(sin) X(sinh)       \
  X(sqrt) X(tan) X(tanh) X(trunc)
#define NPU_BINARY_FUNCTIONS(X)                                                \
  X(atan2) X(copysign) X(fmax) X(fmin) X(fmod) X(pow) X(remainder)
// clang-format on

// No header declares these, and only their addresses are taken.
#define NPU_DECLARE(name) extern "C" void __##name();
NPU_BUILTINS(NPU_DECLARE)

namespace {
struct Routine {
  template <typename Function>
  Routine(llvm::StringRef name, Function *function)
      : name(name), address(reinterpret_cast<const void *>(function)) {}

  llvm::StringRef name;
  const void *address;
};
} // namespace

#define NPU_BUILTIN(name) {"__" #name, &__##name},
#define NPU_MATH(name, ...)                                                    \
  {#name, static_cast<double (*)(__VA_ARGS__)>(&::name)},                      \
      {#name "f", &::name##f},
#define NPU_UNARY(name) NPU_MATH(name, double)
#define NPU_BINARY(name) NPU_MATH(name, double, double)

const void *npu::findRoutine(llvm::StringRef name) {
  // clang-format off
  static const Routine routines[] = {
      {"npu_run", &npu_run},
      // Host ops do not check for null. LLVM makes a `calloc` of a `malloc`
      // whose bytes are then set to zero.
      {"malloc", &llvm::safe_malloc},
      {"calloc", &llvm::safe_calloc},
      {"free", &std::free},
      {"memcpy", &std::memcpy},
      {"memmove", &std::memmove},
      {"memset", &std::memset},
      NPU_BUILTINS(NPU_BUILTIN)
      NPU_UNARY_FUNCTIONS(NPU_UNARY)
      NPU_BINARY_FUNCTIONS(NPU_BINARY)
      NPU_MATH(fma, double, double, double)
      NPU_MATH(ldexp, double, int)
#ifdef __GLIBC__
      NPU_UNARY(exp10)
      NPU_UNARY(roundeven)
      {"sincos", &::sincos},
      {"sincosf", &::sincosf},
#endif
  };
  // clang-format on
  const Routine *found = llvm::find_if(
      routines, [&](const Routine &routine) { return routine.name == name; });
  return found == std::end(routines) ? nullptr : found->address;
}
