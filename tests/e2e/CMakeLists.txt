posed_test(e2e
  SOURCES asset_test.cc clip_test.cc fixture.cc graph_test.cc stack_test.cc startup_test.cc
          stock_grpc_test.cc subscribe_test.cc watch_test.cc watch_events_test.cc world_test.cc
  LIBRARIES posed::client posed::format posed::oracle posed::proto_grpc posed::wire)
add_dependencies(e2e_test posed posectl)
