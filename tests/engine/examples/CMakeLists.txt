posed_test(examples
  SOURCES accad_test.cc examples_test.cc
  LIBRARIES posed::accad posed::format posed::test_rigs)
target_compile_definitions(examples_test PRIVATE POSED_DOCS="${PROJECT_SOURCE_DIR}/docs")
