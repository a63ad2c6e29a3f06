posed_test(matching
  SOURCES database_test.cc index_test.cc mirror_test.cc
  LIBRARIES posed::matching posed::demo posed::format posed::pose posed::oracle)
