//===- Driver.c - The CUDA driver API, on a simulated device --------------===//
//
// Device memory is host memory that is listed here. All work is done at once,
// whatever the stream, and one lock admits one thread at a time.
//
//===----------------------------------------------------------------------===//

#define _GNU_SOURCE
#include "Simulator.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { kAllocationAlignment = 256 };

typedef struct Range {
  uintptr_t begin;
  size_t bytes;
  bool isBorrowed;
} Range;

static struct {
  pthread_mutex_t lock;
  Range *ranges;
  size_t count, capacity;
  uint64_t launches;
} device = {.lock = PTHREAD_MUTEX_INITIALIZER};

static _Thread_local TkError lastError;
static _Thread_local int contextDepth;
static _Thread_local TkSimCost *cost;

void tkrt_sim_count(TkSimCost *total) { cost = total; }

static void lockDevice(void) { pthread_mutex_lock(&device.lock); }
static void unlockDevice(void) { pthread_mutex_unlock(&device.lock); }

static void prepareForFork(void) {
  pthread_atfork(lockDevice, unlockDevice, unlockDevice);
}

static CUresult refuse(CUresult result, const char *text) {
  tkrt_report(&lastError, TK_DEVICE_ERROR, "%s", text);
  return result;
}

static CUresult needContext(void) {
  return contextDepth ? 0 : refuse(kCudaInvalidContext, "no current context");
}

//===----------------------------------------------------------------------===//
// The device and its context
//===----------------------------------------------------------------------===//

static CUresult init(unsigned flags) { return 0; }

static CUresult getErrorString(CUresult result, const char **text) {
  *text = lastError.message;
  return 0;
}

static CUresult getDevice(CUdevice *handle, int ordinal) {
  *handle = 0;
  return ordinal ? refuse(kCudaInvalidDevice, "invalid device ordinal") : 0;
}

static CUresult getDeviceAttribute(int *value, CUdevice_attribute name,
                                   CUdevice handle) {
  *value = 1;
  return name == kDeviceHasPools
             ? 0
             : refuse(kCudaInvalidValue, "no such attribute");
}

static CUresult getCurrentDevice(CUdevice *handle) {
  *handle = 0;
  return needContext();
}

static CUresult retainPrimaryContext(CUcontext *context, CUdevice handle) {
  *context = (CUcontext)&device;
  return 0;
}

static CUresult pushContext(CUcontext context) {
  ++contextDepth;
  return 0;
}

static CUresult popContext(CUcontext *context) {
  CUresult result = needContext();
  contextDepth -= !result;
  return result;
}

static CUresult createStream(CUstream *stream, unsigned flags) {
  *stream = NULL;
  return needContext();
}

static CUresult destroyStream(CUstream stream) { return 0; }

static CUresult exchangeCaptureMode(CUstreamCaptureMode *mode) { return 0; }

static CUresult isCapturing(CUstream stream, CUstreamCaptureStatus *status) {
  *status = kStreamNotCapturing;
  return needContext();
}

