add_subdirectory(core)
add_subdirectory(asset)
add_subdirectory(format)
add_subdirectory(demo)
