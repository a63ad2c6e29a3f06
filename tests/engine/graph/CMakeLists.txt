posed_test(graph
  SOURCES additive_test.cc events_test.cc fields_test.cc mixer_test.cc root_motion_test.cc
  LIBRARIES posed::test_rigs posed::format)
posed_test(compile
  SOURCES blend_map_test.cc compile_blend_space_test.cc compile_machine_test.cc
          compile_motion_set_test.cc compile_test.cc
  LIBRARIES posed::graph posed::format)

posed_test(stack
  SOURCES blend_player_test.cc inertialization_test.cc layer_test.cc machine_run_test.cc
          matching_test.cc one_shot_test.cc
  LIBRARIES posed::graph_stage)

posed_test(hitbox
  SOURCES hitbox_test.cc
  LIBRARIES posed::accad posed::demo posed::world)
