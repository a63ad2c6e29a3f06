posed_library(fuzz_targets
  SOURCES character_target.cc checks.cc clip_targets.cc commands_target.cc frames_target.cc
          gltf_target.cc input.cc mutate_message.cc recording_target.cc subjects.cc
          ../engine/format/gltf_builder.cc ../engine/wire/pose_link.cc ../engine/wire/recipe_link.cc
  PUBLIC posed::core
  PRIVATE posed::convert posed::graph_stage posed::pose_error posed::record posed::test_support
          posed::wire GTest::gmock meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json)
target_compile_definitions(posed_fuzz_targets PUBLIC POSED_SOURCE="${PROJECT_SOURCE_DIR}")
target_compile_options(posed_fuzz_targets PRIVATE -O0)
# The helpers of the glTF tests and those of the wire's both have a test::Bytes.
set_target_properties(posed_fuzz_targets PROPERTIES UNITY_BUILD_MODE GROUP)
set_source_files_properties(character_target.cc checks.cc clip_targets.cc gltf_target.cc input.cc
                            subjects.cc ../engine/format/gltf_builder.cc
                            PROPERTIES UNITY_GROUP files)
set_source_files_properties(commands_target.cc frames_target.cc mutate_message.cc
                            recording_target.cc ../engine/wire/pose_link.cc
                            ../engine/wire/recipe_link.cc PROPERTIES UNITY_GROUP bytes)

posed_test(fuzz SOURCES fuzz_test.cc LIBRARIES posed::fuzz_targets)

# Only the fuzz preset can link it, but lint looks for it in another.
add_executable(posed_fuzz EXCLUDE_FROM_ALL main.cc)
target_link_libraries(posed_fuzz PRIVATE posed::fuzz_targets)
if(POSED_FUZZ)
  target_link_options(posed_fuzz PRIVATE -fsanitize=fuzzer)
  # Their coverage is of no interest, and the messages take minutes to instrument.
  target_compile_options(posed_fuzz_targets PRIVATE -fno-sanitize=fuzzer-no-link)
  target_compile_options(posed_proto PRIVATE -O0 -fno-sanitize=all)
endif()
