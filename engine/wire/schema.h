// What the two ends of a stream agree on for one kind of actor: its skeleton, which joints are
// sent, and how finely. docs/wire.md specifies the format.

#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/asset/skeleton.h"
#include "engine/core/result.h"

namespace posed::wire {

class BitReader;
struct ActorState;
struct QuantizerPlan;

// The bound also holds this far from a joint along each of its axes, in the world's metres.
inline constexpr double kAxisLength = 0.03;

// A point that rides on a joint, such as a socket, in that joint's own space.
struct Probe {
  int joint = 0;
  Vec3 point{0};
};

// Actors whose scales are within about 20% of each other share a class, and so a schema. Scale 1 is
// class 0. An actor of another scale than its schema's keeps the bound, but costs more.
int ScaleClass(float scale);

struct SchemaOptions {
  static constexpr double kMinError = 1e-5;
  static constexpr double kMaxError = 1;

  std::string asset{};
  uint64_t asset_version = 0;
  double error = 0.001;  // Metres, in world space.
  std::vector<Probe> probes{};
  std::vector<int> joints{};  // Empty for all. Their ancestors are sent too.
  int scale_class = 0;
};

// A joint that is sent, with its quantizers at level 0.
struct Slot {
  int joint = 0;
  float rotation_step = 0;
  float translation_step = 0;
  int scale_shift = 0;  // The low bits of a float that are dropped.
  Transform rest{};
};

// Immutable, so any thread may use it.
class Schema {
 public:
  static Result<std::shared_ptr<const Schema>> Create(std::shared_ptr<const Skeleton> skeleton,
                                                      const SchemaOptions& options);

  // From the bytes of definition(). The result is for decoding: it knows of no probes.
  static Result<std::shared_ptr<const Schema>> Read(BitReader& in);

  ~Schema();

  const std::string& asset() const { return asset_; }
  uint64_t asset_version() const { return asset_version_; }
  double error() const { return error_; }

  // The whole skeleton, whatever the subset. One that was read has no skins.
  const Skeleton& skeleton() const { return *skeleton_; }

  // Each after its parent's.
  std::span<const Slot> slots() const { return slots_; }

  // Of the actor's own position and rotation, and of curves. The first and last are powers of two.
  double position_step() const { return position_step_; }
  float rotation_step() const { return rotation_step_; }
  double curve_step() const { return curve_step_; }

  // What a stream carries.
  std::span<const uint8_t> definition() const { return definition_; }

  // What a record with no base is coded against.
  const ActorState& origin() const { return *origin_; }

  const QuantizerPlan& plan() const { return *plan_; }

 private:
  Schema();

  void Define();
  void MakeOrigin();
  Status ReadQuantizers(BitReader& in);

  std::string asset_;
  uint64_t asset_version_ = 0;
  double error_ = 0;
  std::shared_ptr<const Skeleton> skeleton_;
  std::vector<Slot> slots_;
  double position_step_ = 0;
  float rotation_step_ = 0;
  double curve_step_ = 0;
  std::vector<uint8_t> definition_;
  std::unique_ptr<const ActorState> origin_;
  std::unique_ptr<const QuantizerPlan> plan_;
};

}  // namespace posed::wire
