add_subdirectory(Dialect/Tk/IR)
