posed_library(token
  SOURCES claims.cc secret_file.cc token.cc
  PUBLIC posed::core
  PRIVATE absl::strings nlohmann_json::nlohmann_json OpenSSL::Crypto)
