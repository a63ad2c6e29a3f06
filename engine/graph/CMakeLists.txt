posed_library(graph
  SOURCES arguments.cc character.cc event_cursor.cc field_set.cc graph.cc mixer.cc playhead.cc
          blend_map.cc compile.cc compile_blend_spaces.cc compile_body.cc compile_context.cc
          compile_flatten.cc compile_layers.cc compile_machines.cc triangulation.cc
  PUBLIC posed::pose)
