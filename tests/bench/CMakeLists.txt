add_executable(posed_bench
  binding_bench.cc crowd.cc graph_bench.cc match_bench.cc pose_bench.cc rewind_bench.cc
  wire_bench.cc)
target_link_libraries(posed_bench PRIVATE
  posed::accad posed::demo posed::format posed::gait_crowd posed::oracle posed::test_support
  posed::shooter_crowd posed::stream posed::world benchmark::benchmark_main TBB::tbb)
posed_precompile(posed_bench)
# A benchmark's code must not depend on which others it was compiled with.
set_target_properties(posed_bench PROPERTIES UNITY_BUILD OFF)

if(POSED_WITH_GRPC)
  add_executable(bare_writer bare_writer.cc)
  target_link_libraries(bare_writer PRIVATE posed::proto_grpc absl::synchronization)
  set_target_properties(bare_writer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)

  target_sources(posed_bench PRIVATE subscriber_bench.cc)
  target_link_libraries(posed_bench PRIVATE posed::proto_grpc)
  set_source_files_properties(subscriber_bench.cc PROPERTIES
    COMPILE_DEFINITIONS POSED_BARE_WRITER="${PROJECT_BINARY_DIR}/test/bare_writer")
  add_dependencies(posed_bench bare_writer posed posectl)

  add_executable(bare_echo bare_echo.cc)
  target_link_libraries(bare_echo PRIVATE posed::proto_grpc absl::synchronization)
  set_target_properties(bare_echo PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)

  target_sources(posed_bench PRIVATE step_bench.cc)
  target_link_libraries(posed_bench PRIVATE posed::cli absl::synchronization)
  set_source_files_properties(step_bench.cc PROPERTIES
    COMPILE_DEFINITIONS POSED_BARE_ECHO="${PROJECT_BINARY_DIR}/test/bare_echo")
  add_dependencies(posed_bench bare_echo)
endif()

# Only that every benchmark runs. Their figures are for people to read.
add_test(NAME bench.EveryBenchmarkRuns COMMAND posed_bench --benchmark_min_time=0.001)
set_tests_properties(bench.EveryBenchmarkRuns PROPERTIES FAIL_REGULAR_EXPRESSION "ERROR OCCURRED")
