posed_library(wire
  SOURCES schema.cc
  PUBLIC posed::pose)
