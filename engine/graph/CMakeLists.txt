posed_library(graph
  SOURCES arguments.cc character.cc event_cursor.cc field_set.cc graph.cc mixer.cc playhead.cc
  PUBLIC posed::pose)
