add_executable(posed_bench binding_bench.cc crowd.cc graph_bench.cc match_bench.cc pose_bench.cc wire_bench.cc)
target_link_libraries(posed_bench PRIVATE
  posed::accad posed::demo posed::format posed::gait_crowd posed::oracle posed::test_support posed::world
  benchmark::benchmark_main TBB::tbb)

# Only that every benchmark runs. Their figures are for people to read.
if(NOT POSED_SANITIZE)
  add_test(NAME bench.EveryBenchmarkRuns COMMAND posed_bench --benchmark_min_time=0.001)
  set_tests_properties(bench.EveryBenchmarkRuns PROPERTIES FAIL_REGULAR_EXPRESSION "ERROR OCCURRED")
endif()
