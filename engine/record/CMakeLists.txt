posed_library(record
  SOURCES asset_file.cc block.cc checkpoint_check.cc checkpoint_pack.cc checkpoint_unpack.cc
          data_folder.cc feed.cc graph_check.cc log.cc parts.cc recorder.cc recording.cc
          recording_writer.cc replay.cc take.cc
  PUBLIC posed::world
  PRIVATE Boost::headers PkgConfig::xxhash PkgConfig::zstd)

# Under a sanitizer, its templates take far longer to optimize than to run.
if(POSED_SANITIZE AND NOT POSED_FUZZ)
  target_compile_options(posed_record PRIVATE -O0)
endif()
