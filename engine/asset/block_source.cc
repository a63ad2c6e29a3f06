#include "engine/asset/block_source.h"

namespace posed {

uint32_t BlockSource::driven() const {
  uint32_t bits = 0;
  for (size_t i = 0; i < lanes.size(); ++i) bits |= lanes[i].track != nullptr ? 1U << i : 0;
  return bits;
}

BlockValues BlockSource::Sample(double seconds) const {
  BlockValues values{};
  for (size_t i = 0; i < lanes.size(); ++i) {
    const auto& [track, component, rest] = lanes[i];
    if (track == nullptr) continue;
    if (is_rotation) {
      const Quat rotation = SampleRotation(*track, seconds);
      for (int row = 0; row < kRotationRows; ++row) values[row][i] = rotation[row];
    } else {
      values[i / kRowLanes][i % kRowLanes] = SampleComponent(*track, seconds, component) - rest;
    }
  }
  return values;
}

std::vector<BlockSource> SplitIntoBlocks(const Skeleton& skeleton, const PoseTracks& pose,
                                         bool additive) {
  const PoseLayout& layout = skeleton.layout();
  std::vector<BlockSource> blocks(layout.blocks());
  for (int joint = 0; joint < layout.joints(); ++joint) {
    const int group = joint / kRowLanes;
    const int lane = joint % kRowLanes;
    const PoseTracks::JointTracks& tracks = pose.joints[joint];
    const Transform rest = additive ? Transform{.scale = Vec3(0)} : skeleton.joints()[joint].rest;
    BlockSource& rotations = blocks[PoseLayout::rotation_block(group)];
    rotations.is_rotation = true;
    rotations.lanes[lane].track = tracks.rotation;
    for (int axis = 0; axis < 3; ++axis) {
      const int at = axis * kRowLanes + lane;
      blocks[layout.translation_block(group)].lanes[at] = {tracks.translation, axis,
                                                           rest.translation[axis]};
      blocks[layout.scale_block(group)].lanes[at] = {tracks.scale, axis, rest.scale[axis]};
    }
  }
  for (int curve = 0; curve < layout.curves(); ++curve) {
    const auto [track, component] = pose.curves[curve];
    blocks[layout.first_curve_block() + curve / kCurvesPerBlock].lanes[curve % kCurvesPerBlock] = {
        track, component, additive ? 0 : skeleton.curves()[curve].rest};
  }
  return blocks;
}

}  // namespace posed
