# The two kinds of target that folders declare.

include(GoogleTest)

# posed_library(core SOURCES ... PUBLIC ... PRIVATE ...) makes posed::core.
function(posed_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  add_library(posed_${name} STATIC ${arg_SOURCES})
  add_library(posed::${name} ALIAS posed_${name})
  target_include_directories(posed_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_link_libraries(posed_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  posed_precompile(posed_${name})
endfunction()

# posed_test(core SOURCES ... LIBRARIES ...) makes core_test and gives its cases to CTest.
# ThreadSanitizer builds only those marked THREADED, since it can find nothing in the others.
# No test runs beside those marked ALONE.
function(posed_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "THREADED;ALONE" "" "SOURCES;LIBRARIES")
  add_executable(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE ${arg_LIBRARIES} posed::test_support GTest::gmock_main)
  # Test bodies take far longer to optimize than to run.
  target_compile_options(${name}_test PRIVATE -O0)
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)
  if(POSED_SANITIZE STREQUAL "thread" AND NOT arg_THREADED)
    set_target_properties(${name}_test PROPERTIES EXCLUDE_FROM_ALL ON)
    return()
  endif()
  posed_precompile(${name}_test)
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       TEST_PREFIX ${name}. NO_PRETTY_VALUES
                       PROPERTIES TIMEOUT 1200 RUN_SERIAL ${arg_ALONE})
endfunction()
