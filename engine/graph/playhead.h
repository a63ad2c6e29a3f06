#pragma once

#include <memory>
#include <optional>

#include "engine/asset/animation.h"
#include "engine/core/hash.h"
#include "engine/pose/recipe.h"

namespace posed {

// A place in one animation, and how it moves on.
class Playhead {
 public:
  // With no `start`, at the beginning; or at the end of a clip that plays once and backwards.
  Playhead(std::shared_ptr<const Animation> animation, Loop loop, bool backwards,
           std::optional<Time> start);

  const Animation& animation() const { return *animation_; }
  Loop loop() const { return loop_; }
  Moment moment() const { return moment_; }

  // On the clip's own timeline.
  Time time() const { return animation_->timeline().TimeAt(moment_, loop_); }

  // Whether any time has passed since it was made.
  bool started() const { return started_; }

  // Whether it plays once, and has nowhere further to go.
  bool Finished(bool backwards) const;

  void Seek(Time playback);

  void Advance(Time step, Speed speed) {
    moment_ = animation_->timeline().Advance(moment_, speed.Scale(step, carry_), loop_);
    started_ = true;
  }

  void Emit(float weight, RecipeBook& book) const {
    book.KeepAlive(animation_);
    book.Add(Sample{&animation_->baked(), SampleTime(time()), Weight(weight)});
  }

  void Hash(Hasher& hasher) const;

 private:
  std::shared_ptr<const Animation> animation_;
  Moment moment_;
  int32_t carry_ = 0;  // For Speed::Scale.
  Loop loop_;
  bool started_ = false;
};

}  // namespace posed
