posed_library(asset
  SOURCES additive.cc animation.cc bake.cc binding.cc block_encoder.cc block_source.cc clip.cc path_hash.cc pose_layout.cc
          skeleton.cc timeline.cc track.cc value.cc
  PUBLIC posed::core)
