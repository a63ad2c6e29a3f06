posed_library(store
  SOURCES asset_loader.cc asset_store.cc data_dir.cc disk_journal.cc file.cc
  PUBLIC posed::format posed::host
  PRIVATE spdlog::spdlog)
