add_subdirectory(store)
add_subdirectory(host)
add_subdirectory(stream)
add_subdirectory(ops)

if(POSED_WITH_GRPC)
  add_subdirectory(access)
  add_subdirectory(cluster)
  add_subdirectory(rpc)
  add_subdirectory(http)
  set(flags flags/access_flags.cc flags/cluster_flags.cc flags/daemon_flags.cc flags/http_flags.cc
            flags/settings.cc main.cc)
  set(daemon daemon.cc demo.cc director.cc)
  add_executable(posed ${flags} ${daemon})
  # CLI11 takes longer than all the rest, so a change to those should not compile it again.
  set_target_properties(posed PROPERTIES UNITY_BUILD_MODE GROUP)
  set_source_files_properties(${flags} PROPERTIES UNITY_GROUP flags)
  set_source_files_properties(${daemon} PROPERTIES UNITY_GROUP daemon)
  target_compile_definitions(posed PRIVATE POSED_VERSION="${PROJECT_VERSION}")
  target_link_libraries(posed PRIVATE posed::rpc posed::http posed::demo posed::metrics
                                      CLI11::CLI11 spdlog::spdlog TBB::tbb)
  posed_precompile(posed)
endif()
