# Headers that most files include are compiled once, and shared by the targets that are built alike.

set(standard_headers
    <algorithm> <array> <atomic> <chrono> <cmath> <deque> <filesystem> <functional> <map> <memory>
    <mutex> <optional> <set> <span> <string> <thread> <variant> <vector>
    <fmt/format.h> <glm/gtc/quaternion.hpp> <tl/expected.hpp>)

# Call it last: a precompiled header only fits the options that it was made with.
function(posed_share_headers target)
  # Generated code, and the little else that stands on nothing of Posed's, has other headers.
  get_target_property(libraries ${target} LINK_LIBRARIES)
  get_target_property(options ${target} COMPILE_OPTIONS)
  if(NOT libraries MATCHES "posed::" OR "-w" IN_LIST options OR CMAKE_DISABLE_PRECOMPILE_HEADERS)
    return()
  endif()
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    get_source_file_property(own_options ${source} COMPILE_OPTIONS)
    if(own_options)
      set_source_files_properties(${source} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
    endif()
  endforeach()

  set(holder posed_headers)
  set(headers ${standard_headers})
  set(needs fmt::fmt glm::glm tl::expected)
  if(libraries MATCHES "GTest::gmock")
    string(APPEND holder _gmock)
    list(APPEND headers <fstream> <future> <random> <gmock/gmock.h>)
    list(APPEND needs GTest::gmock)
  endif()
  if(libraries MATCHES "posed::(proto|convert|client|cli|peer|rpc|fuzz_targets)")
    string(APPEND holder _messages)
    list(APPEND headers <posed/v1/asset_service.pb.h> <posed/v1/stream_service.pb.h>
                        <posed/v1/world_service.pb.h>)
    list(APPEND needs posed_proto_headers)
  endif()
  set(levels ${options})
  list(FILTER levels INCLUDE REGEX "-O[0-9]")
  if(levels MATCHES "(O[0-9])>?$")
    string(APPEND holder _${CMAKE_MATCH_1})
  endif()

  if(NOT TARGET ${holder})
    set(empty ${PROJECT_BINARY_DIR}/${holder}.cc)
    file(CONFIGURE OUTPUT ${empty} CONTENT "")
    add_library(${holder} OBJECT EXCLUDE_FROM_ALL ${empty})
    set_target_properties(${holder} PROPERTIES COMPILE_OPTIONS "${options}" UNITY_BUILD OFF)
    target_link_libraries(${holder} PRIVATE ${needs})
    target_precompile_headers(${holder} PRIVATE ${headers})
    if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
      # Clang's holds the checkout's path, so it is never taken from a cache.
      set_target_properties(${holder} PROPERTIES CXX_COMPILER_LAUNCHER "")
      target_compile_options(${holder} PRIVATE "SHELL:-Xclang -fno-pch-timestamp")
    endif()
    add_dependencies(posed_precompiled ${holder})
  endif()
  target_precompile_headers(${target} REUSE_FROM ${holder})
endfunction()

add_custom_target(posed_precompiled)

# Shares them once the target's folder has said all about it.
function(posed_precompile target)
  cmake_language(EVAL CODE "cmake_language(DEFER CALL posed_share_headers ${target})")
endfunction()
