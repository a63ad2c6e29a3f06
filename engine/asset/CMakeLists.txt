posed_library(asset
  SOURCES clip.cc skeleton.cc track.cc
  PUBLIC posed::core)
