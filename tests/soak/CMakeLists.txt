add_executable(posed_soak churn.cc main.cc)
target_link_libraries(posed_soak PRIVATE posed::client posed::test_support)
set_target_properties(posed_soak PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test)
add_dependencies(posed_soak posed)

# Only that all of the churn works. So short a run is not judged.
add_test(NAME soak.EveryKindOfChurnRuns COMMAND posed_soak 0.1)
