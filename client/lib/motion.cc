#include "posed/client/motion.h"

#include <algorithm>
#include <cmath>

namespace posed::client {

v1::Motion MotionBetween(const v1::Motion& from, const v1::Motion& to) {
  const double x = to.translation().x() - from.translation().x();
  const double z = to.translation().z() - from.translation().z();
  const double sine = std::sin(from.yaw());
  const double cosine = std::cos(from.yaw());

  v1::Motion between;
  between.mutable_translation()->set_x(x * cosine - z * sine);
  between.mutable_translation()->set_y(to.translation().y() - from.translation().y());
  between.mutable_translation()->set_z(x * sine + z * cosine);
  between.set_yaw(to.yaw() - from.yaw());
  return between;
}

std::optional<RootMove> FindRootMove(const v1::RootMotions& motions, uint64_t actor) {
  const auto& actors = motions.actors();
  const auto found = std::lower_bound(actors.begin(), actors.end(), actor);
  if (found == actors.end() || *found != actor) return std::nullopt;
  const auto row = static_cast<int>(found - actors.begin());
  if (motions.deltas_size() / 4 <= row || motions.positions_size() / 3 <= row ||
      motions.rotations_size() / 4 <= row) {
    return std::nullopt;
  }
  RootMove move{.yaw = motions.deltas(4 * row + 3)};
  std::copy_n(&motions.deltas()[4 * row], 3, move.translation.begin());
  std::copy_n(&motions.positions()[3 * row], 3, move.position.begin());
  std::copy_n(&motions.rotations()[4 * row], 4, move.rotation.begin());
  return move;
}

}  // namespace posed::client
