// Assets in stored files. A character is stored in its source form, which no change to baking can
// outdate, and in parts, so that an edit adds only the clip that it changed.

#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "engine/graph/character.h"
#include "engine/record/block.h"

namespace posed::record {

// A hash of a part's content.
enum class PartId : uint64_t {};

// Remembers which parts one file holds.
class PartWriter {
 public:
  // Each appends to `file` the parts that it lacks.
  Result<PartId> Add(const Character& character, std::string& file);
  Result<PartId> Add(const Animation& animation, std::string& file);

 private:
  Result<PartId> AddBytes(const std::string& content, std::string& file);

  std::set<PartId> written_;
  std::map<uint64_t, PartId> clips_;  // By Animation::hash, which spares packing them again.
};

// A daemon's own assets, as the reader of a file sees them.
struct AssetsAtHand {
  std::shared_ptr<const Library> library{};  // What is there already is not baked again.
  std::function<void(const std::shared_ptr<const Character>&)> on_baked{};
};

// Bakes the assets of one file as they are asked for, and shares what is still in use.
class PartReader {
 public:
  explicit PartReader(AssetsAtHand at_hand = {}) : at_hand_(std::move(at_hand)) {}

  // The file that it lies in must outlive this.
  void Index(const Block& part) { blocks_.emplace(PartId{part.key}, part); }

  Result<std::shared_ptr<const Character>> ReadCharacter(PartId id);
  Result<std::shared_ptr<const Animation>> ReadClip(PartId id, const Skeleton& skeleton);

 private:
  template <typename T>
  Result<T> Read(PartId id) const;

  AssetsAtHand at_hand_;
  std::map<PartId, Block> blocks_;
  std::map<PartId, std::weak_ptr<const Character>> characters_;
  std::map<std::pair<PartId, uint64_t>, std::weak_ptr<const Animation>> clips_;  // And skeleton.
};

}  // namespace posed::record
