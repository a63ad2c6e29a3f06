# find_package(posed) gives posed::client. The other targets are its static dependencies.

include(CMakeFindDependencyMacro)

find_dependency(Threads)
find_dependency(fmt CONFIG)
find_dependency(glm CONFIG)
find_dependency(hwy CONFIG)
find_dependency(tl-expected CONFIG)
find_dependency(Protobuf)
find_dependency(gRPC CONFIG)
find_dependency(absl CONFIG)
find_dependency(PkgConfig)
pkg_check_modules(xxhash REQUIRED QUIET IMPORTED_TARGET libxxhash)

include(${CMAKE_CURRENT_LIST_DIR}/posed-targets.cmake)
