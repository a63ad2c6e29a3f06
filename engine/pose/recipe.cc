#include "engine/pose/recipe.h"

#include "engine/asset/baked_clip.h"

namespace posed {

Recipe RecipeBook::operator[](size_t index) const {
  const Entry& entry = entries_[index];
  const auto share = [&]<typename T>(const std::vector<T>& all, uint32_t Entry::* first) {
    const size_t end = index + 1 == entries_.size() ? all.size() : entries_[index + 1].*first;
    return std::span(all).first(end).subspan(entry.*first);
  };
  return {entry.skeleton, share(steps_, &Entry::first_step), share(samples_, &Entry::first_sample),
          share(adjustments_, &Entry::first_adjustment)};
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
  adjustments_.clear();
  kept_.clear();
  recently_kept_.fill(nullptr);
}

}  // namespace posed
