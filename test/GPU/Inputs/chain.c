#include "launch.h"

#include <stdio.h>
#include <string.h>

int main(void) {
  const TkLibrary *library = launch_library();
  const TkFunction *chain = library->functions;
  while (strcmp(chain->name, "chain") != 0)
    ++chain;
  DLManagedTensor *result;
  TkError error;
  if (library->api->call(chain, NULL, NULL, &result, NULL, &error))
    return puts(error.message);
  const int32_t *counts = result->dl_tensor.data;
  printf("%d %d\n", counts[0], counts[1]);
}
