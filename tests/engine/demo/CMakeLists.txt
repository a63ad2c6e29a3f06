posed_test(demo
  SOURCES gait_test.cc graph_test.cc mannequin_test.cc
  LIBRARIES posed::demo posed::test_rigs)
