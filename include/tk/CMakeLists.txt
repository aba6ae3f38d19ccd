add_subdirectory(Conversion/ExpandMath)
add_subdirectory(Conversion/TkToLLVM)
add_subdirectory(Dialect/Tk/IR)
add_subdirectory(Pipelines)
