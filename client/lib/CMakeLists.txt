posed_library(client
  SOURCES actor.cc batch.cc batch_matching.cc batch_stack.cc client.cc connection.cc dial.cc
          draft_file.cc frame_joiner.cc inbox.cc interpolator.cc link.cc motion.cc pack_store.cc
          pose.cc query.cc recording.cc rig.cc router.cc step_call.cc stepper.cc subscription.cc
          timing.cc view.cc watcher.cc
  PUBLIC posed::proto tl::expected
  PRIVATE posed::proto_grpc posed::wire absl::strings fmt::fmt Threads::Threads)
target_include_directories(posed_client
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
