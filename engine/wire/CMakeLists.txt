posed_library(wire
  SOURCES actor_state.cc body.cc frame_writer.cc joint_codes.cc pose_error.cc quantizer.cc
          quantizer_kernel.cc quantizer_plan.cc schema.cc schema_definition.cc stream_decoder.cc
          values.cc
  PUBLIC posed::pose
  PRIVATE hwy::hwy)

# The kernel is built like those of engine/pose, whose vector types it uses.
get_target_property(definitions posed_pose COMPILE_DEFINITIONS)
set_source_files_properties(quantizer_kernel.cc PROPERTIES
  COMPILE_DEFINITIONS "${definitions}" COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)

target_sources(posed_wire PRIVATE
  pack.cc pack_cache.cc pack_clip.cc pack_shelf.cc pack_skeleton.cc
  recipe_capture.cc recipe_codec.cc recipe_numbers.cc recipe_operand.cc recipe_state.cc)
