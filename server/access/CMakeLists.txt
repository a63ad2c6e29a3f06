posed_library(access
  SOURCES access.cc leases.cc network.cc quotas.cc tls.cc
  PUBLIC posed::host posed::token
  PRIVATE absl::strings OpenSSL::SSL spdlog::spdlog)
