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
SAME(kCudaNotSupported, CUDA_ERROR_NOT_SUPPORTED);
SAME(kAllocationPinned, CU_MEM_ALLOCATION_TYPE_PINNED);
SAME(kCaptureModeRelaxed, CU_STREAM_CAPTURE_MODE_RELAXED);
SAME(kDeviceHasPools, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED);
SAME(kFunctionMaxDynamicSharedBytes,
     CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
SAME(kJitErrorLog, CU_JIT_ERROR_LOG_BUFFER);
SAME(kJitErrorLogBytes, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
SAME(kLaunchClusterSize, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION);
SAME(kLocationDevice, CU_MEM_LOCATION_TYPE_DEVICE);
SAME(kPoolReleaseThreshold, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD);
SAME(kStreamNonBlocking, CU_STREAM_NON_BLOCKING);
SAME(kStreamNotCapturing, CU_STREAM_CAPTURE_STATUS_NONE);

#define SAME_PLACE(TYPE, OURS, THEIRS)                                         \
  SAME(offsetof(Launch##TYPE, OURS), offsetof(CUlaunch##TYPE, THEIRS))
SAME(sizeof(LaunchConfig), sizeof(CUlaunchConfig));
SAME_PLACE(Config, grid, gridDimX);
SAME_PLACE(Config, block, blockDimX);
SAME_PLACE(Config, sharedBytes, sharedMemBytes);
SAME_PLACE(Config, stream, hStream);
SAME_PLACE(Config, attributes, attrs);
SAME_PLACE(Config, numAttributes, numAttrs);
SAME(sizeof(LaunchAttribute), sizeof(CUlaunchAttribute));
SAME_PLACE(Attribute, id, id);
SAME_PLACE(Attribute, value.clusterDim, value.clusterDim.x);

#define SAME_PROPERTY(OURS, THEIRS)                                            \
  SAME(offsetof(PoolProperties, OURS), offsetof(CUmemPoolProps, THEIRS))
SAME(sizeof(PoolProperties), sizeof(CUmemPoolProps));
SAME_PROPERTY(allocationType, allocType);
SAME_PROPERTY(handleTypes, handleTypes);
SAME_PROPERTY(locationType, location.type);
SAME_PROPERTY(ordinal, location.id);
