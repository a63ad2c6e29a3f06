posed_library(asset
  SOURCES actor_binding.cc additive.cc animation.cc appearance.cc bake.cc baked_clip.cc basis.cc
          binding.cc block_encoder.cc block_source.cc clip.cc clip_edit.cc clip_edit_keys.cc
          clip_time.cc event_track.cc graph_source.cc knots.cc marker_list.cc mesh.cc path_hash.cc
          pose_layout.cc property.cc root_extraction.cc root_track.cc skeleton.cc strain.cc
          target_matching.cc timeline.cc track.cc trim.cc value.cc
  PUBLIC posed::core)
