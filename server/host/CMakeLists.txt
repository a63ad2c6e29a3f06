posed_library(host
  SOURCES executor.cc frame_pool.cc tick_schedule.cc world_host.cc world_registry.cc
  PUBLIC posed::world
  PRIVATE Boost::headers spdlog::spdlog Threads::Threads)
