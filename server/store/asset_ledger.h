#pragma once

#include <map>
#include <memory>

#include "engine/asset/appearance.h"
#include "engine/graph/character.h"

namespace posed {

// The memory of assets: skeletons, clips in both forms, motion sets and meshes. A part counts once
// however many versions share it, and for as long as anything holds it.
class AssetLedger {
 public:
  // `appearance` may be null.
  void Enter(const Character& character, const std::shared_ptr<const Appearance>& appearance);

  // What that would add.
  size_t CostOf(const Character& character,
                const std::shared_ptr<const Appearance>& appearance) const;

  size_t bytes() const;

 private:
  std::map<std::weak_ptr<const void>, size_t, std::owner_less<>> parts_;
};

}  // namespace posed
