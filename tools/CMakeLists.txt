add_subdirectory(tk-opt)
