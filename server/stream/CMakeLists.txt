posed_library(stream
  SOURCES broadcast.cc broadcasts.cc event_digest.cc interest.cc pose_coder.cc schema_book.cc
          shedding.cc spatial_index.cc view.cc watcher.cc
  PUBLIC posed::host posed::wire
  PRIVATE TBB::tbb)
