posed_test(client
  SOURCES client_test.cc
  LIBRARIES posed::client)
add_dependencies(client_test posed)

posed_test(subscription
  SOURCES subscription_parts_test.cc subscription_poses_test.cc subscription_test.cc
          ../e2e/fixture.cc
  LIBRARIES posed::client posed::format posed::wire)
add_dependencies(subscription_test posed)

posed_test(posectl
  SOURCES cli_parts_test.cc posectl_clip_test.cc posectl_graph_test.cc posectl_matching_test.cc
          posectl_test.cc
  LIBRARIES posed::accad posed::cli posed::demo nlohmann_json::nlohmann_json)
add_dependencies(posectl_test posed posectl)

posed_test(load
  SOURCES load_checks_test.cc load_judgement_test.cc load_test.cc
  LIBRARIES posed::cli nlohmann_json::nlohmann_json)
add_dependencies(load_test posed posectl)

posed_test(script
  SOURCES script_test.cc
  LIBRARIES nlohmann_json::nlohmann_json)
target_compile_definitions(script_test PRIVATE POSED_SCRIPTS="${PROJECT_SOURCE_DIR}/tests/scripts")
add_dependencies(script_test posed posectl)

posed_test(posectl_mesh
  SOURCES posectl_mesh_test.cc ../engine/format/gltf_builder.cc
  LIBRARIES posed::format nlohmann_json::nlohmann_json)
add_dependencies(posectl_mesh_test posed posectl)

posed_test(tutorial
  SOURCES tutorial_test.cc)
target_compile_definitions(tutorial_test PRIVATE POSED_DOCS="${PROJECT_SOURCE_DIR}/docs"
                                                 POSED_BIN="$<TARGET_FILE_DIR:posectl>")
add_dependencies(tutorial_test posed posectl)
