// Steps that suit the worst case would waste two bits on every number, and no steps suit every
// pose. So a pose is rounded coarsely and then followed down the hierarchy. A joint that has
// drifted past the bound is moved back by its translation. If that is not enough the whole pose is
// rounded twice as finely, and in the end it goes as floats.

#include "engine/wire/quantizer.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "engine/wire/codes.h"

namespace posed::wire {
namespace {

// For each error's worth of drift. A parent at its rest size takes under three.
constexpr double kMostMendingSteps = 20;

// Exact, since `step` is a power of two.
double ToGrid(double value, double step) {
  constexpr double kWhole = 0x1p52;  // From here on a double has no fraction.
  const double steps = value / step;
  if (!(std::abs(steps) < kWhole)) return value;
  const double shift = std::copysign(kWhole, steps);
  return ((steps + shift) - shift) * step;
}

// 0 for what is too large, or NaN. The check then finds the error.
int32_t ToCode(double steps) {
  return std::abs(steps) < kLargestCode ? static_cast<int32_t>(ToGrid(steps, 1)) : 0;
}

// Of the two quaternions of a rotation, codes stand for the one whose w is positive.
float SignedLength(Quat q) { return std::copysign(std::sqrt(glm::dot(q, q)), q.w); }

std::array<int32_t, 3> TurnCodes(Quat q, float step) {
  const float over = 1 / ((q.w + SignedLength(q)) * step);
  return {ToCode(q.x * over), ToCode(q.y * over), ToCode(q.z * over)};
}

// Everything but the pose.
void Begin(const Schema& schema, const ActorInput& input, ActorState& state) {
  state.time = input.time;
  state.teleports = input.teleports;
  state.scale = input.root.scale;
  for (int c = 0; c < 3; ++c) {
    state.position[c] = ToGrid(input.root.position[c], schema.position_step());
  }
  const std::span<const Value> fields =
      input.fields.empty() ? std::span(schema.origin().fields) : input.fields;
  state.fields.assign(fields.begin(), fields.end());
  state.rotation = kNoRotation;
  state.floats.clear();
  state.scale_codes.clear();
}

void RoundCurves(const Schema& schema, std::span<const float> values, ActorState& state) {
  const std::span<const Curve> curves = schema.skeleton().curves();
  state.curves.resize(curves.size());
  for (size_t i = 0; i < curves.size(); ++i) {
    const float value = !values.empty() && std::isfinite(values[i]) ? values[i] : curves[i].rest;
    state.curves[i] = static_cast<float>(ToGrid(value, schema.curve_step()));
  }
}

void KeepFloats(const Schema& schema, const ActorInput& input, ActorState& state) {
  state.form = ActorState::kFloats;
  state.codes.clear();
  state.scale_codes.clear();
  state.turn = {};
  state.rotation = IsRotation(input.root.rotation) ? input.root.rotation : kNoRotation;
  for (const Slot& slot : schema.slots()) {
    const Transform& transform = input.local[slot.joint];
    state.floats.push_back(IsTransform(transform) ? transform : slot.rest);
  }
}

// Into the first lane, which the roots of the skeleton take as their parent.
void PutAxes(const Placement& root, std::array<Row, 9>& rows) {
  const Affine m = ToAffine({.rotation = root.rotation, .scale = Vec3(root.scale)});
  for (int c = 0; c < 3; ++c) {
    rows[c][0] = m.x[c];
    rows[3 + c][0] = m.y[c];
    rows[6 + c][0] = m.z[c];
  }
}

DVec3 Lane(const Row* rows, int lane) { return {rows[0][lane], rows[1][lane], rows[2][lane]}; }

// A direction in the world as the coded joint in one lane sees it. Zero if that joint is flat.
DVec3 IntoJoint(const WaveState& wave, int lane, bool rigid, DVec3 v) {
  const Row* rows = wave.coded.data();
  if (rigid) {
    const double gain = wave.gain[lane];
    return gain > 0 ? DQuat(rows[3][lane], -Lane(rows, lane)) * v / gain : DVec3(0);
  }
  const DVec3 x = Lane(rows, lane), y = Lane(rows + 3, lane), z = Lane(rows + 6, lane);
  const DVec3 yz = glm::cross(y, z), zx = glm::cross(z, x), xy = glm::cross(x, y);
  const double volume = glm::dot(x, yz);
  return volume != 0 ? DVec3(glm::dot(v, yz), glm::dot(v, zx), glm::dot(v, xy)) / volume : DVec3(0);
}

}  // namespace

void Quantizer::Quantize(const Schema& schema, const ActorInput& input, ActorState& state) {
  const QuantizerPlan& plan = schema.plan();
  const size_t rows = plan.groups.size() + 1;
  if (memory_.size() < rows * Planes::kCount) memory_.resize(rows * Planes::kCount);
  if (waves_.size() <= plan.waves.size()) waves_.resize(plan.waves.size() + 1);
  planes_ = {reinterpret_cast<float*>(memory_.data()), rows * kRowLanes};

  Begin(schema, input, state);
  if (!state.recipe.empty()) state.recipe.Clear();
  RoundCurves(schema, input.curves, state);
  state.codes.resize(CodeCount(schema.slots().size()));
  kernels::SpreadPose(schema.slots(), input.local, planes_);
  const bool scaled = kernels::IsScaled(plan, planes_);
  planes_.rigid = plan.can_be_rigid && !scaled;
  for (state.form = 0; state.form <= ActorState::kFinestLevel; ++state.form) {
    if (TryLevel(schema, input.root, scaled, state)) return;
  }
  KeepFloats(schema, input, state);
}

bool Quantizer::TryLevel(const Schema& schema, const Placement& root, bool scaled,
                         ActorState& state) {
  const float fineness = Fineness(state.form);
  state.turn = TurnCodes(root.rotation, schema.rotation_step() * fineness);
  WaveState& actor = waves_[0];
  const Placement coded = RootOf(schema, state);
  if (planes_.rigid) {
    const Quat exact = root.rotation * (1 / SignedLength(root.rotation));
    for (int c = 0; c < 4; ++c) {
      actor.exact[c][0] = exact[c];
      actor.coded[c][0] = coded.rotation[c];
    }
  } else {
    PutAxes(root, actor.exact);
    PutAxes(coded, actor.coded);
  }
  for (int c = 0; c < 3; ++c) {
    actor.drift[c][0] = static_cast<float>(state.position[c] - root.position[c]);
  }
  actor.gain[0] = root.scale;
  actor.doubt[0] = 0;

  if (scaled) RoundScales(schema, state);
  kernels::RoundPose(schema.plan(), fineness, planes_,
                     scaled ? Planes::kCodedScale : Planes::kScale, state.codes.data());
  Miss miss = kernels::FollowWaves(schema.plan(), planes_, 0, waves_.data());
  while (miss.lanes != 0) {
    Mend(schema, miss, state);
    const size_t mended = miss.wave;
    miss = kernels::FollowWaves(schema.plan(), planes_, mended, waves_.data());
    if (miss.lanes != 0 && miss.wave == mended) return false;
  }
  return true;
}

void Quantizer::RoundScales(const Schema& schema, ActorState& state) {
  const std::span<const Slot> slots = schema.slots();
  state.scale_codes.resize(ScaleCodeCount(slots.size()));
  for (size_t i = 0; i < slots.size(); ++i) {
    const int shift = ScaleShift(slots[i].scale_shift, state.form);
    int32_t* code = &state.scale_codes[CodeIndex(Part::kScale, i)];
    for (int c = 0; c < 3; ++c, code += kRowLanes) {
      *code = ScaleCode(planes_[Planes::kScale + c][i], slots[i].rest.scale[c], shift);
      planes_[Planes::kCodedScale + c][i] = ScaleOf(*code, slots[i].rest.scale[c], shift);
    }
  }
  state.DropScalesAtRest();
}

void Quantizer::Mend(const Schema& schema, const Miss& miss, ActorState& state) {
  const QuantizerPlan::Wave& wave = schema.plan().waves[miss.wave];
  for (unsigned lanes = miss.lanes; lanes != 0; lanes &= lanes - 1) {
    const int lane = std::countr_zero(lanes);
    const DVec3 drift = Lane(waves_[miss.wave + 1].drift.data(), lane);
    const DVec3 back = IntoJoint(waves_[wave.parent], wave.parent_lane[lane], planes_.rigid, drift);
    const auto index = static_cast<size_t>(wave.first) + lane;
    const Slot& slot = schema.slots()[index];
    const float step = slot.translation_step * Fineness(state.form);
    // Under a squashed parent the move would be vast, and would show when a client interpolates.
    const double allowed = kMostMendingSteps * glm::length(drift) / schema.error();
    if (glm::length(back) > allowed * slot.translation_step) continue;
    int32_t* code = &state.codes[CodeIndex(Part::kTranslation, index)];
    for (int c = 0; c < 3; ++c, code += kRowLanes) {
      *code = ToCode(*code - back[c] / step);
      planes_[Planes::kCodedTranslation + c][index] =
          slot.rest.translation[c] + static_cast<float>(*code) * step;
    }
  }
}

Status CaptureRecipe(const Schema& schema, const ActorInput& input, const Recipe& recipe,
                     const ActorState* previous, ActorState& state) {
  Begin(schema, input, state);
  state.form = ActorState::kRecipe;
  state.turn = TurnCodes(input.root.rotation, schema.rotation_step());
  state.codes.clear();
  state.curves.clear();
  return state.recipe.Capture(recipe, previous != nullptr ? &previous->recipe : nullptr);
}

}  // namespace posed::wire
