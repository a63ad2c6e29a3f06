#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/core/stored.h"
#include "engine/graph/character.h"
#include "engine/graph/outcome.h"
#include "engine/graph/ramp.h"
#include "engine/world/placement.h"
#include "engine/world/procedural_commands.h"

namespace posed {

// What the game asks of an actor's joints beyond its animation: offsets, rotations, IK and a pose
// override. All of it is kept in world space, so it holds however the actor moves. A command that
// fails changes nothing.
class Posture {
 public:
  // Of offsets, and again of rotations.
  static constexpr size_t kMaxAdjustedJoints = 64;

  struct JointOffset {
    int joint;
    DVec3 by;
  };

  struct JointRotation {
    int joint;
    Quat given;
    float weight;
    Quat by;  // The two together.
  };

  struct Goal {
    Handle handle;
    Chain chain;
    float weight = 0;
    float rotation_weight = 0;
    Quat rotation = kNoRotation;
    DVec3 target{0};
    std::optional<DVec3> pole{};
  };

  struct PinnedJoint {
    int joint;
    Quat rotation;
    DVec3 position;
  };

  // Handles of declared chains count from 1, and those of registered ones from past the limit.
  static Handle DeclaredHandle(int index) { return Handle{static_cast<uint32_t>(index) + 1}; }
  static Handle RegisteredHandle(size_t index) {
    return Handle{static_cast<uint32_t>(Graph::kMaxChains + index) + 1};
  }

  Result<Outcome> Apply(const command::SetJointOffset& set, const Character& character);
  Result<Outcome> Apply(const command::SetJointRotation& set, const Character& character);
  Result<Outcome> Apply(const command::AddIkChain& add, const Character& character);
  Result<Outcome> Apply(const command::SetIk& set, const Character& character);
  Result<Outcome> Apply(const command::SetPoseOverride& set, const Character& character);
  Result<Outcome> Apply(const command::ClearPoseOverride& clear, const Character& character);

  void Advance(Time step);
  void Emit(const Placement& placement, RecipeBook& book) const;

  // Each list has parents before their children.
  std::span<const JointOffset> offsets() const { return offsets_; }
  std::span<const JointRotation> rotations() const { return rotations_; }
  std::span<const Goal> goals() const { return goals_; }
  std::span<const PinnedJoint> pinned() const { return pinned_; }

  std::span<const Chain> registered() const { return registered_; }
  float override_weight() const { return override_weight_.value(); }

  size_t bytes() const;
  void Hash(Hasher& hasher) const;

 private:
  Result<Goal> FindChain(const std::variant<std::string, Handle>& chain, const Graph& graph) const;
  void FadeOverride(float weight, Time fade);

  std::vector<JointOffset> offsets_;
  std::vector<JointRotation> rotations_;
  std::vector<Goal> goals_;
  std::vector<PinnedJoint> pinned_;
  std::vector<Chain> registered_;
  Ramp override_weight_;
  Ramp ik_gain_{1};  // It falls as an override of any weight fades in.

  POSED_STORED(offsets_, rotations_, goals_, pinned_, registered_, override_weight_, ik_gain_);
};

}  // namespace posed
