//===- interface.c - Tests of the C interface -----------------------------===//

#define _GNU_SOURCE
#include "one.h"
#include "two.h"

#include <assert.h>
#include <fenv.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define VECTOR(DATA, SIZE)                                                     \
  (&(DLTensor){.data = (DATA),                                                 \
               .device = {kDLCPU, 0},                                          \
               .ndim = 1,                                                      \
               .dtype = {kDLInt, 32, 1},                                       \
               .shape = (int64_t[]){SIZE}})
#define INTS(...) ((int32_t[]){__VA_ARGS__})
#define OUTPUTS(...) ((const DLTensor *[]){__VA_ARGS__})

static _Thread_local TkError error;

static void expectError(TkStatus status, TkStatus expected, const char *text) {
  if (status == expected && strstr(error.message, text))
    return;
  fprintf(stderr, "expected '%s', got %d '%s'\n", text, status, error.message);
  abort();
}

/// Checks a result's elements, and deletes it.
static void expectResult(DLManagedTensor *result, const int32_t *elements,
                         int64_t size) {
  const DLTensor *tensor = &result->dl_tensor;
  assert(size == (tensor->ndim ? tensor->shape[0] : 1));
  assert(memcmp(tensor->data, elements, size * sizeof *elements) == 0);
  result->deleter(result);
}

/// Counts what is live, and fails once `budget` allocations have been made.
typedef struct Allocator {
  atomic_long liveBytes, made;
  long budget;
} Allocator;

static void *allocate(void *state, size_t bytes) {
  Allocator *allocator = state;
  void *memory;
  if (allocator->made++ >= allocator->budget ||
      posix_memalign(&memory, 64, bytes))
    return NULL;
  allocator->liveBytes += bytes;
  return memset(memory, 0xff, bytes);
}

static void deallocate(void *state, void *memory, size_t bytes) {
  ((Allocator *)state)->liveBytes -= bytes;
  free(memory);
}

#define USING(ALLOCATOR)                                                       \
  (&(TkContext){.size = sizeof(TkContext),                                     \
                .allocator = &(ALLOCATOR),                                     \
                .allocate = allocate,                                          \
                .deallocate = deallocate})

static void testTable(void) {
  const TkLibrary *library = one_library();
  assert(library != two_library() && library->abi_version == TK_ABI_VERSION);
  assert(library->api->check(library, NULL) == TK_OK);
  assert(!strcmp(library->target, "cpu") && library->num_functions == 5);
  assert(!strcmp(two_library()->target, "reference"));
  const TkFunction *exp = &library->functions[1];
  assert(!strcmp(exp->name, "exp") && exp->library == library);
  assert(exp->num_arguments == 2 && exp->num_results == 5);
  assert(exp->arguments[0].flags == TK_DONATED && !exp->arguments[1].flags);
  assert(exp->results[2].shape[0] == TK_DYNAMIC);
  assert(exp->results[3].shape[0] == 2 && exp->results[4].flags == TK_SCALAR);
}

static void testResultsAreNotCopied(void) {
  const DLTensor *a = VECTOR(INTS(1, 2), 2), *b = VECTOR(INTS(10, 20), 2);
  Allocator allocator = {.budget = 1};
  DLManagedTensor *result;
  assert(one_main(a, b, &result, USING(allocator), NULL) == TK_OK);
  expectResult(result, INTS(11, 22), 2);
  assert(allocator.liveBytes == 0);

  int32_t sum[3] = {7, 7, 7};
  assert(one_main_into(a, b, OUTPUTS(VECTOR(sum, 2)), USING(allocator), NULL) ==
         TK_OK);
  assert(!memcmp(sum, INTS(11, 22, 7), sizeof sum));

  assert(two_main(VECTOR(NULL, 0), VECTOR(NULL, 0), &result, NULL, NULL) == 0);
  expectResult(result, sum, 0);
}

