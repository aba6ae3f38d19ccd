add_library(TkRuntimeHeaders INTERFACE)
target_include_directories(TkRuntimeHeaders INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)

# Linked into every compiled library, so it is plain C that needs only libc, is
# always optimised, and exports nothing.
add_library(TkRuntime STATIC
  Allocator.c
  Call.c
  Errors.c
  Memory.c
  Parallel.c
  Processor.c
  Results.c
  Tensors.c
  ThreadPool.c)
set_target_properties(TkRuntime PROPERTIES
  C_STANDARD 11
  C_VISIBILITY_PRESET hidden)
target_compile_options(TkRuntime PRIVATE
  -O2 -Wall -Wextra -Wno-unused-parameter)
target_link_libraries(TkRuntime PUBLIC TkRuntimeHeaders m pthread)
