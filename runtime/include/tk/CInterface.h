//===- CInterface.h - Calling a compiled tk program ---------------*- C -*-===//
//
// A library describes itself in one table, which it returns from
//
//   const TkLibrary *NAME_library(void);   for programs that link to it
//   const TkLibrary *tk_library(void);     for dlsym
//
// Everything else is reached through that table, so any number of libraries
// can share a process. Any number of threads may call at once.
//
//===----------------------------------------------------------------------===//

#ifndef TK_CINTERFACE_H
#define TK_CINTERFACE_H

#include <stddef.h>
#include <stdint.h>

// NOLINTBEGIN(readability-identifier-naming): these are C names.
#ifdef __cplusplus
extern "C" {
#endif

// The part of DLPack's ABI that tk uses. A program that has DLPack's own header
// includes it before this one.
#ifndef DLPACK_DLPACK_H_
enum { kDLCPU = 1, kDLCUDA, kDLCUDAHost, kDLExtDev = 12, kDLCUDAManaged };
enum { kDLInt, kDLUInt, kDLFloat, kDLBfloat = 4, kDLComplex, kDLBool };

typedef struct {
  int32_t device_type, device_id;
} DLDevice;

typedef struct {
  uint8_t code, bits;
  uint16_t lanes;
} DLDataType;

typedef struct {
  void *data;
  DLDevice device;
  int32_t ndim;
  DLDataType dtype;
  int64_t *shape, *strides;
  uint64_t byte_offset;
} DLTensor;

typedef struct DLManagedTensor {
  DLTensor dl_tensor;
  void *manager_ctx;
  void (*deleter)(struct DLManagedTensor *self);
} DLManagedTensor;
#endif

enum {
  /// Changes only if a library stops working with this header. Structures may
  /// grow at their ends, unless they are the elements of an array.
  TK_ABI_VERSION = 1,
  TK_MAX_RANK = 64,
  TK_MAX_DEVICE_POOLS = 64,
  /// A size that is known only at run time.
  TK_DYNAMIC = -1,
};

typedef enum TkStatus {
  TK_OK = 0,
  /// An argument, output buffer or setting was refused, and nothing ran; or an
  /// output buffer turned out not to have its result's shape.
  TK_INVALID_ARGUMENT = 1,
  /// The program met bad data, such as an index out of range.
  TK_CHECK_FAILED = 2,
  TK_OUT_OF_MEMORY = 3,
  /// This machine cannot run the library.
  TK_UNAVAILABLE = 4,
  /// The GPU or its driver reported a failure.
  TK_DEVICE_ERROR = 5,
} TkStatus;

/// Written only when a status is not TK_OK.
typedef struct TkError {
  char message[1024];
} TkError;

/// Device memory in which kernels leave a failure for the caller to collect.
typedef struct TkDeferred TkDeferred;

/// What the host lends to a call. Null functions select the library's own.
typedef struct TkContext {
  /// sizeof(TkContext). Fields past it count as null.
  size_t size;

  /// Memory for temporaries and results, aligned to 64 bytes; null on failure.
  /// Both functions are called from several threads, and `deallocate` also by a
  /// result's deleter.
  void *allocator;
  void *(*allocate)(void *allocator, size_t bytes);
  void (*deallocate)(void *allocator, void *memory, size_t bytes);

  /// `parallel_for` calls `task(closure, i)` once for each i below `count`, in
  /// any order and on any threads, and returns when all have returned.
  void *pool;
  size_t (*num_threads)(void *pool);
  void (*parallel_for)(void *pool, size_t count,
                       void (*task)(void *closure, size_t index),
                       void *closure);

  /// The CUDA stream to run on. Other targets ignore it.
  void *stream;
  /// If set, a call does not wait to learn whether a check on the device has
  /// failed, and `TkDeviceApi::wait` tells. Other targets ignore it.
  TkDeferred *deferred;

  /// TK_MAX_DEVICE_POOLS slots, for the CUmemoryPool of each GPU. A call that
  /// finds a null one fills it, atomically, with a pool that it creates.
  void **device_pools;

  /// Lets the host own the results that are on a GPU. It sets `tensor->data` to
  /// memory that is ready in the order of `stream`, and returns 0, or else
  /// fails the call with TK_OUT_OF_MEMORY. It runs on the calling thread.
  ///
  /// The last tensor for `index` holds that result, perhaps in another shape,
  /// and the result's deleter leaves it alone. An earlier one is a temporary.
  void *result_allocator;
  int (*allocate_result)(void *result_allocator, uint32_t index,
                         DLTensor *tensor);
} TkContext;

enum {
  /// The function may overwrite this argument and return it as a result.
  TK_DONATED = 1,
  /// The program's type is a scalar, which is passed as a tensor of rank 0.
  TK_SCALAR = 2,
};

/// The type of an argument or a result. `index` is a 64-bit integer.
typedef struct TkType {
  DLDataType dtype;
  int32_t rank;
  const int64_t *shape;
  uint64_t flags;
} TkType;

typedef struct TkLibrary TkLibrary;

/// One of the program's public functions.
typedef struct TkFunction {
  const char *name;
  uint32_t num_arguments, num_results;
  const TkType *arguments, *results;
  const TkLibrary *library;
  /// Private to the library.
  const void *code, *shape_code;
} TkFunction;

/// The runtime that a library holds. Every `error` may be null.
typedef struct TkApi {
  /// Whether this processor has the instructions that the library uses. Call it
  /// after loading; the functions below fail in the same way.
  TkStatus (*check)(const TkLibrary *library, TkError *error);

  /// Runs `function` on contiguous, row-major `arguments`.
  ///
  /// Result i is written to `outputs[i]`, and `results[i]` set to null. Where
  /// `outputs` or `outputs[i]` is null, `results[i]` receives a tensor that the
  /// caller ends by calling its deleter. Its data is new memory or a donated
  /// argument's, which remains the caller's. `results` may be null if every
  /// result has an output buffer, and holds only nulls after a failure.
  ///
  /// Output buffers and donated arguments must overlap no other tensor.
  TkStatus (*call)(const TkFunction *function, const DLTensor *const *arguments,
                   const DLTensor *const *outputs, DLManagedTensor **results,
                   const TkContext *context, TkError *error);

  /// Writes the sizes that result i would have to `shapes[i]`, which has room
  /// for its rank. Computes only what the sizes depend on.
  TkStatus (*result_shapes)(const TkFunction *function,
                            const DLTensor *const *arguments,
                            int64_t *const *shapes, const TkContext *context,
                            TkError *error);

  /// The library's own allocator and pools. Pass one library's to the others,
  /// and they all share one set of threads and one cache of memory.
  const TkContext *default_context;
} TkApi;

/// What a library for a GPU holds as well.
///
/// Its functions take tensors in host and in device memory. Results are on the
/// device, and ready in stream order, if any tensor of the call is; scalars are
/// always in host memory. Unless the host allocates them, such results are
/// freed in the order of that stream, which must outlive them.
typedef struct TkDeviceApi {
  /// That of device tensors: kDLCUDA, or kDLExtDev on the simulator.
  int32_t device_type;

  /// The result serves the calls of all libraries of the same target, on one
  /// stream at a time. The two functions below must be this library's.
  TkStatus (*create_deferred)(const TkLibrary *library, int32_t device_id,
                              TkDeferred **deferred, TkError *error);
  /// Waits for `stream`, then reports and clears the first failure. Until then,
  /// a function that checks data on the device changes no donated argument, and
  /// its results hold unspecified values. Refuses a stream under capture.
  TkStatus (*wait)(TkDeferred *deferred, void *stream, TkError *error);
  /// No work that uses `deferred` may be pending, or in a graph that will run.
  TkStatus (*destroy_deferred)(TkDeferred *deferred, TkError *error);
} TkDeviceApi;

struct TkLibrary {
  uint32_t abi_version;
  uint32_t num_functions;
  const TkFunction *functions;
  const TkApi *api;
  /// The target, such as "cpu", and the processor that it was compiled for.
  const char *target, *chip;
  /// Private to the library.
  uint64_t features;
  /// Null unless the target is a GPU.
  const TkDeviceApi *device;
  /// Private to the library.
  struct TkKernels *kernels;
};

#ifdef __cplusplus
}
#endif
// NOLINTEND(readability-identifier-naming)

#endif // TK_CINTERFACE_H
