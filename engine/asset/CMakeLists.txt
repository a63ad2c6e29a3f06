posed_library(asset
  SOURCES animation.cc bake.cc binding.cc block_encoder.cc block_source.cc clip.cc pose_layout.cc
          skeleton.cc timeline.cc track.cc
  PUBLIC posed::core)
