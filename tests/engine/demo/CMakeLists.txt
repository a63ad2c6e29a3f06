posed_test(demo
  SOURCES gait_test.cc mannequin_test.cc
  LIBRARIES posed::demo posed::oracle)
