//===- main.c - Calling a compiled program from C -------------------------===//

#include "model.h"

#include <stdio.h>

int main(void) {
  float logits[2][4] = {{0, 0, 0, 0}, {1, 2, 3, 4}};
  int64_t shape[] = {2, 4};
  DLTensor input = {.data = logits,
                    .device = {kDLCPU, 0},
                    .ndim = 2,
                    .dtype = {kDLFloat, 32, 1},
                    .shape = shape};

  DLManagedTensor *results[2];
  TkError error;
  if (model_main(&input, results, NULL, &error) != TK_OK) {
    fprintf(stderr, "error: %s\n", error.message);
    return 1;
  }

  for (int i = 0; i < 2; ++i) {
    const float *values = results[i]->dl_tensor.data;
    for (int j = 0; j < 8; ++j)
      printf("%.3f%c", values[j], j < 7 ? ' ' : '\n');
    results[i]->deleter(results[i]);
  }
  return 0;
}
