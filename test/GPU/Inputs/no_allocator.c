// Presents calls.so as a library whose runtime knows only the context of the
// first release, and so allocates its own results.

#include "calls.h"

static TkLibrary library;
static TkApi api;
static TkFunction functions[16];

static TkStatus call(const TkFunction *function,
                     const DLTensor *const *arguments,
                     const DLTensor *const *outputs, DLManagedTensor **results,
                     const TkContext *context, TkError *error) {
  TkContext shorter = *context;
  shorter.size = offsetof(TkContext, device_pools);
  return calls_library()->api->call(function, arguments, outputs, results,
                                    &shorter, error);
}

const TkLibrary *tk_library(void) {
  library = *calls_library();
  api = *library.api;
  api.call = call;
  for (uint32_t i = 0; i < library.num_functions; ++i) {
    functions[i] = library.functions[i];
    functions[i].library = &library;
  }
  library.api = &api;
  library.functions = functions;
  return &library;
}
