#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace posed::cli {

// What a load test is asked to do.
struct LoadPlan {
  std::string scenario;
  std::string encoding = "float";
  uint32_t actors = 0;  // Their ids are from 1 to this.
  uint32_t subscribers = 0;
  double seconds = 0;
  std::optional<std::string> asset_file;  // By default, the mannequin.
  std::optional<double> scale;
  std::vector<std::string> clips;
  uint32_t rate = 0;  // Frames a second. Zero is every tick.
  std::optional<double> error_mm;
  uint64_t seed = 1;
  bool keep = false;
};

}  // namespace posed::cli
