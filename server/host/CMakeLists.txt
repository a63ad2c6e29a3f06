posed_library(host
  SOURCES actor_quota.cc address.cc event_log.cc executor.cc frame_pool.cc outbox.cc simulation.cc
          tenure.cc tick_schedule.cc world_host.cc world_host_relay.cc world_host_step.cc
          world_registry.cc world_seed.cc
  PUBLIC posed::record
  PRIVATE Boost::headers spdlog::spdlog Threads::Threads)

# g++ warns that ThreadSanitizer ignores Asio's fences. Locks, which it follows, order the tasks.
if(POSED_SANITIZE MATCHES "thread" AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set_source_files_properties(executor.cc PROPERTIES COMPILE_OPTIONS -Wno-tsan)
endif()
