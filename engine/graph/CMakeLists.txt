posed_library(graph
  SOURCES arguments.cc character.cc event_cursor.cc field_set.cc graph.cc mixer.cc playhead.cc
          blend_map.cc compile.cc compile_blend_spaces.cc compile_body.cc compile_context.cc
          compile_flatten.cc compile_layers.cc compile_machines.cc compile_motion_sets.cc
          compile_takes.cc matching.cc motion_set.cc triangulation.cc
          blend_player.cc fader.cc machine_run.cc parameter_set.cc slot.cc voice.cc
          stack.cc stack_cut.cc stack_intent.cc stack_matching.cc stack_mixer.cc stack_slots.cc
          body_parts.cc fit_hitboxes.cc hitbox.cc stack_states.cc
  PUBLIC posed::matching posed::pose)
