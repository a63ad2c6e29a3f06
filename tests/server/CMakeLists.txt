# Free of gRPC, and with worlds too small for oneTBB, so that ThreadSanitizer can follow it all.
posed_test(server THREADED
  SOURCES asset_store_test.cc broadcast_test.cc event_log_test.cc storage_test.cc tick_schedule_test.cc
          watcher_test.cc world_host_test.cc
  LIBRARIES posed::store posed::stream)
