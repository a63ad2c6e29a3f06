posed_library(asset
  SOURCES actor_binding.cc additive.cc animation.cc bake.cc basis.cc binding.cc block_encoder.cc
          block_source.cc clip.cc clip_edit.cc clip_edit_keys.cc event_track.cc knots.cc
          marker_list.cc path_hash.cc pose_layout.cc property.cc root_extraction.cc root_track.cc
          skeleton.cc target_matching.cc timeline.cc track.cc trim.cc value.cc
          baked_clip.cc clip_time.cc graph_source.cc mesh.cc strain.cc appearance.cc
  PUBLIC posed::core)
