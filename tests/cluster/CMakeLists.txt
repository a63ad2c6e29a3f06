posed_test(cluster
  SOURCES ../access/guarded.cc ../access/pki.cc ../e2e/fixture.cc ../e2e/relay.cc
          ../e2e/web_client.cc fixture.cc namespace_test.cc placement_test.cc
          relay_test.cc secured_test.cc
  LIBRARIES posed::client posed::cluster posed::format posed::proto_grpc absl::strings
            nlohmann_json::nlohmann_json OpenSSL::Crypto)
add_dependencies(cluster_test posed posectl)

# These hold a recovery to its promised time, so nothing else runs beside them.
posed_test(failover ALONE
  SOURCES ../e2e/fixture.cc ../e2e/relay.cc fixture.cc failover_test.cc
  LIBRARIES posed::client posed::format posed::proto_grpc)
add_dependencies(failover_test posed posectl)
