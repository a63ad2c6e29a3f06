// Three actors in four blend up to three clips, and are given new weights to fade to. The fourth
// cross-fades from clip to clip. Each is told something at least once a second.

#include <algorithm>
#include <array>

#include "client/cli/load/scenario.h"
#include "engine/core/dice.h"

namespace posed::cli {
namespace {

constexpr size_t kBlendedClips = 3;
constexpr double kFadeSeconds = 0.3;

bool Blends(uint64_t actor) { return actor % 4 != 0; }

class MixerScenario final : public Scenario {
 public:
  MixerScenario(const LoadPlan& plan, const Stage& stage)
      : plan_(plan),
        stage_(stage),
        blended_(std::min(kBlendedClips, stage.clips().size())),
        handles_(plan.actors + 1) {}

  void Spawn(uint64_t actor, client::Batch& batch) override {
    SpawnOnGrid(plan_, stage_, actor, batch).set_bare(true);
    Dice dice(plan_.seed, "spawn", actor);
    if (!Blends(actor)) {
      SwitchClip(actor, 0, dice, batch);
      return;
    }
    const std::vector<v1::ClipInfo>& clips = stage_.clips();
    const size_t first = dice.Below(clips.size());
    const Weights weights = RollWeights(dice);
    for (size_t i = 0; i < blended_; ++i) {
      const v1::ClipInfo& clip = clips[(first + i) % clips.size()];
      v1::Play& play = batch.Play(actor, clip.name());
      play.set_weight(weights[i]);
      play.set_start_time(dice.Between(0, clip.duration()));
    }
  }

  void Spawned(uint64_t actor, std::span<const uint32_t> handles) override {
    std::ranges::copy(handles.subspan(1), handles_[actor].begin());
  }

  client::Batch Drive(uint64_t number) const override {
    Dice dice(plan_.seed, "drive", number);
    client::Batch batch;
    for (const uint64_t actor : WhoseTurn(plan_, number)) {
      if (!Blends(actor)) {
        SwitchClip(actor, kFadeSeconds, dice, batch);
        continue;
      }
      const Weights weights = RollWeights(dice);
      for (size_t i = 0; i < blended_; ++i) {
        batch.SetPlayback(actor, handles_[actor][i], kFadeSeconds).set_weight(weights[i]);
      }
    }
    return batch;
  }

 private:
  using Weights = std::array<float, kBlendedClips>;

  // They sum to 1, and none is so light that the evaluator could skip its clip.
  Weights RollWeights(Dice& dice) const {
    Weights weights{};
    float sum = 0;
    for (size_t i = 0; i < blended_; ++i)
      sum += weights[i] = static_cast<float>(dice.Between(1, 9));
    for (float& weight : weights) weight /= sum;
    return weights;
  }

  void SwitchClip(uint64_t actor, double fade, Dice& dice, client::Batch& batch) const {
    const v1::ClipInfo& clip = stage_.clips()[dice.Below(stage_.clips().size())];
    batch.SwitchTo(actor, clip.name(), fade).set_start_time(dice.Between(0, clip.duration()));
  }

  const LoadPlan& plan_;
  const Stage& stage_;
  size_t blended_;
  std::vector<std::array<uint32_t, kBlendedClips>> handles_;  // By actor id.
};

}  // namespace

Result<std::unique_ptr<Scenario>> MakeMixerScenario(const LoadPlan& plan, const Stage& stage) {
  return std::make_unique<MixerScenario>(plan, stage);
}

}  // namespace posed::cli
