posed_test(graph
  SOURCES mixer_test.cc
  LIBRARIES posed::test_rigs)
