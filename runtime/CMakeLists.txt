add_library(TkRuntimeHeaders INTERFACE)
target_include_directories(TkRuntimeHeaders INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:include>)
tk_export(TkRuntimeHeaders development)
install(FILES include/tk/CInterface.h
  DESTINATION include/tk COMPONENT development)

# Linked into every compiled library, so it is plain C that needs only libc, is
# always optimised, and exports nothing.
add_library(TkRuntime STATIC
  Affinity.c
  Allocator.c
  Call.c
  Errors.c
  Memory.c
  Parallel.c
  Processor.c
  Quota.c
  Results.c
  Tensors.c
  ThreadPool.c
  # A library takes these from the archive only if its target needs them.
  cuda/Buffers.c
  cuda/Device.c
  cuda/Failures.c
  cuda/Launch.c
  cuda/Offload.c
  cuda/Pool.c
  cuda/Transfers.c
  cuda/Libcuda.c
  sim/Accesses.c
  sim/Arithmetic.c
  sim/Barriers.c
  sim/Driver.c
  sim/Fiber.c
  sim/Scheduler.c
  sim/Traffic.c)
set_target_properties(TkRuntime PROPERTIES
  C_STANDARD 11
  C_VISIBILITY_PRESET hidden)
target_compile_options(TkRuntime PRIVATE
  -O2 -Wall -Wextra -Wno-unused-parameter)
target_link_libraries(TkRuntime PUBLIC TkRuntimeHeaders m pthread ${CMAKE_DL_LIBS})
tk_export(TkRuntime tools)

# tk-compile builds the runtime from source for another system, and copies the
# interface into each header that it writes.
install(DIRECTORY ./ DESTINATION share/tk/runtime COMPONENT tools
  PATTERN CMakeLists.txt EXCLUDE PATTERN .clang-tidy EXCLUDE)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/tk)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}
  ${PROJECT_BINARY_DIR}/share/tk/runtime SYMBOLIC)
