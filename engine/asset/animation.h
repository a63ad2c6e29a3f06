#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "engine/asset/actor_binding.h"
#include "engine/asset/baked_clip.h"
#include "engine/asset/event_track.h"
#include "engine/asset/root_extraction.h"

namespace posed {

// One version of a clip, made ready to play on one skeleton. It never changes, so whatever plays it
// shares it.
class Animation {
 public:
  // Checks the clip, binds it and bakes it.
  static Result<std::shared_ptr<const Animation>> Create(const Skeleton& skeleton, Clip clip);

  Animation(const Animation&) = delete;
  Animation& operator=(const Animation&) = delete;

  const std::string& name() const { return source().name; }
  const Clip& source() const { return binding_.clip(); }
  const Timeline& timeline() const { return timeline_; }
  const EventTrack& events() const { return events_; }
  bool additive() const { return baked_.additive; }
  bool has_curves() const;

  // Its destinations are those of ActorDestination.
  const Binding& binding() const { return binding_; }
  std::span<const Binding::Dropped> unbound() const { return binding_.dropped(); }

  // Whether it writes fields or the actor's own transform.
  bool writes_state() const { return writes_state_; }

  // Null if it has no source of root motion, or does not drive it.
  const RootTrack* root_track() const { return root_ ? &root_->track : nullptr; }
  RootChannels root_channels() const { return root_ ? root_->driven : RootChannels{}; }
  bool has_root_motion() const { return root_ && root_->track.moves(); }

  const BakedClip& baked() const { return baked_; }

  // With the root track taken out.
  const BakedClip& in_place() const { return in_place_ ? *in_place_ : baked_; }

  // Of both forms.
  size_t baked_bytes() const { return baked_.bytes() + (in_place_ ? in_place_->bytes() : 0); }

  // Of the source.
  uint64_t hash() const { return hash_; }

 private:
  explicit Animation(Binding binding) : binding_(std::move(binding)) {}

  static Result<std::shared_ptr<const Animation>> Build(const Skeleton& skeleton,
                                                        std::shared_ptr<const Clip> clip);

  Timeline timeline_;
  EventTrack events_;
  bool writes_state_ = false;
  BakedClip baked_;
  std::optional<BakedClip> in_place_;
  std::optional<RootExtraction> root_;
  Binding binding_;
  uint64_t hash_ = 0;
};

}  // namespace posed
