posed_test(core
  SOURCES math_test.cc text_test.cc time_test.cc
  LIBRARIES posed::core)
