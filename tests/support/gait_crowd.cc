#include "tests/support/gait_crowd.h"

#include <utility>

#include "engine/core/trig.h"

namespace posed::test {
namespace {

constexpr uint32_t kTickRate = 30;
constexpr double kFadeSeconds = 0.3;

bool CrossFades(size_t index) { return index % 4 == 3; }

double Between(std::mt19937& random, double low, double high) {
  return low + (high - low) * static_cast<double>(random()) * 0x1p-32;
}

}  // namespace

GaitCrowd::GaitCrowd(const std::shared_ptr<const Character>& character, Gaits gaits,
                     Options options)
    : gaits_(std::move(gaits)),
      options_(options),
      world_(kTickRate, std::make_shared<Library>(Library{{character->name(), character}})),
      handles_(options.actors) {
  for (size_t i = 0; i < handles_.size(); ++i) {
    const ActorId id{i + 1};
    Batch batch{{{id, command::Spawn{.asset = character->name(), .bare = true}}}};
    const bool blends = options.blended && !CrossFades(i);
    const std::array<float, 3> weights = RollWeights();
    for (size_t n = 0; n < (blends ? 3 : 1); ++n) {
      batch.commands.push_back({id, command::Play{.clip = gaits_[(i + n) % 3],
                                                  .weight = blends ? weights[n] : 1,
                                                  .start_time = Between(random_, 0, 100)}});
    }
    const BatchResult result = world_.Apply(batch).value();
    for (size_t n = 1; n < result.outcomes.size(); ++n) {
      handles_[i][n - 1] = result.outcomes[n].value().handle;
    }
  }
}

void GaitCrowd::Step() {
  Batch batch;
  const size_t first = Number(world_.tick()) % kTickRate;
  for (size_t i = first; options_.blended && i < handles_.size(); i += kTickRate) Drive(i, batch);
  const BatchResult result = world_.Apply(batch).value();
  for (const Result<Outcome>& outcome : result.outcomes) outcome.value();
  world_.Step(frame_);
}

Placement GaitCrowd::root(size_t index) const {
  const size_t row = index / 25;
  const DVec3 home(2.0 * static_cast<double>(index % 25), 0, 2.0 * static_cast<double>(row));
  if (!options_.moving) return {.position = home};
  constexpr std::array kSpeeds = {1.5, 4.0, 7.0};
  const auto radius = static_cast<double>(5 + index % 17);
  const double angle =
      static_cast<double>(index) + kSpeeds[index % 3] * ToSeconds(frame_.time()) / radius;
  return {home + DVec3(-Cos(angle), 0, Sin(angle)) * radius, AxisAngle(kAxisY, angle)};
}

std::array<float, 3> GaitCrowd::RollWeights() {
  std::array<float, 3> weights{};
  float sum = 0;
  for (float& weight : weights) sum += weight = static_cast<float>(Between(random_, 1, 9));
  for (float& weight : weights) weight /= sum;
  return weights;
}

void GaitCrowd::Drive(size_t index, Batch& batch) {
  const ActorId id{index + 1};
  if (CrossFades(index)) {
    batch.commands.push_back({id, command::SwitchTo{.clip = gaits_[random_() % 3],
                                                    .fade = kFadeSeconds,
                                                    .start_time = Between(random_, 0, 100)}});
    return;
  }
  const std::array<float, 3> weights = RollWeights();
  for (size_t n = 0; n < 3; ++n) {
    batch.commands.push_back(
        {id, command::SetPlayback{
                 .handle = handles_[index][n], .weight = weights[n], .fade = kFadeSeconds}});
  }
}

}  // namespace posed::test