static void testDonation(void) {
  int32_t x[] = {1, 2}, y[] = {9};
  DLManagedTensor *results[5];
  Allocator allocator = {.budget = 100};
  assert(!one_exp(VECTOR(x, 2), VECTOR(y, 1), results, USING(allocator), NULL));
  assert(results[0]->dl_tensor.data == x && results[1]->dl_tensor.data != x);
  assert(results[2]->dl_tensor.data != y);
  expectResult(results[0], INTS(9, 2), 2);
  expectResult(results[1], INTS(9, 2), 2);
  expectResult(results[2], INTS(9), 1);
  expectResult(results[3], INTS(3, 4), 2);
  expectResult(results[4], INTS(9), 1);
  assert(allocator.liveBytes == 0);

  // Whichever allocation fails, nothing is left behind.
  for (long budget = 0; budget < allocator.made; ++budget) {
    Allocator scarce = {.budget = budget};
    expectError(
        one_exp(VECTOR(x, 2), VECTOR(y, 1), results, USING(scarce), &error),
        TK_OUT_OF_MEMORY, "out of memory");
    assert(scarce.liveBytes == 0 && !results[0] && !results[4]);
  }

  expectError(one_exp(VECTOR(x, 2), VECTOR(x + 1, 1), results, NULL, &error),
              TK_INVALID_ARGUMENT,
              "donated argument 0 of 'exp' overlaps argument 1");
}

static void testShapes(void) {
  int32_t x[] = {2, 0, 0, 0, 0};
  int64_t size, *shapes[] = {&size};
  Allocator tiny = {.budget = 1};
  assert(!one_main_shapes(VECTOR(x, 5), VECTOR(x, 5), shapes, USING(tiny), 0));
  assert(size == 5);
  assert(!one_prefix_shapes(VECTOR(x, 5), shapes, NULL, NULL) && size == 4);
  expectError(one_prefix_shapes(VECTOR(x, 0), shapes, NULL, &error),
              TK_CHECK_FAILED, "index 0 is out of range");

  int64_t sizes[4], *all[] = {sizes, sizes + 1, sizes + 2, sizes + 3, NULL};
  assert(!one_exp_shapes(VECTOR(x, 3), VECTOR(INTS(9), 1), all, NULL, NULL));
  assert(!memcmp(sizes, (int64_t[]){3, 3, 1, 2}, sizeof sizes) && x[0] == 2);
}

static void expectRefusal(const DLTensor *tensor, const char *text) {
  DLManagedTensor *result;
  expectError(one_main(VECTOR(INTS(1, 2), 2), tensor, &result, NULL, &error),
              TK_INVALID_ARGUMENT, text);
  assert(!result);
}

static void testValidation(void) {
  int32_t x[8] = {0};
  const DLTensor good = *VECTOR(x, 2);
  DLTensor bad;
#define REFUSE(CHANGE, TEXT) (bad = good, CHANGE, expectRefusal(&bad, TEXT))
  expectRefusal(NULL, "argument 1 of 'main' is missing");
  REFUSE(bad.dtype.code = kDLFloat,
         "must be tensor<?xi32>, but is tensor<2xf32>");
  REFUSE(bad.dtype.lanes = 4, "but is tensor<2xi32 in 4 lanes>");
  REFUSE(bad.ndim = 0, "but is tensor<i32>");
  REFUSE(bad.ndim = -1, "has no valid rank");
  REFUSE(bad.shape = (int64_t[]){-2}, "has a negative size");
  REFUSE(bad.shape = (int64_t[]){INT64_MAX}, "is too large");
  REFUSE(bad.strides = (int64_t[]){2}, "is not contiguous");
  REFUSE(bad.byte_offset = 1, "is not aligned");
  REFUSE(bad.data = NULL, "has null data");
  REFUSE(bad.device.device_type = kDLCUDA, "is not in host memory");

  expectError(one_main_into(&good, &good, OUTPUTS(VECTOR(x + 1, 2)), 0, &error),
              TK_INVALID_ARGUMENT, "output 0 of 'main' overlaps argument 0");
  expectError(one_main_into(&good, &good, OUTPUTS(VECTOR(x + 2, 3)), 0, &error),
              TK_INVALID_ARGUMENT, "must be tensor<2xi32>, but is tensor<3x");
  expectError(one_main_into(&good, &good, OUTPUTS(NULL), NULL, &error),
              TK_INVALID_ARGUMENT, "output 0 of 'main' is missing");

  DLTensor shifted = *VECTOR(INTS(1, 2, 3), 2);
  shifted.byte_offset = 4;
  DLManagedTensor *result;
  // An older, shorter context: what lies past its size is not read.
  TkContext old = {.size = offsetof(TkContext, allocator),
                   .allocate = allocate};
  assert(one_main(&good, &shifted, &result, &old, NULL) == TK_OK);
  expectResult(result, INTS(2, 3), 2);
  old.size = sizeof old;
  expectError(one_main(&good, &good, &result, &old, &error),
              TK_INVALID_ARGUMENT, "needs both allocate and deallocate");
}

