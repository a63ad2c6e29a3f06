posed_library(rpc
  SOURCES actor_rights.cc asset_service.cc call.cc clip_queries.cc clip_service.cc
          daemon_service.cc directory.cc gatekeeper.cc listener.cc mesh_reactor.cc methods.cc
          pass.cc peer_service.cc port.cc recording_service.cc rpc_server.cc stepping.cc
          stream_service.cc subscribe_reactor.cc subscription_messages.cc upload.cc
          world_messages.cc world_service.cc
  PUBLIC posed::access posed::cluster posed::store posed::stream
  PRIVATE posed::convert posed::ops posed::proto_grpc absl::synchronization gRPC::grpc++_reflection
          OpenSSL::Crypto spdlog::spdlog)
set_source_files_properties(daemon_service.cc PROPERTIES
  COMPILE_DEFINITIONS POSED_VERSION="${PROJECT_VERSION}")
