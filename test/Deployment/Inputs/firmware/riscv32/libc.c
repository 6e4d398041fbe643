//===- libc.c - The little of a C library that a test needs ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// Debian has no C library for 32-bit RISC-V on Linux, whose system calls QEMU
// serves. A model that needs more than this does not link.

#include <stddef.h>
#include <stdint.h>

enum { kRead = 63, kWrite = 64, kExit = 93 };

static long callSystem(long number, long first, const void *second,
                       long third) {
  register long a7 __asm__("a7") = number;
  register long a0 __asm__("a0") = first;
  register const void *a1 __asm__("a1") = second;
  register long a2 __asm__("a2") = third;
  __asm__ volatile("ecall" : "+r"(a0) : "r"(a7), "r"(a1), "r"(a2) : "memory");
  return a0;
}

long read(int file, void *data, size_t size) {
  return callSystem(kRead, file, data, size);
}
long write(int file, const void *data, size_t size) {
  return callSystem(kWrite, file, data, size);
}

int main(void);
void _start(void) { callSystem(kExit, main(), NULL, 0); }

void *memcpy(void *to, const void *from, size_t size) {
  for (size_t i = 0; i < size; ++i)
    ((char *)to)[i] = ((const char *)from)[i];
  return to;
}

void *memset(void *to, int value, size_t size) {
  for (size_t i = 0; i < size; ++i)
    ((char *)to)[i] = value;
  return to;
}

void *malloc(size_t size) {
  static int64_t heap[1 << 12];
  static size_t used;
  void *start = heap + used;
  used += (size + 7) / 8;
  return used <= sizeof(heap) / 8 ? start : NULL;
}

void free(void *data) {}
