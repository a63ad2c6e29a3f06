// A schema as the quantizer's kernels read it, and those kernels.

#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/wire/schema.h"

namespace posed::wire {

struct QuantizerPlan {
  // Eight slots. Lanes past the last hold the identity.
  struct Group {
    std::array<Row, 3> translation;
    std::array<Row, 4> rotation;
    std::array<Row, 3> scale;
    Row rotation_step;
    Row translation_step;
  };

  // Up to eight neighbouring slots whose parents are all in one earlier wave, so that their
  // matrices can be found together.
  struct Wave {
    Row probe_radius{};
    Row rest_span{};  // A decoded translation is rounded at the size of its rest too.
    alignas(32) std::array<int32_t, kRowLanes> parent_lane{};
    int parent = 0;  // An index into the WaveStates, where 0 is the actor and this wave is 1 on.
    int first = 0;
    int count = 0;
    float rounding = 0;  // What floats may have lost by this depth, as a fraction of a length.
    float rigid_rounding = 0;
  };

  // `probe_radii` are by joint.
  QuantizerPlan(const Skeleton& skeleton, std::span<const Slot> slots,
                std::span<const float> probe_radii, double error);

  float limit;  // Metres.
  // Whether it is not very deep, and every rest scale is positive and the same on all axes.
  bool can_be_rigid = true;
  std::vector<Group> groups;
  std::vector<Wave> waves;
};

// The joints of a wave in world space. Positions are kept only as a difference, which floats hold
// well however far the joints are from the actor.
struct WaveState {
  std::array<Row, 9> exact;  // The three axes, or in a rigid pose a unit quaternion.
  std::array<Row, 9> coded;
  std::array<Row, 3> drift;  // The coded origin less the exact one.
  Row gain;                  // No less than the most that the axes stretch anything.
  Row doubt;                 // How much of `drift` rounding may hide, in metres.
};

// A local pose, exact and coded, with one array of floats for each component.
struct Planes {
  enum Plane : uint8_t {
    kTranslation = 0,
    kRotation = 3,
    kScale = 7,
    kCodedTranslation = 10,
    kCodedScale = 13,
    kAxes = 16,
    kCodedAxes = 25,
    kCount = 34,
  };

  float* data = nullptr;
  size_t stride = 0;  // A row more than the groups need, since a wave may start at any slot.

  // Every scale is even and at rest, as in most poses. Unit quaternions then take the place of
  // axes, here and in the WaveStates, at about half the cost.
  bool rigid = false;

  float* operator[](int plane) const { return data + static_cast<size_t>(plane) * stride; }
};

struct Miss {
  size_t wave = 0;
  unsigned lanes = 0;  // A bit for each joint that is past its limit. None if all waves passed.
};

}  // namespace posed::wire

namespace posed::kernels {

// Fills the first ten planes. The identity fills up the last group.
void SpreadPose(std::span<const wire::Slot> slots, std::span<const Transform> local,
                const wire::Planes& planes);

// Whether any scale differs from its rest.
bool IsScaled(const wire::QuantizerPlan& plan, const wire::Planes& planes);

// Rounds rotations and translations with steps times `fineness`, and fills the other planes.
// `coded_scale` is the plane that holds the coded scales.
void RoundPose(const wire::QuantizerPlan& plan, float fineness, const wire::Planes& planes,
               int coded_scale, int32_t* codes);

// Goes through the waves from `first` until one misses.
wire::Miss FollowWaves(const wire::QuantizerPlan& plan, const wire::Planes& planes, size_t first,
                       wire::WaveState* states);

// The way back from RoundPose. Scales are left at rest.
void RestorePose(const wire::QuantizerPlan& plan, std::span<const wire::Slot> slots, float fineness,
                 const int32_t* codes, std::span<Transform> local);

}  // namespace posed::kernels
