posed_library(pose
  SOURCES blend_kernel.cc evaluator.cc mask.cc mix_kernel.cc model_kernel.cc recipe.cc vector_target.cc
  PUBLIC posed::asset
  PRIVATE hwy::hwy)

# The kernels keep vectors in structs, which the sizeless vectors of SVE do not allow.
target_compile_definitions(posed_pose PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
set_source_files_properties(blend_kernel.cc mix_kernel.cc model_kernel.cc PROPERTIES
  COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
