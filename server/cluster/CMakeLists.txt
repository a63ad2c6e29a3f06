set(generated_dir ${PROJECT_BINARY_DIR}/generated)
foreach(name IN ITEMS etcd peer)
  set(stem ${generated_dir}/server/cluster/${name})
  list(APPEND generated_sources ${stem}.pb.cc ${stem}.grpc.pb.cc)
  add_custom_command(
    OUTPUT ${stem}.pb.cc ${stem}.pb.h ${stem}.grpc.pb.cc ${stem}.grpc.pb.h
    COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR}/proto -I ${PROJECT_SOURCE_DIR}
            --cpp_out=${generated_dir} --grpc_out=${generated_dir}
            --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>
            server/cluster/${name}.proto
    DEPENDS ${name}.proto
    COMMENT "Generating ${name}.proto"
    VERBATIM)
  set_source_files_properties(${stem}.pb.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endforeach()
add_custom_target(posed_peer_sources DEPENDS ${generated_sources})
add_dependencies(posed_proto_sources posed_peer_sources)

posed_library(peer SOURCES ${generated_sources} PUBLIC posed::proto gRPC::grpc++)
target_compile_options(posed_peer PRIVATE -w)

posed_library(cluster
  SOURCES asset_shelf.cc census.cc cluster.cc etcd.cc holdings.cc membership.cc peers.cc
          placement.cc relays.cc roster.cc shared_assets.cc steward.cc
  PUBLIC posed::access posed::peer posed::store
  PRIVATE absl::strings spdlog::spdlog)
