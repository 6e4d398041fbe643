#include "model.h"

#include <npu/Simulator/CAPI.h>
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  npu_simulator *npu = npu_simulator_create(&npu_model_main_table.target);
  void *scratch = malloc(NPU_MODEL_MAIN_SCRATCH_BYTES);
  const int32_t inputs[][2] = {{0, 1}, {1, 2}, {1, 1}};
  for (int i = 0; i < 3; ++i) {
    int32_t result[2];
    npu_status status = npu_model_main(npu_simulator_get_driver(npu), scratch,
                                       inputs[i], result);
    puts(status == NPU_ERROR_ASSERTION ? npu_simulator_get_fault(npu)
                                       : npu_status_message(status));
  }
  free(scratch);
  npu_simulator_destroy(npu);
}
