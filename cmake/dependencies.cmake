# Every dependency comes from the system. `dev` holds the names of Debian's packages.

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

find_package(Boost 1.81 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(glm CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(meshoptimizer CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(TBB CONFIG REQUIRED)
find_package(tl-expected CONFIG REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-cpp)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

if(POSED_WITH_GRPC OR POSED_FUZZ)
  find_package(Protobuf REQUIRED) # Debian ships no config file for it.
  find_package(gRPC CONFIG REQUIRED)
endif()

if(POSED_WITH_GRPC)
  find_package(CLI11 CONFIG REQUIRED)
  find_package(absl CONFIG REQUIRED)
  find_package(OpenSSL REQUIRED)
  find_package(cpp-jwt CONFIG REQUIRED)
  pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)
endif()

if(POSED_BUILD_TESTS)
  find_package(benchmark CONFIG REQUIRED)
  find_package(GTest CONFIG REQUIRED)
endif()
