posed_library(client
  SOURCES batch.cc batch_matching.cc batch_stack.cc client.cc connection.cc frame_joiner.cc
          motion.cc pose.cc watcher.cc
  PUBLIC posed::proto tl::expected
  PRIVATE posed::proto_grpc fmt::fmt)
target_include_directories(posed_client
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
