posed_library(graph
  SOURCES arguments.cc character.cc mixer.cc playhead.cc
  PUBLIC posed::pose)
