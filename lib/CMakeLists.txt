add_subdirectory(Conversion/Common)
add_subdirectory(Conversion/ExpandMath)
add_subdirectory(Dialect/Tk/IR)
add_subdirectory(Target)
