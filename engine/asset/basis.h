// From a file's unit and axes to metres, with +Y up and +Z ahead.

#pragma once

#include <memory>

#include "engine/asset/clip.h"
#include "engine/asset/skeleton.h"

namespace posed {

struct MeshDefinition;

// How a file measures. Both axes are signed coordinate axes, at right angles, and the file is
// right-handed.
struct Basis {
  double scale = 1;  // Metres in one unit.
  Vec3 up = kAxisY;
  Vec3 forward = kAxisZ;

  bool operator==(const Basis&) const = default;
};

Status CheckScale(double scale);

// Every joint's own axes change as the model's do, so a joint that had no rotation still has none,
// and a clip converts without its skeleton. The inverse binds then suit a mesh converted alike.
Result<std::shared_ptr<const Skeleton>> Convert(const Skeleton& skeleton, const Basis& from);

// Curves and fields are left alone.
void Convert(Clip& clip, const Basis& from);

// To suit the converted skeleton, which holds the inverse binds.
void Convert(MeshDefinition& mesh, const Basis& from);

}  // namespace posed
