# Each folder is one library, and may include only from those that it USES,
# directly or through them. It can use only those above it in this file.

tk_add_folder(Target TkTarget)
tk_add_folder(Emit TkEmit USES TkTarget)
tk_add_folder(Dialect/Tk/IR TkDialect USES TkEmit)
tk_add_folder(Dialect/Tk/Transforms TkDialectTransforms USES TkDialect)
tk_add_folder(Dialect/FrontEnds TkFrontEnds)
tk_add_folder(Analysis TkAnalysis USES TkDialect)

tk_add_folder(Kernel TkKernel FLAT USES TkDialect)
tk_add_folder(Kernel/CPU TkKernelCPU USES TkKernel)
tk_add_folder(Kernel/GPU TkKernelGPU USES TkKernel)

tk_add_folder(Transforms/Math TkMath USES TkEmit)
tk_add_folder(Transforms/Utils TkTransformUtils USES TkAnalysis)
tk_add_folder(Transforms/Bufferization TkBufferization USES TkTransformUtils)
tk_add_folder(Transforms/Donation TkDonation USES TkTransformUtils)
tk_add_folder(Transforms/Fusion TkFusion USES TkKernel TkTransformUtils)
tk_add_folder(Transforms/Program TkProgram
  USES TkDonation TkFrontEnds TkRuntimeHeaders)
tk_add_folder(Transforms/Workarounds TkWorkarounds
  USES TkKernel TkTransformUtils)

tk_add_folder(Conversion/TkToLinalg TkToLinalg
  USES TkDialectTransforms TkKernel)
tk_add_folder(Conversion/ImportSupport TkImportSupport USES TkToLinalg)
tk_add_folder(Conversion/UpstreamToTk TkUpstreamToTk
  USES TkImportSupport TkTransformUtils)
tk_add_folder(Conversion/FrontEndsToCore TkFrontEndsToCore)
tk_add_folder(Conversion/StablehloToTk TkStablehloToTk
  USES TkAnalysis TkImportSupport)
tk_add_folder(Conversion/TmTensorToTk TkTmTensorToTk
  USES TkAnalysis TkImportSupport)
tk_add_folder(Conversion/TkToKernels TkToKernels USES TkFusion TkToLinalg)
tk_add_folder(Conversion/TkToVector TkToVector
  USES TkKernelCPU TkMath TkToKernels)
tk_add_folder(Conversion/TkToOneDNN TkToOneDNN
  USES TkRuntimeHeaders TkToVector)
tk_add_folder(Conversion/TkToGPU TkToGPU USES TkKernelGPU TkMath TkToKernels)
tk_add_folder(Conversion/LinalgToVector TkLinalgToVector
  USES TkKernelCPU TkMath)
tk_add_folder(Conversion/FuseRows TkFuseRows
  USES TkLinalgToVector TkTransformUtils)
tk_add_folder(Conversion/LinalgToGPU TkLinalgToGPU USES TkKernelGPU)
tk_add_folder(Conversion/GPUToRuntime TkGPUToRuntime
  USES TkKernelGPU TkMath TkRuntimeHeaders)
tk_add_folder(Conversion/TkToLLVM TkToLLVM USES TkKernel)

tk_add_folder(Pipelines TkPipelines
  USES TkBufferization TkFrontEndsToCore TkFuseRows TkGPUToRuntime
       TkLinalgToGPU TkProgram TkStablehloToTk TkTmTensorToTk TkToGPU
       TkToLLVM TkToOneDNN TkUpstreamToTk TkWorkarounds)
tk_add_folder(Compiler TkCompiler USES TkPipelines TkRuntime)

tk_add_folder(CAPI TkCAPI USES TkPipelines)
# MLIR's C API is in an archive of its own. As an imported target, it would
# bring in a static second copy of all of MLIR.
target_link_libraries(TkCAPI INTERFACE $<TARGET_FILE:MLIRCAPIIR> MLIR LLVM)

tk_add_private_library(TkPluginMain Plugin/Plugin.cpp)
add_library(TkPlugin MODULE $<TARGET_OBJECTS:TkPluginMain>)
target_link_libraries(TkPlugin PRIVATE TkPipelines)
set_target_properties(TkPlugin PROPERTIES PREFIX "")
tk_export(TkPlugin development)
