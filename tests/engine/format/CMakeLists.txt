posed_test(format
  SOURCES corpus_test.cc
  LIBRARIES posed::format posed::oracle meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json)
