// A script of commands and expectations by tick. docs/scripts.md describes the file.

#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "client/cli/script/backend.h"
#include "client/cli/script/message_reader.h"

namespace posed::cli {

struct Script {
  static constexpr uint64_t kMaxTick = 1'000'000;
  static constexpr size_t kMaxCues = 1'000'000;
  static constexpr size_t kMaxAssets = 64;
  static constexpr size_t kMaxAssetNameBytes = 100;  // Leaves room for a daemon's prefix.

  struct Asset {
    std::string name;
    AssetOrigin origin;
    std::string place;
  };

  // A command or an expectation. It stays YAML, since its handles are known only as it runs.
  struct Item {
    uint64_t actor = 1;
    const FieldDescriptor* action = nullptr;  // Of v1::Command; null for an expectation.
    Yaml body;

    std::string handle_name;
    v1::Outcome outcome = v1::OUTCOME_DONE;
    std::string message_part;
  };

  struct Cue {
    uint64_t tick = 0;
    size_t item = 0;
  };

  uint32_t tick_rate = 60;
  std::vector<Asset> assets;
  std::vector<Item> items;
  std::vector<Cue> cues;  // In the order that they run.
};

// Finds every mistake that can be found without the assets' files, which lie relative to `file`.
Result<Script> ParseScript(const std::filesystem::path& file, std::string_view text);
Result<Script> ReadScript(const std::filesystem::path& file);

// One command on its own, such as "trigger: jump".
Result<Script::Item> ParseCommand(std::string_view text);

// The value of a SetField is typed by its form, until CompleteSetField.
Result<v1::Command> MakeCommand(const Script::Item& item, const Handles& handles);

// Spells out a field's label, and types the value by the field. What names no field in full is left
// for the world to refuse.
Status CompleteSetField(const Script::Item& item, const Skeleton& skeleton, v1::SetField& change);

}  // namespace posed::cli
