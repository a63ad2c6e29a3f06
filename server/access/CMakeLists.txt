posed_library(access
  SOURCES access.cc
  PUBLIC posed::host)
