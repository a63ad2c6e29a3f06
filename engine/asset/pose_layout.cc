#include "engine/asset/pose_layout.h"

namespace posed {

Transform PoseLayout::Get(std::span<const Row> pose, int joint) const {
  const int group = joint / kRowLanes;
  const int lane = joint % kRowLanes;
  const Row* t = &pose[first_row(translation_block(group))];
  const Row* r = &pose[first_row(rotation_block(group))];
  const Row* s = &pose[first_row(scale_block(group))];
  return {{t[0][lane], t[1][lane], t[2][lane]},
          QuatXyzw(r[0][lane], r[1][lane], r[2][lane], r[3][lane]),
          {s[0][lane], s[1][lane], s[2][lane]}};
}

void PoseLayout::Set(std::span<Row> pose, int joint, const Transform& transform) const {
  const int group = joint / kRowLanes;
  const int lane = joint % kRowLanes;
  for (int i = 0; i < kRotationRows; ++i) {
    pose[first_row(rotation_block(group)) + i][lane] = transform.rotation[i];
  }
  for (int i = 0; i < kLinearRows; ++i) {
    pose[first_row(translation_block(group)) + i][lane] = transform.translation[i];
    pose[first_row(scale_block(group)) + i][lane] = transform.scale[i];
  }
}

}  // namespace posed
