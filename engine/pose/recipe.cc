#include "engine/pose/recipe.h"

#include "engine/asset/baked_clip.h"

namespace posed {

Recipe RecipeBook::operator[](size_t index) const {
  const Entry& entry = entries_[index];
  const bool last = index + 1 == entries_.size();
  const size_t steps_end = last ? steps_.size() : entries_[index + 1].first_step;
  const size_t samples_end = last ? samples_.size() : entries_[index + 1].first_sample;
  return {entry.skeleton, std::span(steps_).first(steps_end).subspan(entry.first_step),
          std::span(samples_).first(samples_end).subspan(entry.first_sample)};
}

void RecipeBook::AddAlone(const Skeleton& skeleton, const BakedClip& clip, Time time) {
  Begin(skeleton);
  if (clip.additive) EndMix();
  Add(Sample{&clip, SampleTime(time), Weight(1)});
  EndMix(clip.additive ? Mix::Base::kNoChange : Mix::Base::kRest);
  if (clip.additive) Add(AddDifference{});
}

void RecipeBook::Clear() {
  entries_.clear();
  steps_.clear();
  samples_.clear();
  kept_.clear();
  recently_kept_.fill(nullptr);
}

}  // namespace posed
