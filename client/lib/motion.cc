#include "posed/client/motion.h"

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

}  // namespace posed::client
