posed_library(stream
  SOURCES watcher.cc
  PUBLIC posed::host)
