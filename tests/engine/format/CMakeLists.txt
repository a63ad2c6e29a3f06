posed_test(format
  SOURCES bvh_test.cc corpus_test.cc damage_test.cc file_set_test.cc gltf_animation_test.cc
          gltf_builder.cc gltf_container_test.cc gltf_skeleton_test.cc import_test.cc
          gltf_pointer_test.cc meshopt_test.cc yaml_test.cc
  LIBRARIES posed::format posed::oracle meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json)
posed_test(convert
  SOURCES export_test.cc tml_checker.cc tml_reader_test.cc tml_vectors_test.cc tml_writer_test.cc
  LIBRARIES posed::format posed::oracle posed::test_rigs)
posed_test(character
  SOURCES character_refusal_test.cc character_rest_test.cc character_test.cc
  LIBRARIES posed::format)
target_compile_definitions(character_test PRIVATE POSED_DOCS="${PROJECT_SOURCE_DIR}/docs")
posed_test(character_graph
  SOURCES character_graph_test.cc
  LIBRARIES posed::format posed::graph)
target_compile_definitions(character_graph_test PRIVATE POSED_DOCS="${PROJECT_SOURCE_DIR}/docs")
posed_test(mesh THREADED
  SOURCES gltf_builder.cc mesh_corpus_test.cc mesh_test.cc
  LIBRARIES posed::format posed::pose nlohmann_json::nlohmann_json)
