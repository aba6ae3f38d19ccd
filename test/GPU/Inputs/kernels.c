// Kernels in C, for the simulated instructions that only schedules can emit.
// Usage: kernels NAME. It prints what the kernel computes, or its fault.

#include "cuda/Gpu.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { kClusterSize = 3, kBlocks = 4 * kClusterSize, kThreads = 40 };

static const char *steps;
static float *results;

static void check(const void *address, int32_t access) {
  tkrt_sim_access(address, sizeof(float), sizeof(float), access, 0);
}

/// Each letter of `steps` is an arrival, a wait, or a read of the next block's
/// number. An x reads from a rank that is too high, and a 0 ends the first
/// block.
static void cluster(const TkSimThread *thread, void **parameters) {
  *(float *)thread->shared = (float)thread->ctaid[0];
  for (const char *step = steps; *step; ++step) {
    if (*step == 'a')
      tkrt_sim_arrive();
    if (*step == 'w')
      tkrt_sim_wait();
    if (*step == '0' && thread->clusterRank == 0)
      return;
    if (*step == 'r' || *step == 'x') {
      uint32_t next = (thread->clusterRank + 1) % kClusterSize;
      const char *far =
          tkrt_sim_map(thread->shared, *step == 'r' ? next : kClusterSize);
      check(far, TK_SIM_LOAD);
      results[thread->ctaid[0]] = *(const float *)far;
    }
  }
}

static float add(float *place, float old, float update) {
  *place = old;
  tkrt_sim_add(place, update);
  return *place / FLT_MIN;
}

/// A subnormal update, old value and sum, in device and then in shared memory.
static void flushes(const TkSimThread *thread, void **parameters) {
  float *places[] = {results + kBlocks, (float *)thread->shared};
  for (int i = 0; i < 2; ++i) {
    results[3 * i] = add(places[i], FLT_MIN, FLT_MIN / 2);
    results[3 * i + 1] = add(places[i], FLT_MIN / 2, FLT_MIN);
    results[3 * i + 2] = add(places[i], FLT_MIN, -1.5F * FLT_MIN);
  }
}

static int32_t bitsOf(float x) {
  int32_t bits;
  memcpy(&bits, &x, sizeof bits);
  return bits;
}

static void printExp2(void) {
  const float special[] = {-INFINITY, -127, -0.0F, FLT_MIN / 2, 128, NAN};
  for (size_t i = 0; i < sizeof special / sizeof *special; ++i)
    printf("%g ", tkrt_sim_exp2(special[i]));
  int below = 0, above = 0, other = 0;
  for (int i = 1; i <= 1000; ++i) {
    float x = (float)i / -8.1F;
    int32_t error = bitsOf(tkrt_sim_exp2(x)) - bitsOf((float)exp2l(x));
    ++*(error == -2 ? &below : error == 2 ? &above : &other);
  }
  printf("\nbelow=%d above=%d other=%d\n", below, above, other);
}

int main(int argc, char **argv) {
  steps = argv[1];
  if (strcmp(steps, "exp2") == 0)
    return printExp2(), 0;
  TkSimKernel image[] = {
      {"k", strcmp(steps, "flushes") ? cluster : flushes, 4, kThreads, 1}, {0}};
  LaunchAttribute size = {kLaunchClusterSize,
                          {.clusterDim = {kClusterSize, 1, 1}}};
  LaunchConfig config = {.grid = {kBlocks, 1, 1},
                         .block = {kThreads, 1, 1},
                         .attributes = &size,
                         .numAttributes = 1};
  const Driver *driver = tkrt_sim_backend.openDriver(NULL);
  CUfunction function;
  CUdeviceptr data;
  driver->pushContext(NULL);
  driver->getFunction(&function, (CUmodule)image, "k");
  driver->allocate(&data, (kBlocks + 1) * sizeof(float));
  results = (float *)data;

  CUresult result = driver->launchWithAttributes(&config, function, NULL, NULL);
  const char *fault;
  driver->getErrorString(result, &fault);
  if (result)
    return puts(fault), 1;
  for (int i = 0; i < kBlocks; ++i)
    printf("%g ", results[i]);
  puts("");
}
