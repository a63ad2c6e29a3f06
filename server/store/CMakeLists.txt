posed_library(store
  SOURCES asset_loader.cc asset_store.cc
  PUBLIC posed::graph posed::format
  PRIVATE spdlog::spdlog)
