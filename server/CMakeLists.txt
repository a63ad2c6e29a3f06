add_subdirectory(store)
add_subdirectory(host)
add_subdirectory(stream)

if(POSED_WITH_GRPC)
  add_subdirectory(rpc)
  add_subdirectory(http)
  add_executable(posed daemon.cc demo.cc director.cc main.cc)
  target_compile_definitions(posed PRIVATE POSED_VERSION="${PROJECT_VERSION}")
  target_link_libraries(posed PRIVATE posed::rpc posed::http posed::demo CLI11::CLI11
                                      spdlog::spdlog TBB::tbb)
endif()
