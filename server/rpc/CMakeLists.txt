posed_library(rpc
  SOURCES asset_service.cc clip_queries.cc clip_service.cc rpc_server.cc stream_service.cc upload.cc
          world_service.cc
  PUBLIC posed::store posed::stream
  PRIVATE posed::convert posed::proto_grpc gRPC::grpc++_reflection spdlog::spdlog)
