add_executable(game_server game_server.cc)
target_link_libraries(game_server PRIVATE posed::client)
set_target_properties(game_server PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