static CUresult wait(CUstream stream) {
  if (cost)
    ++cost->waits;
  return needContext();
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

bool tkrt_sim_is_device_memory(uintptr_t address, size_t bytes) {
  for (size_t i = device.count; i-- > 0;) {
    uintptr_t offset = address - device.ranges[i].begin;
    if (offset < device.ranges[i].bytes &&
        bytes <= device.ranges[i].bytes - offset)
      return true;
  }
  return false;
}

static CUresult addRange(Range range) {
  lockDevice();
  if (device.count == device.capacity) {
    size_t capacity = 2 * device.capacity + 16;
    Range *ranges = realloc(device.ranges, capacity * sizeof(Range));
    if (ranges) {
      device.ranges = ranges;
      device.capacity = capacity;
    }
  }
  bool hasRoom = device.count < device.capacity;
  if (hasRoom)
    device.ranges[device.count++] = range;
  unlockDevice();
  return hasRoom ? 0 : kCudaOutOfMemory;
}

/// The size of an allocation need not be given.
static bool removeRange(Range range) {
  bool isFound = false;
  lockDevice();
  for (size_t i = device.count; !isFound && i-- > 0;) {
    Range *listed = &device.ranges[i];
    isFound = listed->begin == range.begin &&
              listed->isBorrowed == range.isBorrowed &&
              (!range.isBorrowed || listed->bytes == range.bytes);
    if (isFound)
      *listed = device.ranges[--device.count];
  }
  unlockDevice();
  return isFound;
}

static CUresult borrow(CUdeviceptr data, size_t bytes) {
  return addRange((Range){data, bytes, /*isBorrowed=*/true});
}

static void giveBack(CUdeviceptr data, size_t bytes) {
  removeRange((Range){data, bytes, /*isBorrowed=*/true});
}

/// A null pool leaves the context's slot to a real device.
static CUresult createPool(CUmemoryPool *pool,
                           const CUmemPoolProps *properties) {
  *pool = NULL;
  return 0;
}

static CUresult destroyPool(CUmemoryPool pool) { return 0; }

static CUresult setPoolAttribute(CUmemoryPool pool, CUmemPool_attribute name,
                                 void *value) {
  return 0;
}

static CUresult allocate(CUdeviceptr *data, size_t bytes) {
  void *memory;
  if (needContext())
    return kCudaInvalidContext;
  if (posix_memalign(&memory, kAllocationAlignment, bytes))
    return kCudaOutOfMemory;
  *data = addressOf(memset(memory, kPoison, bytes));
  CUresult result = addRange((Range){.begin = *data, .bytes = bytes});
  if (result) {
    free(memory);
  } else if (cost) {
    ++cost->allocations;
    cost->allocatedBytes += bytes;
  }
  return result;
}

static CUresult deallocate(CUdeviceptr data) {
  if (needContext())
    return kCudaInvalidContext;
  if (!removeRange((Range){.begin = data}))
    return refuse(kCudaInvalidValue, "not the start of an allocation");
  free(toPointer(data));
  return 0;
}

static CUresult allocateInPool(CUdeviceptr *data, size_t bytes,
                               CUmemoryPool pool, CUstream stream) {
  return allocate(data, bytes);
}

static CUresult deallocateInPool(CUdeviceptr data, CUstream stream) {
  return deallocate(data);
}

static CUresult needDeviceMemory(CUdeviceptr data, size_t bytes) {
  lockDevice();
  bool isValid = tkrt_sim_is_device_memory(data, bytes);
  unlockDevice();
  return isValid ? needContext()
                 : refuse(kCudaInvalidValue, "outside device memory");
}

static void countCopy(size_t bytes) {
  if (!cost)
    return;
  ++cost->copies;
  cost->copiedBytes += bytes;
}

static CUresult fill(CUdeviceptr to, unsigned char byte, size_t bytes,
                     CUstream stream) {
  CUresult result = needDeviceMemory(to, bytes);
  countCopy(bytes);
  if (!result)
    memset(toPointer(to), byte, bytes);
  return result;
}

static CUresult upload(CUdeviceptr to, const void *from, size_t bytes,
                       CUstream stream) {
  CUresult result = needDeviceMemory(to, bytes);
  countCopy(bytes);
  if (!result)
    memcpy(toPointer(to), from, bytes);
  return result;
}

static CUresult download(void *to, CUdeviceptr from, size_t bytes,
                         CUstream stream) {
  CUresult result = needDeviceMemory(from, bytes);
  countCopy(bytes);
  if (!result)
    memcpy(to, toPointer(from), bytes);
  return result;
}

static CUresult copy(CUdeviceptr to, CUdeviceptr from, size_t bytes,
                     CUstream stream) {
  CUresult result = needDeviceMemory(to, bytes);
  return result ? result : download(toPointer(to), from, bytes, stream);
}

//===----------------------------------------------------------------------===//
// Kernels
//===----------------------------------------------------------------------===//

static CUresult loadModule(CUmodule *module, const void *image, unsigned count,
                           CUjit_option *options, void **values) {
  *module = (CUmodule)image;
  return needContext();
}

/// What a CUfunction points to. It lasts as long as the process.
typedef struct LoadedKernel {
  const TkSimKernel *kernel;
  _Atomic int64_t maxDynamicSharedBytes;
} LoadedKernel;

static CUresult getFunction(CUfunction *function, CUmodule module,
                            const char *name) {
  const TkSimKernel *kernel = (const TkSimKernel *)module;
  while (kernel->name && strcmp(kernel->name, name) != 0)
    ++kernel;
  if (!kernel->name)
    return refuse(kCudaNotFound, "no kernel of this name");
  LoadedKernel *loaded = malloc(sizeof(LoadedKernel));
  if (!loaded)
    return kCudaOutOfMemory;
  *loaded = (LoadedKernel){kernel, kMaxStaticSharedBytes - kernel->sharedBytes};
  *function = (CUfunction)loaded;
  return 0;
}

static bool isWithin(const char *what, uint64_t size, uint64_t least,
                     uint64_t most) {
  if (least <= size && size <= most)
    return true;
  tkrt_report(&lastError, TK_DEVICE_ERROR,
              "launch past CUDA's limits: %s is %" PRIu64 ", not from %" PRIu64
              " to %" PRIu64,
              what, size, least, most);
  return false;
}

static CUresult setFunctionAttribute(CUfunction function,
                                     CUfunction_attribute name, int value) {
  LoadedKernel *loaded = (LoadedKernel *)function;
  if (name != kFunctionMaxDynamicSharedBytes)
    return refuse(kCudaInvalidValue, "no such attribute");
  if (!isWithin("the size of shared memory",
                dynamicSharedOffset(loaded->kernel) + value, 0,
                kMaxSharedBytes))
    return kCudaInvalidValue;
  loaded->maxDynamicSharedBytes = value;
  return 0;
}

static bool isWithinLimits(const Launch *launch, const LoadedKernel *loaded) {
  const uint32_t *grid = launch->grid, *block = launch->block;
  uint64_t threads = (uint64_t)block[0] * block[1] * block[2];
  return isWithin("the grid's x", grid[0], 1, INT32_MAX) &&
         isWithin("the grid's y", grid[1], 1, UINT16_MAX) &&
         isWithin("the grid's z", grid[2], 1, UINT16_MAX) &&
         isWithin("the block's x", block[0], 1, kMaxBlockThreads) &&
         isWithin("the block's y", block[1], 1, kMaxBlockThreads) &&
         isWithin("the block's z", block[2], 1, 64) &&
         isWithin("the block's size", threads, 1, kMaxBlockThreads) &&
         isWithin("the block's size", threads, 1, launch->kernel->maxThreads) &&
         isWithin("the size of static shared memory",
                  launch->kernel->sharedBytes, 0, kMaxStaticSharedBytes) &&
         isWithin("the size of dynamic shared memory",
                  launch->dynamicSharedBytes, 0,
                  loaded->maxDynamicSharedBytes) &&
         isWithin("the cluster's size", launch->clusterSize, 1,
                  kMaxClusterSize) &&
         isWithin("the number of blocks left over from clusters",
                  grid[0] % launch->clusterSize, 0, 0);
}

static bool readSeed(uint64_t *seed) {
  const char *setting = getenv("TK_SIM_SEED");
  char *end = NULL;
  errno = 0;
  *seed = setting ? strtoull(setting, &end, 10) : 0;
  if (!setting || (!*end && !errno))
    return true;
  tkrt_report(&lastError, TK_INVALID_ARGUMENT,
              "TK_SIM_SEED must be a whole number, but is '%s'", setting);
  return false;
}

static CUresult launchWithAttributes(const CUlaunchConfig *config,
                                     CUfunction function, void **parameters,
                                     void **extra) {
  const LoadedKernel *loaded = (const LoadedKernel *)function;
  const unsigned *grid = config->grid, *block = config->block;
  TkSimLaunchCost launchCost = {.kernel = loaded->kernel->name};
  Launch launch = {.kernel = loaded->kernel,
                   .grid = {grid[0], grid[1], grid[2]},
                   .block = {block[0], block[1], block[2]},
                   .clusterSize = 1,
                   .dynamicSharedBytes = config->sharedBytes,
                   .parameters = parameters,
                   .traffic = cost ? launchCost.traffic : NULL};
  for (unsigned i = 0; i < config->numAttributes; ++i)
    if (config->attributes[i].id == kLaunchClusterSize)
      launch.clusterSize = config->attributes[i].value.clusterDim[0];
  if (needContext())
    return kCudaInvalidContext;
  if (!isWithinLimits(&launch, loaded) || !readSeed(&launch.seed))
    return kCudaInvalidValue;
  lockDevice();
  launch.seed += device.launches++ << 32;
  CUresult result = tkrt_sim_run(&launch, &lastError);
  unlockDevice();

  launchCost.blocks = (uint64_t)grid[0] * grid[1] * grid[2];
  launchCost.blockSize = (uint64_t)block[0] * block[1] * block[2];
  launchCost.clusterSize = launch.clusterSize;
  launchCost.sharedBytes = sharedBytesOf(&launch);
  if (cost)
    cost->addLaunch(cost, &launchCost);
  return result;
}

static CUresult launch(CUfunction function, unsigned gridX, unsigned gridY,
                       unsigned gridZ, unsigned blockX, unsigned blockY,
                       unsigned blockZ, unsigned sharedBytes, CUstream stream,
                       void **parameters, void **extra) {
  LaunchConfig config = {.grid = {gridX, gridY, gridZ},
                         .block = {blockX, blockY, blockZ},
                         .sharedBytes = sharedBytes,
                         .stream = stream};
  return launchWithAttributes(&config, function, parameters, extra);
}

static const Driver *openDriver(TkError *error) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, prepareForFork);
  static const Driver driver = {
#define TK_DRIVER_FUNCTION(FIELD, ...) .FIELD = (FIELD),
#include "../cuda/Driver.def"
      .borrow = borrow, .giveBack = giveBack};
  return &driver;
}

const TkBackend tkrt_sim_backend = TK_GPU_BACKEND(kDLExtDev, openDriver);
