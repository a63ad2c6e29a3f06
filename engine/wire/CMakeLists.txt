posed_library(wire
  SOURCES schema.cc
  PUBLIC posed::pose)

target_sources(posed_wire PRIVATE
  pack.cc pack_cache.cc pack_clip.cc pack_shelf.cc pack_skeleton.cc
  recipe_capture.cc recipe_codec.cc recipe_numbers.cc recipe_operand.cc recipe_state.cc)
