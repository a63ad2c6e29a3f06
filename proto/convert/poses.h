#pragma once

#include <vector>

#include "engine/pose/evaluator.h"
#include "engine/world/actor.h"
#include "posed/v1/asset_service.pb.h"
#include "posed/v1/world_service.pb.h"

namespace posed::convert {

struct Spaces {
  bool local = false;
  bool model = false;
  bool world = false;
  bool skinning = false;
  const Skin* skin = nullptr;  // For skinning matrices in its order, and not the skeleton's.
};

// Model space if none is given.
Result<Spaces> ReadSpaces(const google::protobuf::RepeatedField<int>& in);

// Evaluates recipes straight into the arrays of their messages, several at a time.
class PoseWriter {
 public:
  explicit PoseWriter(Spaces spaces = {}) : spaces_(spaces) {}

  // What a pose takes on the wire, but for a few bytes of tags.
  size_t Bytes(const Skeleton& skeleton) const;

  // `out` is overwritten by the next Flush at the latest. All three must last until then.
  void Add(const Recipe& recipe, const Placement& placement, v1::Pose& out);
  void Flush();

  // One that has been evaluated, at once.
  void Write(const Skeleton& skeleton, const Pose& pose, const Placement& placement,
             v1::Pose& out) const;

 private:
  struct Destination {
    const Placement* placement;
    v1::Pose* message;
  };

  void Derive(const Skeleton& skeleton, std::span<const Affine> model, Destination to) const;

  Spaces spaces_;
  Evaluator evaluator_;
  std::vector<Recipe> recipes_;
  std::vector<PoseOutput> outputs_;
  std::vector<Destination> destinations_;
};

Status GetPose(const Actor& actor, const v1::GetPoseRequest& request, v1::GetPoseResponse& out);

Status SampleClip(const Character& character, const v1::SampleClipRequest& request,
                  v1::SampleClipResponse& out);

}  // namespace posed::convert
