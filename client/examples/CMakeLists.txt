add_executable(game_server game_server.cc)
target_link_libraries(game_server PRIVATE posed::client)
set_target_properties(game_server PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)

# Its own project builds it against an installed Posed. This target is for lint and editors.
add_library(walk_and_jump OBJECT EXCLUDE_FROM_ALL cpp/walk_and_jump.cc)
target_link_libraries(walk_and_jump PRIVATE posed::client)
