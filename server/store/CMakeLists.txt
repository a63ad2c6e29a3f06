posed_library(store
  SOURCES asset_ledger.cc asset_loader.cc asset_store.cc data_dir.cc disk_journal.cc fence.cc
          file.cc
  PUBLIC posed::format posed::host
  PRIVATE spdlog::spdlog)
