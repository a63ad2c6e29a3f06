posed_test(world
  SOURCES continuity_test.cc foot_locks_test.cc pending_batches_test.cc posture_test.cc
          skinning_test.cc world_test.cc
  LIBRARIES posed::graph_stage posed::demo)

posed_test(rewind
  SOURCES contact_test.cc query_test.cc rewind_test.cc
  LIBRARIES posed::graph_stage posed::shooter_crowd)

posed_test(cloth
  SOURCES cloth_test.cc
  LIBRARIES posed::test_rigs)

# ThreadSanitizer cannot see how oneTBB synchronizes, and every sanitizer replaces operator new.
if(NOT POSED_SANITIZE STREQUAL "thread")
  target_sources(world_test PRIVATE random_commands_test.cc)
  target_link_libraries(world_test PRIVATE TBB::tbb)
endif()
if(NOT POSED_SANITIZE)
  posed_test(allocation
    SOURCES allocation_test.cc
    LIBRARIES posed::allocations posed::test_rigs posed::demo posed::shooter_crowd TBB::tbb)
endif()
