posed_test(e2e
  SOURCES asset_test.cc clip_test.cc fixture.cc graph_test.cc process_test.cc stack_test.cc
          startup_test.cc stock_grpc_test.cc subscribe_test.cc watch_test.cc watch_events_test.cc
          world_test.cc
  LIBRARIES posed::client posed::format posed::oracle posed::proto_grpc posed::wire)
add_dependencies(e2e_test posed posectl)

posed_test(authority
  SOURCES crash_test.cc data_dir_test.cc fixture.cc recording_test.cc relay.cc rewind_test.cc
          stepping_test.cc
  LIBRARIES posed::cli posed::demo posed::format nlohmann_json::nlohmann_json)
target_compile_definitions(authority_test PRIVATE POSED_GAME_SERVER="$<TARGET_FILE:game_server>"
  POSED_STORED_FOLDERS="${PROJECT_SOURCE_DIR}/tests/stored")
add_dependencies(authority_test game_server posed posectl)

posed_test(http
  SOURCES bridge_test.cc fixture.cc http_test.cc mesh_test.cc web_client.cc
  LIBRARIES posed::client posed::format posed::pose)
target_compile_definitions(http_test PRIVATE POSED_DAEMON="$<TARGET_FILE:posed>")
add_dependencies(http_test posed posectl)
