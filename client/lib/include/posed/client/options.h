#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

namespace posed::client {

// Each is PEM text, and not the name of a file.
struct Tls {
  std::string authority{};  // Who may sign the daemon's certificate. By default, the system's.
  // For a daemon that asks for them.
  std::string certificate{};
  std::string key{};
};

struct Options {
  // How long a call may take.
  std::chrono::milliseconds timeout = std::chrono::seconds(30);
  // The same for calls that bake an asset or a clip, for TML text, for Step, for a pack, and for
  // snapshots, recordings and replays.
  std::chrono::milliseconds long_timeout = std::chrono::minutes(10);
  // Where the packs of recipe streams are kept between runs. Processes may share it. By default
  // they are kept only in memory.
  std::filesystem::path pack_folder{};
  // By default, nothing is encrypted.
  std::optional<Tls> tls{};
  // Asked at the start of every call and stream, on any thread, so it must not block. A
  // subscription or a stepper whose token has expired goes on if this then gives a good one.
  std::function<std::string()> token{};
};

}  // namespace posed::client
