set(kernels blend_kernel.cc gap_kernel.cc local_kernel.cc mix_kernel.cc model_kernel.cc
            reach_kernel.cc)

posed_library(pose
  SOURCES adjustments.cc evaluator.cc gap.cc mask.cc recipe.cc reversal.cc skinning.cc steps.cc
          vector_target.cc ${kernels}
  PUBLIC posed::asset
  PRIVATE hwy::hwy)

# The kernels keep vectors in structs, which the sizeless vectors of SVE do not allow. A
# processor with SSSE3 and no SSE4 is too rare to be worth a target, and gets the scalar kernels.
target_compile_definitions(posed_pose PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
set_source_files_properties(${kernels} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
