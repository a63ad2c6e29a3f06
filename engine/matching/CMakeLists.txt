posed_library(matching
  SOURCES box_tree.cc database.cc database_build.cc database_source.cc index.cc
          intent.cc joint_paths.cc matcher.cc mirror.cc principal_axes.cc search_kernel.cc
          stretch.cc stride.cc
  PUBLIC posed::asset
  PRIVATE hwy::hwy)

# The same vector targets as the pose kernels, so that UseVectorTarget switches both.
target_compile_definitions(posed_matching PRIVATE $<TARGET_PROPERTY:posed_pose,COMPILE_DEFINITIONS>)
set_source_files_properties(principal_axes.cc search_kernel.cc
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
