set(messages types shape clip clip_edit graph event matching stack_state actor stack_command
    procedural_command command subscription query bridge)
set(services asset_service clip_service daemon_service world_service stream_service
    recording_service)

set(generated_dir ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated_dir})

foreach(name IN LISTS messages services)
  list(APPEND all_protos ${CMAKE_CURRENT_SOURCE_DIR}/posed/v1/${name}.proto)
endforeach()

foreach(name IN LISTS messages services)
  set(stem ${generated_dir}/posed/v1/${name})
  set(outputs ${stem}.pb.cc ${stem}.pb.h)
  set(flags --cpp_out=${generated_dir})
  list(APPEND message_sources ${stem}.pb.cc)
  if(name IN_LIST services)
    list(APPEND outputs ${stem}.grpc.pb.cc ${stem}.grpc.pb.h)
    list(APPEND flags --grpc_out=${generated_dir}
         --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
    list(APPEND service_sources ${stem}.grpc.pb.cc)
  endif()
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} ${flags} posed/v1/${name}.proto
    DEPENDS ${all_protos}
    COMMENT "Generating ${name}.proto"
    VERBATIM)
endforeach()

add_custom_target(posed_proto_sources DEPENDS ${message_sources} ${service_sources})

# For precompiled headers, which need not wait for the messages to be compiled.
add_library(posed_proto_headers INTERFACE)
target_include_directories(posed_proto_headers SYSTEM INTERFACE ${generated_dir})
target_link_libraries(posed_proto_headers INTERFACE protobuf::libprotobuf)
add_dependencies(posed_proto_headers posed_proto_sources)

# The messages stand apart from the services, so that most files need no gRPC headers.
posed_library(proto SOURCES ${message_sources} PUBLIC protobuf::libprotobuf)
target_include_directories(posed_proto SYSTEM PUBLIC $<BUILD_INTERFACE:${generated_dir}>)
posed_library(proto_grpc SOURCES ${service_sources} PUBLIC posed::proto gRPC::grpc++)
add_dependencies(posed_proto posed_proto_sources)
set_target_properties(posed_proto PROPERTIES UNITY_BUILD OFF) # protoc reuses its private names.
target_compile_options(posed_proto PRIVATE -w)
target_compile_options(posed_proto_grpc PRIVATE -w)

add_subdirectory(convert)
add_subdirectory(token)
