set(kernels check_kernel.cc joint_codes.cc quantizer_kernel.cc)

posed_library(wire
  SOURCES actor_state.cc body.cc frame_writer.cc quantizer.cc quantizer_plan.cc schema.cc
          schema_definition.cc stream_decoder.cc values.cc ${kernels}
  PUBLIC posed::pose
  PRIVATE hwy::hwy)

# The kernels are built like those of engine/pose, whose vector types they use.
get_target_property(definitions posed_pose COMPILE_DEFINITIONS)
set_source_files_properties(${kernels} PROPERTIES
  COMPILE_DEFINITIONS "${definitions}" COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)

target_sources(posed_wire PRIVATE
  pack.cc pack_cache.cc pack_clip.cc pack_shelf.cc pack_skeleton.cc
  recipe_capture.cc recipe_codec.cc recipe_numbers.cc recipe_operand.cc recipe_state.cc)
