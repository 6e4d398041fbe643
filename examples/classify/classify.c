//===- classify.c - Classifies an image with a compiled model -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// usage: classify IMAGE.ppm

#include "model.h"

#include <npu/Simulator/CAPI.h>

#include <inttypes.h>
#include <stdio.h>

// All the memory of an inference.
static npu_model_main_arg0_t image[NPU_MODEL_MAIN_ARG0_ELEMENTS];
static npu_model_main_result0_t scores[NPU_MODEL_MAIN_RESULT0_ELEMENTS];
static int64_t scratch[NPU_MODEL_MAIN_SCRATCH_BYTES / sizeof(int64_t) + 1];

/// Returns false unless `file` is a binary PPM image of the model's size.
static bool readImage(FILE *file) {
  int width, height;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion)
  if (fscanf(file, "P6 %9d %9d 255%*c", &width, &height) != 2 ||
      height != NPU_MODEL_MAIN_ARG0_DIM1 || width != NPU_MODEL_MAIN_ARG0_DIM2)
    return false;
  int zeroPoint = (npu_model_main_arg0_t)-1 < 0 ? -128 : 0;
  for (int i = 0; i < NPU_MODEL_MAIN_ARG0_ELEMENTS; ++i)
    image[i] = (npu_model_main_arg0_t)(fgetc(file) + zeroPoint);
  return !feof(file);
}

int main(int argc, char **argv) {
  FILE *file = argc == 2 ? fopen(argv[1], "rb") : nullptr;
  if (!file || !readImage(file)) {
    fprintf(stderr, "error: give a binary PPM image of %d x %d pixels\n",
            NPU_MODEL_MAIN_ARG0_DIM2, NPU_MODEL_MAIN_ARG0_DIM1);
    return 1;
  }
  fclose(file);

  // On silicon, the board's own driver takes the simulator's place.
  npu_simulator *npu = npu_simulator_create(&npu_model_main_table.target);
  npu_status status =
      npu_model_main(npu_simulator_get_driver(npu), scratch, image, scores);
  npu_totals totals = npu_simulator_get_totals(npu);
  npu_simulator_destroy(npu);
  if (status != NPU_OK) {
    fprintf(stderr, "error: %s\n", npu_status_message(status));
    return 1;
  }

  int best = 0;
  printf("scores");
  for (int i = 0; i < NPU_MODEL_MAIN_RESULT0_ELEMENTS; ++i) {
    printf(" %.9g", (double)scores[i]);
    best = scores[i] > scores[best] ? i : best;
  }
  printf("\nclass %d\ncycles %" PRId64 "\n", best, totals.cycles);
  return 0;
}
