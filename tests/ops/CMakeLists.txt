posed_test(ops
  SOURCES ../e2e/fixture.cc ../e2e/web_client.cc config_test.cc monitoring_test.cc
          operator_limits_test.cc
  LIBRARIES posed::client posed::format nlohmann_json::nlohmann_json)
target_compile_definitions(ops_test PRIVATE POSED_DAEMON="$<TARGET_FILE:posed>"
  POSED_ROOT="${PROJECT_SOURCE_DIR}")
add_dependencies(ops_test posed posectl)
