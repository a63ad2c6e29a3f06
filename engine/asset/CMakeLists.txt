posed_library(asset
  SOURCES actor_binding.cc additive.cc animation.cc bake.cc binding.cc block_encoder.cc block_source.cc clip.cc
          event_track.cc knots.cc path_hash.cc pose_layout.cc root_extraction.cc root_track.cc
          skeleton.cc timeline.cc track.cc value.cc
          basis.cc trim.cc
          clip_edit.cc clip_edit_keys.cc marker_list.cc property.cc
  PUBLIC posed::core)
