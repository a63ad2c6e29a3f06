// The daemon's flags, a file for each group.

#pragma once

#include <cmath>
#include <string>

#include <CLI/CLI.hpp>

#include "server/daemon.h"
#include "server/host/address.h"

namespace posed {

void AddDaemonFlags(CLI::App& app, DaemonOptions& options);
void AddHttpFlags(CLI::App& app, HttpOptions& options);
void AddAccessFlags(CLI::App& app, AccessOptions& options);
void AddClusterFlags(CLI::App& app, ClusterOptions& options);

// Checks of a flag's text. A range lets NaN through.
inline std::string IsANumber(const std::string& text) {
  return std::isnan(std::stod(text)) ? "not a number" : "";
}
inline std::string IsAnAddress(const std::string& text) {
  return ParseListenAddress(text) ? "" : "an address is HOST:PORT";
}
inline auto Names(const char* what) {
  return [what](const std::string& text) {
    return text.empty() ? std::string("names no ") + what : "";
  };
}

}  // namespace posed
