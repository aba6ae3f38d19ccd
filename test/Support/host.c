//===- host.c - Calls compiled functions, and watches their memory --------===//
//
// Serves the requests of host.py on its standard streams. It aborts if a call
// strays from its buffers, changes an argument, leaks, or ignores a failed
// allocation. It needs only libc, so it also runs under qemu and sanitizers.
//
//===----------------------------------------------------------------------===//

#define _GNU_SOURCE
#include "tk/CInterface.h"

#include <dlfcn.h>
#include <sanitizer/asan_interface.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/// How a call gets its memory; host.py describes each.
typedef enum Trial { kPlain, kGuardAfter, kGuardBefore, kStarved } Trial;
static Trial trial;

static void require(bool condition, const char *fault) {
  if (condition)
    return;
  fprintf(stderr, "%s\n", fault);
  abort();
}

//===----------------------------------------------------------------------===//
// Memory between guard pages
//===----------------------------------------------------------------------===//

/// Tiny floats and wild indices in one trial, and NaN and -1 in another.
static char junk(void) { return trial == kGuardAfter ? 0xa5 : 0xff; }

static size_t roundToPages(size_t bytes) {
  return (bytes + getpagesize() - 1) & -(size_t)getpagesize();
}

static char *firstPageOf(char *data) {
  return data - (uintptr_t)data % getpagesize();
}

/// No test needs this much, so a request for it fails on every machine.
static const size_t kTooManyBytes = (size_t)1 << 31;

