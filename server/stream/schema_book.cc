#include "server/stream/schema_book.h"

#include <algorithm>

#include "engine/core/text.h"
#include "engine/graph/hitbox.h"

namespace posed {
namespace {

wire::SchemaOptions OptionsFor(const Quality& quality, const Character& character,
                               int scale_class) {
  wire::SchemaOptions options{.asset = character.name(),
                              .asset_version = character.version(),
                              .error = quality.error,
                              .scale_class = scale_class};
  for (const Socket& socket : character.graph().sockets) {
    options.probes.push_back({socket.joint, socket.offset.translation});
  }
  // The bound holds for every point as near to the joint as a probe is.
  for (const Hitbox& hitbox : character.hitboxes().all) {
    options.probes.push_back({hitbox.joint, kAxisX * static_cast<float>(hitbox.Extent())});
  }
  const Skeleton& skeleton = character.skeleton();
  for (const std::string& name : quality.joints) {
    if (const auto joint = skeleton.FindPath(name)) {
      options.joints.push_back(*joint);
    } else if (const auto named = skeleton.FindUniqueName(name)) {
      options.joints.push_back(*named);
    }
  }
  if (options.joints.empty() && !quality.joints.empty())
    options.joints = {skeleton.order().front()};
  return options;
}

}  // namespace

Result<std::shared_ptr<const NumberedSchema>> SchemaBook::Find(const Quality& quality,
                                                               const Character& character,
                                                               int scale_class) {
  const uint64_t version = character.version();
  const auto key = std::tie(version, scale_class, character.name(), quality);
  if (const auto found = by_key_.find(key); found != by_key_.end()) {
    if (auto alive = found->second.lock()) return alive;
  }
  auto schema =
      POSED_TRY(Within("asset " + Quoted(character.name()),
                       wire::Schema::Create(character.skeleton().shared_from_this(),
                                            OptionsFor(quality, character, scale_class))));
  std::erase_if(by_key_, [](const auto& entry) { return entry.second.expired(); });
  const auto id = static_cast<uint32_t>(
      std::ranges::find_if(by_id_, [](const auto& each) { return each.expired(); }) -
      by_id_.begin());
  auto made = std::make_shared<const NumberedSchema>(NumberedSchema{std::move(schema), id});
  if (id == by_id_.size()) by_id_.emplace_back();
  by_id_[id] = by_key_[key] = made;
  return made;
}

}  // namespace posed
