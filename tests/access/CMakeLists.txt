posed_test(access
  SOURCES actors_test.cc every_call_test.cc expiry_test.cc guarded.cc limits_test.cc pki.cc
          tls_test.cc token_test.cc ../e2e/fixture.cc ../e2e/web_client.cc
  LIBRARIES posed::access posed::client posed::format posed::proto_grpc absl::strings
            cpp-jwt::cpp-jwt OpenSSL::SSL)
add_dependencies(access_test posed posectl)
target_compile_definitions(access_test PRIVATE
  POSED_SCRIPT="${PROJECT_SOURCE_DIR}/tests/scripts/ping_pong.yaml")
