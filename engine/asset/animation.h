#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "engine/asset/baked_clip.h"
#include "engine/asset/clip.h"
#include "engine/asset/skeleton.h"
#include "engine/asset/timeline.h"

namespace posed {

// One version of a clip, made ready to play on one skeleton. It never changes, so whatever plays it
// shares it.
class Animation {
 public:
  // Checks the clip and bakes it.
  static Result<std::shared_ptr<const Animation>> Create(const Skeleton& skeleton, Clip clip);

  const std::string& name() const { return source().name; }
  const Clip& source() const { return *baked_.source; }
  const Timeline& timeline() const { return timeline_; }
  const BakedClip& baked() const { return baked_; }
  bool has_curves() const;

  // Of the source.
  uint64_t hash() const { return hash_; }

 private:
  Animation() = default;

  Timeline timeline_;
  BakedClip baked_;
  uint64_t hash_ = 0;
};

}  // namespace posed
