add_subdirectory(tk-opt)
add_subdirectory(tk-run)