/// One call that succeeds and one that fails in the middle of a parallel loop.
static void lookUp(const TkContext *context) {
  enum { kCount = 300 };
  int32_t indices[kCount], expected[kCount];
  for (int i = 0; i < kCount; ++i) {
    indices[i] = i % 3;
    expected[i] = (i % 3 + 1) * (i % 3 + 1);
  }
  const DLTensor *table = VECTOR(INTS(1, 2, 3), 3);
  DLManagedTensor *result;
  assert(!one_lookup(table, VECTOR(indices, kCount), &result, context, NULL));
  expectResult(result, expected, kCount);

  for (int i = 140; i < kCount; ++i)
    indices[i] = i;
  expectError(
      one_lookup(table, VECTOR(indices, kCount), &result, context, &error),
      TK_CHECK_FAILED, "index 140 is out of range");
}

static size_t threeThreads(void *calls) { return 3; }

static void runBackwards(void *calls, size_t count,
                         void (*task)(void *, size_t), void *closure) {
  ++*(int *)calls;
  while (count-- > 0)
    task(closure, count);
}

static void testHostPool(void) {
  int calls = 0;
  lookUp(&(TkContext){.size = sizeof(TkContext),
                      .pool = &calls,
                      .num_threads = threeThreads,
                      .parallel_for = runBackwards});
  assert(calls >= 2);
  lookUp(two_library()->api->default_context);
}

static void *lookUpOften(void *unused) {
  Allocator allocator = {.budget = 1L << 40};
  for (int i = 0; i < 300; ++i)
    lookUp(i % 2 ? USING(allocator) : NULL);
  assert(allocator.liveBytes == 0);
  return NULL;
}

/// Forks while other threads are inside calls.
static void testThreadsAndFork(void) {
  pthread_t threads[4];
  for (int i = 0; i < 4; ++i)
    assert(pthread_create(&threads[i], NULL, lookUpOften, NULL) == 0);
  for (int i = 0; i < 5; ++i) {
    if (fork() == 0) {
      alarm(60);
      lookUp(NULL);
      _exit(0);
    }
    int status;
    assert(wait(&status) > 0 && status == 0);
  }
  for (int i = 0; i < 4; ++i)
    pthread_join(threads[i], NULL);
}

static void testRoundingMode(void) {
  // Half of the least subnormal is a tie, which goes to the even 0.
  uint32_t least = 1, half = 7;
  DLTensor x = {&least, {kDLCPU, 0}, 0, {kDLFloat, 32, 1}, NULL, NULL, 0};
  DLTensor y = x;
  y.data = &half;
  fesetround(FE_UPWARD);
  assert(one_halve_into(&x, OUTPUTS(&y), NULL, NULL) == TK_OK && half == 0);
  volatile float one = 1, tiny = 1e-30f;
  assert(one + tiny > one);
  fesetround(FE_TONEAREST);
}

int main(void) {
  alarm(120);
  testTable();
  testResultsAreNotCopied();
  testDonation();
  testShapes();
  testValidation();
  testHostPool();
  testThreadsAndFork();
  testRoundingMode();
  return 0;
}
