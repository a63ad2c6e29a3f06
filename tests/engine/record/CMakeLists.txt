posed_test(record
  SOURCES encoding_test.cc forgery_test.cc replay_test.cc snapshot_test.cc
  LIBRARIES posed::graph_stage posed::record Boost::headers)

# It has no threads, but that preset's compiler is another than the one that wrote the folders.
posed_test(stored THREADED
  SOURCES stored_test.cc
  LIBRARIES posed::graph_stage posed::record)
target_compile_definitions(stored_test
  PRIVATE POSED_STORED_FOLDERS="${PROJECT_SOURCE_DIR}/tests/stored")
