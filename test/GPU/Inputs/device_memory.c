// A host of calls.mlir, on the stand-in driver. It runs the scene that its
// argument names, and prints the driver's calls after each step.

#include "calls.h"
#include "libcuda.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

enum { kStream = 0xA, kOtherStream = 0xB };

static float elements[4], factor;
static DLTensor x = {elements, {kDLCUDA}, 1, {kDLFloat, 32, 1}, (int64_t[]){4}};
static TkContext context = {sizeof context, .stream = (void *)kStream};
static TkError error;

/// Leaves out what every visit to a device takes.
static void show(const char *step) {
  printf("%s:", step);
  for (char *call = strtok(standIn.calls, " "); call; call = strtok(NULL, " "))
    if (!strstr(call, "cuInit") && !strstr(call, "cuCtx") &&
        !strstr(call, "cuDevice") && !strstr(call, "cuModule") &&
        !strstr(call, "Captur"))
      printf(" %s", call);
  printf("%s%s\n", error.message[0] ? " error: " : "", error.message);
  standIn.calls[0] = error.message[0] = '\0';
}

static DLManagedTensor *scale(const char *step) {
  DLTensor scalar = {&factor, {kDLCPU}, 0, {kDLFloat, 32, 1}};
  DLManagedTensor *result;
  calls_scale(&x, &scalar, &result, &context, &error);
  show(step);
  return result;
}

static void drop(const char *step, DLManagedTensor *result) {
  result->deleter(result);
  show(step);
}

static void pools(void) {
  drop("drop", scale("first"));
  drop("drop", scale("second"));
  x.device.device_id = 1;
  drop("drop", scale("other device"));
  assert(standIn.lastDevice == 1);

  void *lent[TK_MAX_DEVICE_POOLS];
  memcpy(lent, calls_library()->api->default_context->device_pools,
         sizeof lent);
  assert(lent[0] && lent[1] && !lent[2]);
  lent[2] = (void *)3;
  context.device_pools = lent;
  x.device.device_id = 2;
  drop("drop", scale("lent"));
}

static void noPools(void) {
  standIn.hasPools = 0;
  drop("drop", scale("call"));
  DLManagedTensor *earlier = scale("call");
  standIn.captured = kStream;
  assert(!scale("captured"));
  drop("drop in capture", earlier);
  standIn.captured = 0;
  drop("drop", scale("after"));
}

static void capture(void) {
  standIn.captured = kStream;
  assert(!scale("unloaded"));
  standIn.captured = 0;
  DLManagedTensor *first = scale("before"), *second = scale("before");
  context.stream = NULL;
  DLManagedTensor *third = scale("before");

  standIn.captured = kOtherStream;
  drop("beside a capture", first);
  standIn.captured = kStream;
  standIn.isCaptureBlocking = 1;
  drop("in a capture", second);
  drop("default stream", third);
  assert(!scale("default stream"));
  context.stream = (void *)kStream;
  drop("drop", scale("captured"));

  standIn.captured = 0;
  drop("drop", scale("after"));
  context.stream = NULL;
  drop("drop", scale("after"));
}

static void deferred(void) {
  const TkDeviceApi *api = calls_library()->device;
  standIn.captured = kStream;
  standIn.isCaptureBlocking = 1;
  for (int i = 0; i < 2; ++i) {
    TkDeferred *record;
    assert(!api->create_deferred(calls_library(), 0, &record, &error));
    show("create");
    assert(api->wait(record, context.stream, &error) == TK_INVALID_ARGUMENT);
    show("wait");
    assert(!api->destroy_deferred(record, &error));
    show("destroy");
  }
  // The record is kept for reuse.
  --standIn.allocations;
}

static int allocateResult(void *memory, uint32_t index, DLTensor *tensor) {
  assert(index == 0 && tensor->ndim == 1 && tensor->shape[0] == 4);
  assert(tensor->device.device_type == kDLCUDA && tensor->dtype.bits == 32);
  note("allocate_result", 0);
  tensor->data = memory;
  return !memory;
}

static void hostResults(void) {
  float memory[4];
  context.allocate_result = allocateResult;
  assert(!scale("refused"));
  context.result_allocator = memory;
  DLManagedTensor *result = scale("call");
  assert(result->dl_tensor.data == memory);
  standIn.destroyed = kStream;
  drop("drop", result);
}

static void managed(void) {
  x.device = (DLDevice){kDLCUDAManaged, 1};
  drop("drop", scale("alone"));
  assert(standIn.lastDevice == 1);

  float memory[4];
  DLTensor scalar = {&factor, {kDLCPU}, 0, {kDLFloat, 32, 1}}, output = x;
  output.data = memory;
  output.device = (DLDevice){kDLCUDA, 2};
  calls_scale_into(&x, &scalar, (const DLTensor *[]){&output}, &context,
                   &error);
  show("with another");
  assert(standIn.lastDevice == 2);
}

int main(int argc, char **argv) {
  const struct {
    const char *name;
    void (*run)(void);
  } scenes[] = {{"POOLS", pools},         {"NO-POOLS", noPools},
                {"CAPTURE", capture},     {"DEFERRED", deferred},
                {"RESULTS", hostResults}, {"MANAGED", managed}};
  for (size_t i = 0; i < sizeof scenes / sizeof *scenes; ++i)
    if (strcmp(scenes[i].name, argv[1]) == 0)
      scenes[i].run();
  assert(standIn.allocations == 0 && standIn.contexts == 0);
}
