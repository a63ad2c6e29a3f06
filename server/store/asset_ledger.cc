#include "server/store/asset_ledger.h"

#include <span>

#include "engine/graph/motion_set.h"

namespace posed {
namespace {

template <typename... Arrays>
size_t ArrayBytes(const Arrays&... arrays) {
  return (std::span(arrays).size_bytes() + ...);
}

size_t PartBytes(const Skeleton& skeleton) {
  size_t bytes = sizeof(skeleton) + ArrayBytes(skeleton.joints(), skeleton.curves(),
                                               skeleton.fields(), skeleton.rest_model(),
                                               skeleton.inverse_binds(), skeleton.rest_rows());
  for (int joint = 0; joint < skeleton.joint_count(); ++joint) bytes += skeleton.path(joint).size();
  for (const Skin& skin : skeleton.skins()) bytes += ArrayBytes(skin.joints, skin.inverse_binds);
  return bytes;
}

size_t PartBytes(const Animation& animation) {
  const Clip& clip = animation.source();
  size_t bytes = sizeof(animation) + animation.baked_bytes() + ArrayBytes(clip.tracks, clip.events);
  for (const Track& track : clip.tracks) {
    bytes += ArrayBytes(track.times, track.values, track.others, track.target.path);
  }
  for (const ClipEvent& event : clip.events) {
    if (const auto* text = std::get_if<std::string>(&event.payload)) bytes += text->size();
  }
  return bytes;
}

size_t PartBytes(const Appearance& appearance) {
  size_t bytes = 0;
  for (const DrawnMesh& mesh : appearance.meshes) {
    bytes += ArrayBytes(mesh.joints, mesh.inverse_binds, mesh.positions, mesh.normals,
                        mesh.influences, mesh.weights, mesh.triangles);
  }
  return bytes;
}

size_t PartBytes(const MotionSet& set) { return set.database->bytes() + set.mirror_bytes; }

// Sets that differ only in their tuning share one database, and its mirror images.
template <typename Visit>
void ForEachPart(const Character& character, const std::shared_ptr<const Appearance>& appearance,
                 Visit visit) {
  visit(character.skeleton().shared_from_this(), character.skeleton());
  for (const auto& [name, animation] : character.animations()) visit(animation, *animation);
  for (const auto& set : character.graph().motion_sets) visit(set->database, *set);
  if (appearance) visit(appearance, *appearance);
}

}  // namespace

void AssetLedger::Enter(const Character& character,
                        const std::shared_ptr<const Appearance>& appearance) {
  std::erase_if(parts_, [](const auto& part) { return part.first.expired(); });
  ForEachPart(character, appearance, [this](const auto& owner, const auto& part) {
    if (!parts_.contains(owner)) parts_.emplace(owner, PartBytes(part));
  });
}

size_t AssetLedger::CostOf(const Character& character,
                           const std::shared_ptr<const Appearance>& appearance) const {
  size_t bytes = 0;
  ForEachPart(character, appearance, [&](const auto& owner, const auto& part) {
    if (!parts_.contains(owner)) bytes += PartBytes(part);
  });
  return bytes;
}

size_t AssetLedger::bytes() const {
  size_t bytes = 0;
  for (const auto& [owner, size] : parts_) bytes += owner.expired() ? 0 : size;
  return bytes;
}

}  // namespace posed
