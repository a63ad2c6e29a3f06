posed_library(rpc
  SOURCES asset_service.cc clip_queries.cc clip_service.cc daemon_service.cc mesh_reactor.cc
          recording_service.cc rpc_server.cc stepping.cc stream_service.cc subscribe_reactor.cc
          subscription_messages.cc upload.cc world_messages.cc world_service.cc
  PUBLIC posed::access posed::store posed::stream
  PRIVATE posed::convert posed::proto_grpc absl::synchronization gRPC::grpc++_reflection spdlog::spdlog)
set_source_files_properties(daemon_service.cc PROPERTIES
  COMPILE_DEFINITIONS POSED_VERSION="${PROJECT_VERSION}")
