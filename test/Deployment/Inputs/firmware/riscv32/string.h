//===- string.h - What the runtime needs of this header -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include <stddef.h>

void *memcpy(void *to, const void *from, size_t size);
