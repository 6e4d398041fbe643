//===- main.c - Tests a driver, and runs a model on it --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "driver.h"
#include "stripes.h"

#include <npu/Conformance/Conformance.h>
#include <npu/Simulator/CAPI.h>

static void report(void *file, const char *test, const char *problem) {
  fprintf(file, "%s: %s\n", test, problem ? problem : "passed");
}

int main() {
  const npu_target *target = &npu_stripes_main_table.target;
  npu_simulator *simulator = npu_simulator_create(target);
  Recorder recorder = {.file = tmpfile(),
                       .next = npu_simulator_get_driver(simulator)};
  npu_driver driver = getRecordingDriver(&recorder);
  if (!recorder.file || npu_test_driver(&driver, target, report, stderr))
    return 1;
  fclose(recorder.file);

  static int8_t image[NPU_STRIPES_MAIN_ARG0_ELEMENTS];
  static int32_t scores[NPU_STRIPES_MAIN_RESULT0_ELEMENTS];
  static int64_t scratch[NPU_STRIPES_MAIN_SCRATCH_BYTES / sizeof(int64_t) + 1];
  recorder.file = stdout;
  npu_status status = npu_stripes_main(&driver, scratch, image, scores);
  npu_simulator_destroy(simulator);
  if (status != NPU_OK)
    fprintf(stderr, "error: %s\n", npu_status_message(status));
  return status != NPU_OK;
}
