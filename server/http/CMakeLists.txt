posed_library(http
  SOURCES bridge.cc gate.cc http_server.cc site.cc
  PUBLIC posed::access
  PRIVATE posed::proto absl::strings Boost::headers gRPC::grpc++ spdlog::spdlog)
# Beast takes longer than all the rest, so a change to those should not compile it again.
set_source_files_properties(http_server.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
