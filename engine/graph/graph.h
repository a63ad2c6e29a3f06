// What a character file says about behaviour, compiled. All actors of a character share it, and it
// never changes.

#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/core/text.h"
#include "engine/graph/garment.h"
#include "engine/graph/machine.h"
#include "engine/pose/mask.h"
#include "engine/pose/recipe.h"

namespace posed {

// Things in the order of their file, to be found by name.
template <typename T>
class Catalogue {
 public:
  // `name` is new.
  void Add(std::string name, T item) {
    indices_.emplace(std::move(name), size());
    items_.push_back(std::move(item));
  }

  int size() const { return static_cast<int>(items_.size()); }
  const T& operator[](int index) const { return items_[index]; }
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }
  const std::vector<T>& items() const { return items_; }

  // `kind` is for the message.
  Result<int> Find(std::string_view kind, std::string_view name) const {
    if (const auto found = indices_.find(name); found != indices_.end()) return found->second;
    return NotFound("there is no {} {}{}", kind, Quoted(name), SuggestKey(name, indices_));
  }

 private:
  std::vector<T> items_;
  std::map<std::string, int, std::less<>> indices_;
};

// What the base or a layer plays when its actor is spawned: nothing, a looping clip, a blend space,
// a motion set, or the machine with that index.
using Opening =
    std::variant<std::monostate, std::shared_ptr<const Animation>,
                 std::shared_ptr<const BlendSpace>, std::shared_ptr<const MotionSet>, int>;

struct Layer {
  std::shared_ptr<const std::string> name;  // Shared with its events.
  bool additive = false;
  std::shared_ptr<const Mask> mask{};  // Null for every joint in full.
  // If additive: what the differences of clips that hold whole poses are taken from.
  std::shared_ptr<const FrozenPose> reference{};
  float weight = 1;
  int weight_parameter = kNoParameter;  // A float that multiplies it, clamped to [0, 1].
  Opening opening{};
};

struct Socket {
  std::string name;
  int joint = 0;
  Transform offset{};
};

struct NamedChain {
  std::string name;
  Chain chain;
};

struct Graph {
  static constexpr size_t kMaxParameters = 256;
  static constexpr size_t kMaxLayers = 16;
  static constexpr size_t kMaxChains = 16;  // On one actor, declared and registered together.

  Catalogue<Parameter> parameters;
  Catalogue<std::shared_ptr<const BlendSpace>> blend_spaces;
  Catalogue<std::shared_ptr<const MotionSet>> motion_sets;
  Catalogue<Machine> machines;
  Opening opening;
  Catalogue<Layer> layers;  // From the bottom up.
  Catalogue<Socket> sockets;
  Catalogue<NamedChain> chains;
  Catalogue<Capsule> capsules;
  Catalogue<Garment> garments;

  // Of what was written, whatever its layout and whatever the clips hold. Graphs with one hash
  // number everything alike. Zero for a character that declares none of the above.
  uint64_t hash = 0;
};

// Fails unless each joint descends from the one before.
Result<Chain> FindChain(const Skeleton& skeleton, std::string_view upper, std::string_view mid,
                        std::string_view end);

}  // namespace posed
