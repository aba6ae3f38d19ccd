tk_add_library(TkGPUToRuntime
  DeviceChecks.cpp
  DeviceMath.cpp
  GPUToRuntime.cpp
  HostBuilder.cpp
  KernelsToNVVM.cpp
  OffloadAccesses.cpp
  LINK_LIBS TkConversionCommon TkExpandMath TkRuntimeHeaders TkTarget)
