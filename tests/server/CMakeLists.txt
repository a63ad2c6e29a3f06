# Free of gRPC, and with worlds too small for oneTBB, so that ThreadSanitizer can follow it all.
posed_test(server THREADED
  SOURCES asset_store_test.cc broadcast_test.cc event_log_test.cc storage_test.cc
          tenure_test.cc tick_schedule_test.cc watcher_test.cc world_host_test.cc
  LIBRARIES posed::store posed::stream)

posed_test(overload THREADED
  SOURCES executor_test.cc limits_test.cc log_test.cc shedding_test.cc watchdog_test.cc
  LIBRARIES posed::demo posed::ops posed::store posed::stream spdlog::spdlog)
