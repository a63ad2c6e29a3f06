posed_library(test_support
  SOURCES corpus.cc held_port.cc process.cc scratch_folder.cc
  PUBLIC posed::core
  PRIVATE GTest::gtest)

posed_library(allocations
  SOURCES allocations.cc)

posed_library(oracle
  SOURCES oracle.cc recipe_oracle.cc
  PUBLIC posed::pose)

posed_library(pose_error
  SOURCES pose_error.cc
  PUBLIC posed::wire)

posed_library(test_rigs
  SOURCES rigs.cc
  PUBLIC posed::oracle posed::world)

posed_library(graph_stage
  SOURCES graph_stage.cc
  PUBLIC posed::test_rigs posed::format GTest::gtest)

posed_library(accad
  SOURCES accad.cc
  PUBLIC posed::format posed::test_support
  PRIVATE GTest::gtest)
target_compile_definitions(posed_accad PRIVATE POSED_DOCS="${PROJECT_SOURCE_DIR}/docs")

posed_library(gait_crowd
  SOURCES gait_crowd.cc
  PUBLIC posed::wire posed::world)

posed_library(shooter_crowd
  SOURCES shooter_crowd.cc
  PUBLIC posed::world
  PRIVATE posed::demo)
