// A motion set as it is compiled. All actors of a character share it, and it never changes.

#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/matching/database.h"
#include "engine/matching/tuning.h"
#include "engine/pose/adjustment.h"

namespace posed {

// Which frames a search may land on. By default, any.
struct MatchFilter {
  std::vector<std::string> clips{};         // Any of these names or patterns,
  std::vector<std::string> tags{};          // with all of these,
  std::vector<std::string> without_tags{};  // and none of these.
};

struct MotionSet {
  // Follows the name of a clip in that of its mirror image.
  static constexpr std::string_view kMirrorSuffix = ".mirrored";
  // Every mirror image has this tag.
  static constexpr std::string_view kMirrorTag = "mirrored";

  struct Foot {
    std::string name;
    std::optional<Chain> chain{};
  };

  // Fails unless the filter allows some frame.
  Result<matching::Constraint> Resolve(const MatchFilter& filter) const;

  bool can_lock_feet() const;

  std::string name;
  std::shared_ptr<const matching::Database> database;
  matching::Tuning tuning{};
  std::vector<std::string> tags{};  // By bit.
  std::vector<Foot> feet{};         // In the database's order.
  bool locks_feet = false;
  size_t mirror_bytes = 0;   // Baked clips that are this set's own.
  uint64_t fingerprint = 0;  // Of all that the database was built from.
};

}  // namespace posed
