posed_library(test_support
  SOURCES corpus.cc process.cc scratch_folder.cc
  PUBLIC posed::core
  PRIVATE GTest::gtest)

posed_library(oracle
  SOURCES oracle.cc
  PUBLIC posed::asset)

posed_library(test_rigs
  SOURCES rigs.cc
  PUBLIC posed::oracle posed::world)
