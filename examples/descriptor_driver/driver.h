//===- driver.h - A driver that writes out descriptors --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef DESCRIPTOR_DRIVER_H
#define DESCRIPTOR_DRIVER_H

#include <npu/Runtime/Driver.h>

#include <stdio.h>

/// Writes each descriptor to `file` as a row of CSV, and leaves the work to
/// `next`.
typedef struct Recorder {
  FILE *file;
  const npu_driver *next;
  int numChains;
} Recorder;

npu_driver getRecordingDriver(Recorder *recorder);

#endif // DESCRIPTOR_DRIVER_H
