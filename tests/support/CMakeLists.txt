posed_library(test_support
  SOURCES corpus.cc scratch_folder.cc
  PUBLIC posed::core)

posed_library(oracle
  SOURCES oracle.cc
  PUBLIC posed::asset)