static char *fence(size_t bytes, size_t alignment) {
  if (bytes >= kTooManyBytes)
    return NULL;
  size_t page = getpagesize(), span = roundToPages(bytes);
  char *pages = mmap(NULL, span + 2 * page, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(pages != MAP_FAILED, "the host is out of memory");
  pages += page;
  mprotect(pages, span, PROT_READ | PROT_WRITE);
  memset(pages, junk(), span);
  char *data =
      pages + (trial == kGuardBefore ? 0 : (span - bytes) & -alignment);
  ASAN_POISON_MEMORY_REGION(pages, data - pages);
  ASAN_POISON_MEMORY_REGION(data + bytes, pages + span - (data + bytes));
  return data;
}

static void unfence(char *data, size_t bytes) {
  size_t page = getpagesize(), span = roundToPages(bytes);
  char *pages = firstPageOf(data);
  ASAN_UNPOISON_MEMORY_REGION(pages, span);
  for (const char *byte = pages; byte < data; ++byte)
    require(*byte == junk(), "the call wrote before a buffer");
  for (const char *byte = data + bytes; byte < pages + span; ++byte)
    require(*byte == junk(), "the call wrote after a buffer");
  munmap(pages - page, span + 2 * page);
}

/// Allocations are numbered from 0 in each call, and one may be refused.
static atomic_long requested, live, largest;
static long refused;

static void *allocate(void *unused, size_t bytes) {
  void *memory = requested++ == refused ? NULL : fence(bytes, 64);
  live += memory != NULL;
  long known = largest;
  while (known < (long)bytes &&
         !atomic_compare_exchange_weak(&largest, &known, (long)bytes))
    continue;
  return memory;
}

static void deallocate(void *unused, void *memory, size_t bytes) {
  unfence(memory, bytes);
  --live;
}

//===----------------------------------------------------------------------===//
// Tensors, and their form on the streams
//===----------------------------------------------------------------------===//

typedef struct Tensor {
  DLTensor view;
  int64_t shape[TK_MAX_RANK];
  size_t bytes;
  /// An argument's contents as they came.
  char *original;
} Tensor;

static void receive(void *to, size_t bytes) {
  // The end of the input is the end of the work.
  if (fread(to, 1, bytes, stdin) != bytes)
    exit(0);
}

static int64_t receiveNumber(void) {
  int64_t number;
  receive(&number, sizeof number);
  return number;
}

static char *receiveBytes(size_t *bytes) {
  size_t count = receiveNumber();
  char *data = malloc(count + 1);
  receive(data, count);
  data[count] = '\0';
  if (bytes)
    *bytes = count;
  return data;
}

static void sendNumber(int64_t number) {
  fwrite(&number, sizeof number, 1, stdout);
}

static void sendBytes(const void *data, size_t bytes) {
  sendNumber(bytes);
  if (bytes > 0)
    fwrite(data, 1, bytes, stdout);
}

static size_t countBytes(const DLTensor *tensor) {
  size_t bytes = tensor->dtype.bits / 8;
  for (int32_t i = 0; i < tensor->ndim; ++i)
    if (__builtin_mul_overflow(bytes, tensor->shape[i], &bytes))
      bytes = kTooManyBytes;
  return bytes;
}

static void describe(Tensor *tensor, DLDataType dtype, int32_t rank) {
  tensor->view = (DLTensor){.device = {kDLCPU, 0},
                            .ndim = rank,
                            .dtype = dtype,
                            .shape = tensor->shape};
}

static void receiveArgument(Tensor *tensor, bool isDonated) {
  DLDataType dtype = {.lanes = 1};
  dtype.code = receiveNumber();
  dtype.bits = receiveNumber();
  describe(tensor, dtype, receiveNumber());
  receive(tensor->shape, tensor->view.ndim * sizeof(int64_t));
  tensor->original = receiveBytes(&tensor->bytes);

  char *data =
      trial == kPlain ? malloc(tensor->bytes) : fence(tensor->bytes, 1);
  tensor->view.data = memcpy(data, tensor->original, tensor->bytes);
  if (trial != kPlain && !isDonated)
    mprotect(firstPageOf(data), roundToPages(tensor->bytes), PROT_READ);
}

static void sendResult(const DLTensor *tensor) {
  sendNumber(tensor->dtype.code);
  sendNumber(tensor->dtype.bits);
  sendBytes(tensor->shape, tensor->ndim * sizeof(int64_t));
  sendBytes(tensor->data, countBytes(tensor));
}

static void release(Tensor *tensor) {
  if (trial == kPlain)
    free(tensor->view.data);
  else if (tensor->view.data)
    unfence(tensor->view.data, tensor->bytes);
  free(tensor->original);
}

//===----------------------------------------------------------------------===//
// Calls
//===----------------------------------------------------------------------===//

enum { kMaxTensors = 1024 };

static struct {
  TkLibrary library;
  TkFunction function;
  TkContext context;
  /// Whether a failure must leave even the donated arguments as they were.
  bool isAtomic;
  Tensor arguments[kMaxTensors], outputs[kMaxTensors];
  const DLTensor *argumentViews[kMaxTensors], *outputViews[kMaxTensors];
  DLManagedTensor *results[kMaxTensors];
  TkError error;
} call;

static bool isDonated(uint32_t argument) {
  return call.function.arguments[argument].flags & TK_DONATED;
}

static void receiveFunction(void) {
  char *path = receiveBytes(NULL);
  void *handle = dlopen(path, RTLD_NOW);
  require(handle, dlerror());
  free(path);
  const TkLibrary *(*getLibrary)(void) = dlsym(handle, "tk_library");
  call.library = *getLibrary();
  // Code for wider vectors than this processor's has been translated for it.
  call.library.features = 0;
  call.function = call.library.functions[0];
  call.function.library = &call.library;
  require(call.function.num_arguments <= kMaxTensors &&
              call.function.num_results <= kMaxTensors,
          "too many tensors");

  // All libraries share the first one's threads.
  static const TkContext *defaults;
  if (!defaults)
    defaults = call.library.api->default_context;
  call.context = *defaults;
  if (trial != kPlain) {
    call.context.allocate = allocate;
    call.context.deallocate = deallocate;
  }
}

static void provideOutputs(void) {
  int64_t *shapes[kMaxTensors];
  for (uint32_t i = 0; i < call.function.num_results; ++i)
    shapes[i] = call.outputs[i].shape;
  if (call.library.api->result_shapes(&call.function, call.argumentViews,
                                      shapes, &call.context, NULL) != TK_OK)
    return;
  for (uint32_t i = 0; i < call.function.num_results; ++i) {
    Tensor *output = &call.outputs[i];
    const TkType *type = &call.function.results[i];
    describe(output, type->dtype, type->rank);
    output->bytes = countBytes(&output->view);
    if ((output->view.data = fence(output->bytes, 1)))
      call.outputViews[i] = &output->view;
  }
}

static TkStatus callOnce(void) {
  requested = largest = 0;
  TkStatus status = call.library.api->call(&call.function, call.argumentViews,
                                           call.outputViews, call.results,
                                           &call.context, &call.error);
  for (uint32_t i = 0; i < call.function.num_arguments; ++i) {
    const Tensor *argument = &call.arguments[i];
    if (!isDonated(i) || (status != TK_OK && call.isAtomic))
      require(!memcmp(argument->view.data, argument->original, argument->bytes),
              isDonated(i) ? "a failed call changed its destination"
                           : "the call changed a read-only argument");
    else if (status != TK_OK)
      memcpy(argument->view.data, argument->original, argument->bytes);
  }
  require(status == TK_OK || live == 0, "a failed call leaked memory");
  return status;
}

/// Refuses each allocation in turn, and at last none. Past the first few, which
/// a loop only repeats, it takes longer steps.
static TkStatus callStarved(void) {
  for (refused = 0;; refused += refused < 16 ? 1 : refused / 2) {
    TkStatus status = callOnce();
    if (requested <= refused)
      return status;
    require(status == TK_OUT_OF_MEMORY || status == TK_CHECK_FAILED,
            "the call ignored a failed allocation");
  }
}

static void sendResults(void) {
  sendNumber(call.function.num_results);
  for (uint32_t i = 0; i < call.function.num_results; ++i) {
    DLManagedTensor *managed = call.results[i];
    const DLTensor *result =
        managed ? &managed->dl_tensor : call.outputViews[i];
    bool isInPlace = false;
    for (uint32_t j = 0; j < call.function.num_arguments; ++j)
      isInPlace |= isDonated(j) && call.arguments[j].view.data == result->data;
    sendNumber(isInPlace);
    sendResult(result);
    if (managed)
      managed->deleter(managed);
  }
}

static void serve(void) {
  trial = receiveNumber();
  call.isAtomic = receiveNumber();
  receiveFunction();
  require(receiveNumber() == call.function.num_arguments,
          "the number of arguments is wrong");
  bool donates = false;
  for (uint32_t i = 0; i < call.function.num_arguments; ++i) {
    receiveArgument(&call.arguments[i], isDonated(i));
    call.argumentViews[i] = &call.arguments[i].view;
    donates |= isDonated(i);
  }
  refused = -1;
  if (!donates && (trial == kGuardAfter || trial == kGuardBefore))
    provideOutputs();

  TkStatus status = trial == kStarved ? callStarved() : callOnce();
  sendNumber(status);
  if (status == TK_OK)
    sendResults();
  else
    sendBytes(call.error.message, strlen(call.error.message));

  require(live == 0, "the call leaked memory");
  for (uint32_t i = 0; i < call.function.num_arguments; ++i)
    release(&call.arguments[i]);
  for (uint32_t i = 0; i < call.function.num_results; ++i) {
    release(&call.outputs[i]);
    call.outputs[i].view.data = NULL;
    call.outputViews[i] = NULL;
  }
  // Last, so that a fault above is blamed on this call.
  sendNumber(largest);
  fflush(stdout);
}

int main(void) {
  for (;;)
    serve();
}
