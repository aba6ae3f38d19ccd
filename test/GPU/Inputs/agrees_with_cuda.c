// Compiles only if the runtime's idea of the driver API is that of cuda.h.

#include <cuda.h>

#include "cuda/Driver.h"

#define TK_DRIVER_FUNCTION(FIELD, SYMBOL, PARAMETERS)                          \
  _Static_assert(__builtin_types_compatible_p(__typeof__(&SYMBOL),             \
                                              CUresult(*) PARAMETERS),         \
                 #SYMBOL);                                                     \
  _Static_assert(sizeof #SYMBOL == sizeof EXPANDED(SYMBOL), #SYMBOL " is "     \
                                                                    "old");
#define EXPANDED(SYMBOL) #SYMBOL
#include "cuda/Driver.def"

#define SAME(OURS, THEIRS) _Static_assert((int)(OURS) == (int)(THEIRS), #THEIRS)
SAME(kCudaInvalidValue, CUDA_ERROR_INVALID_VALUE);
SAME(kCudaOutOfMemory, CUDA_ERROR_OUT_OF_MEMORY);
SAME(kCudaInvalidDevice, CUDA_ERROR_INVALID_DEVICE);
SAME(kCudaInvalidContext, CUDA_ERROR_INVALID_CONTEXT);
SAME(kCudaNotFound, CUDA_ERROR_NOT_FOUND);
SAME(kCudaLaunchFailed, CUDA_ERROR_LAUNCH_FAILED);
SAME(kJitErrorLog, CU_JIT_ERROR_LOG_BUFFER);
SAME(kJitErrorLogBytes, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
SAME(kPoolReleaseThreshold, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD);
SAME(kStreamNotCapturing, CU_STREAM_CAPTURE_STATUS_NONE);
