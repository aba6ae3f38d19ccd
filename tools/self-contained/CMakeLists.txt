# Links the objects of a finished build again, into tools that need neither an
# installed LLVM nor a C compiler. python/prebuilt adds this folder.
#
#   bin/tk-*, libexec/tk/ld.lld  each holds only its own code
#   lib/libTkTools.so            what they use of tk, MLIR, LLVM, lld and libstdc++
#   libexec/tk/*.o, *.a          what a C compiler would add to a link

load_cache(${TK_BUILD_DIR} READ_WITH_PREFIX "" LLVM_DIR TK_ARCHIVES)
list(FILTER TK_ARCHIVES EXCLUDE REGEX "-main\\.a$")
find_package(LLVM REQUIRED CONFIG)
if(NOT EXISTS ${LLVM_LIBRARY_DIR}/liblldELF.a)
  message(FATAL_ERROR "Cannot find lld's libraries; install liblld-22-dev.")
endif()

set(CMAKE_CXX_STANDARD 17)
add_link_options(-fuse-ld=lld -B${LLVM_TOOLS_BINARY_DIR} -s
  LINKER:--gc-sections,--as-needed,-z,defs)

add_library(ld.lld-main STATIC Linker.cpp)
target_include_directories(ld.lld-main SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
set_target_properties(ld.lld-main PROPERTIES POSITION_INDEPENDENT_CODE ON)

# MLIR and lld ask for every back end of LLVM. Empty functions stand in for
# those that tk does not use, and keep them out of the library.
list(REMOVE_ITEM LLVM_TARGETS_TO_BUILD AArch64 NVPTX X86)
foreach(target ${LLVM_TARGETS_TO_BUILD})
  foreach(part AsmParser AsmPrinter Disassembler Target TargetInfo TargetMC)
    string(APPEND stubs "void LLVMInitialize${target}${part}(void) {}\n")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT UnusedTargets.c CONTENT "${stubs}")

file(GLOB upstream ${LLVM_LIBRARY_DIR}/libMLIR*.a ${LLVM_LIBRARY_DIR}/liblld*.a
  ${LLVM_LIBRARY_DIR}/libLLVM*.a ${LLVM_LIBRARY_DIR}/libPolly*.a)
add_library(TkTools SHARED UnusedTargets.c Exports.ld)
target_link_libraries(TkTools PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/Exports.ld
  ${TK_ARCHIVES} ${TK_BUILD_DIR}/lib/libTkRuntime.a ${upstream}
  -l:libz.a -l:libzstd.a -static-libstdc++ dl pthread rt)
target_link_options(TkTools PRIVATE LINKER:--undefined-version)
# The run path is where tk-run finds a target's shared runtime.
set_target_properties(TkTools PROPERTIES
  LINKER_LANGUAGE CXX INSTALL_RPATH $ORIGIN)
install(TARGETS TkTools DESTINATION lib COMPONENT tools)

# CMake wants a source for each executable.
file(CONFIGURE OUTPUT Empty.cpp CONTENT "")

macro(add_tool name folder main)
  list(APPEND mains ${main})
  add_executable(${name} Empty.cpp)
  target_link_libraries(${name} PRIVATE
    $<LINK_LIBRARY:WHOLE_ARCHIVE,${main}> TkTools -nostdlib++ dl pthread)
  file(RELATIVE_PATH lib /${folder} /lib)
  set_target_properties(${name} PROPERTIES INSTALL_RPATH $ORIGIN/${lib})
  install(TARGETS ${name} DESTINATION ${folder} COMPONENT tools)
endmacro()

foreach(tool tk-compile tk-opt tk-run)
  add_tool(${tool} bin ${TK_BUILD_DIR}/lib/lib${tool}-main.a)
endforeach()
add_tool(ld.lld libexec/tk ${CMAKE_CURRENT_BINARY_DIR}/libld.lld-main.a)

add_custom_command(OUTPUT Exports.ld
  COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/exports.sh ${CMAKE_NM} ${mains} > Exports.ld
  DEPENDS exports.sh ld.lld-main ${mains} VERBATIM)

foreach(name crtbeginS.o crtendS.o libc_nonshared.a libgcc.a)
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=${name}
    OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
  install(FILES ${path} DESTINATION libexec/tk COMPONENT tools)
endforeach()

# scripts/wheel gathers the licences of all these parts there.
install(DIRECTORY ${LLVM_INSTALL_PREFIX}/share/licenses OPTIONAL
  DESTINATION ${SKBUILD_METADATA_DIR} COMPONENT tools)

# The rest is as the build would install it.
foreach(folder python runtime runtime/onednn)
  install(CODE "include([==[${TK_BUILD_DIR}/${folder}/cmake_install.cmake]==])"
    ALL_COMPONENTS)
endforeach()
