posed_library(http
  SOURCES bridge.cc bridge_socket.cc connection.cc gate.cc http_server.cc sign_in.cc site.cc
          transport.cc
  PUBLIC posed::access
  PRIVATE posed::proto absl::any_invocable absl::strings Boost::headers gRPC::grpc++ OpenSSL::SSL
          spdlog::spdlog)
# Beast takes longer than all the rest, so a change to those should not compile it again.
set_target_properties(posed_http PROPERTIES UNITY_BUILD_MODE GROUP)
set_source_files_properties(bridge_socket.cc connection.cc http_server.cc
                            PROPERTIES UNITY_GROUP beast)
set_source_files_properties(bridge.cc gate.cc sign_in.cc site.cc PROPERTIES UNITY_GROUP rest)
