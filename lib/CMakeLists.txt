add_subdirectory(Dialect/Tk/IR)
add_subdirectory(Target)
