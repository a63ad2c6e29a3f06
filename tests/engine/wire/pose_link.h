// Both ends of a stream of one actor, and rigs and poses made from a seed.

#pragma once

#include <memory>
#include <random>
#include <vector>

#include "engine/wire/frame_writer.h"
#include "engine/wire/quantizer.h"
#include "engine/wire/stream_decoder.h"

namespace posed::test {

using Bytes = std::vector<uint8_t>;

Bytes Body(const wire::Schema& schema, const wire::ActorState& state,
           const wire::ActorState* base = nullptr);

class PoseLink {
 public:
  static constexpr uint64_t kId = 7;

  PoseLink(std::shared_ptr<const Skeleton> skeleton, wire::SchemaOptions options);

  // Sends the next tick against the last, and returns the client's PoseError. It throws unless the
  // client then holds the server's state.
  double Send(wire::ActorInput input);
  void Send(const wire::ActorInput& input, const Recipe& recipe);

  const wire::Schema& schema() const { return *schema_; }
  const wire::ActorState& sent() const { return states_[frames_.size() % 2]; }
  const wire::StreamActor& received() const { return *decoder_.Find(kId); }
  std::vector<Transform> received_pose() const;
  const std::vector<Bytes>& frames() const { return frames_; }
  size_t body_bytes() const { return body_bytes_; }

 private:
  wire::ActorState& next() { return states_[(frames_.size() + 1) % 2]; }
  void Deliver();

  wire::SchemaOptions options_;
  std::shared_ptr<const wire::Schema> schema_;
  wire::Quantizer quantizer_;
  std::array<wire::ActorState, 2> states_;
  wire::StreamDecoder decoder_;
  std::vector<Bytes> frames_;
  size_t body_bytes_ = 0;
};

std::vector<Transform> RestPose(const Skeleton& skeleton);
Quat RandomRotation(std::mt19937& random);

// Each joint's parent is one of the `spread` before it, so 1 makes a chain.
SkeletonDefinition RandomRig(std::mt19937& random, int joints, int spread, float bone);

// The stick, with a field of every type.
std::shared_ptr<const Skeleton> StickWithFields();

}  // namespace posed::test
