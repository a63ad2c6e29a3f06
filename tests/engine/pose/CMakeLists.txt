posed_test(pose
  SOURCES evaluator_test.cc
  LIBRARIES posed::test_rigs posed::format)
