# The installed tree, which can be moved. Its `tools` component is all that
# compiling programs needs; `development` adds what linking to tk needs.

include(CMakePackageConfigHelpers)

install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ ${PROJECT_BINARY_DIR}/include/
  DESTINATION include COMPONENT development
  FILES_MATCHING PATTERN *.h PATTERN *.td PATTERN *.inc
  PATTERN CMakeFiles EXCLUDE)

configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/TkMLIRConfig.cmake.in
  TkMLIRConfig.cmake INSTALL_DESTINATION lib/cmake/TkMLIR)
write_basic_package_version_file(TkMLIRConfigVersion.cmake
  COMPATIBILITY SameMajorVersion)
install(FILES
  ${PROJECT_BINARY_DIR}/TkMLIRConfig.cmake
  ${PROJECT_BINARY_DIR}/TkMLIRConfigVersion.cmake
  DESTINATION lib/cmake/TkMLIR COMPONENT development)
install(EXPORT TkMLIRTargets NAMESPACE TkMLIR::
  DESTINATION lib/cmake/TkMLIR COMPONENT development)
