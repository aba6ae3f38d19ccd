tk_add_library(TkCAPI Registration.cpp LINK_LIBS TkPipelines)

# MLIR's C API is in an archive of its own. As an imported target, it would
# bring in a static second copy of all of MLIR.
target_link_libraries(TkCAPI INTERFACE $<TARGET_FILE:MLIRCAPIIR> MLIR LLVM)
