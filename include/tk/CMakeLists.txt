add_subdirectory(Conversion/ExpandMath)
add_subdirectory(Dialect/Tk/IR)
