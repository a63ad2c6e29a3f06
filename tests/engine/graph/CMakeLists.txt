posed_test(graph
  SOURCES additive_test.cc events_test.cc fields_test.cc mixer_test.cc root_motion_test.cc
  LIBRARIES posed::test_rigs posed::format)
