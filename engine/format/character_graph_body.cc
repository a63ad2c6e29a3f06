#include "engine/format/character_graph_body.h"

#include <algorithm>
#include <array>

#include "engine/asset/limits.h"
#include "engine/core/text.h"
#include "engine/format/character_graph_values.h"

namespace posed::character {
namespace {

// Of lengths, accelerations, speeds and drag. The cloth squares them in floats.
constexpr double kLargest = 1000;
constexpr Range kSize{0, kLargest};

// Nothing if absent.
Result<std::optional<Vec3>> ReadVector(const Yaml& vector) {
  if (!vector.present()) return std::nullopt;
  std::array<float, 3> v{};
  POSED_TRY(vector.Numbers(v));
  for (const Yaml& item : vector.OneOrMany()) POSED_TRY(ReadNumber(item, {-kLargest, kLargest}));
  return Vec3(v[0], v[1], v[2]);
}

Result<written::Capsule::End> ReadEnd(const Yaml& end) {
  if (end.is_scalar()) return *ReadName(end, "joint");
  return POSED_TRY(ReadVector(end)).value_or(Vec3(0));
}

Result<float> ReadRadius(const Yaml& radius) {
  const auto read = static_cast<float>(POSED_TRY(ReadNumber(radius, kSize)));
  if (read == 0) return radius.Mismatch("above 0");
  return read;
}

Result<std::vector<written::Name>> ReadTags(const Yaml& list) {
  std::vector<written::Name> tags = POSED_TRY(ReadNames(list, "tag"));
  for (const written::Name& tag : tags) {
    if (!tag.text.empty() && tag.text.size() <= limits::kLabelBytes) continue;
    return list.Refuse("the tag {} must have 1 to {} bytes", Quoted(tag.text), limits::kLabelBytes);
  }
  return tags;
}

Result<std::vector<std::vector<written::Name>>> ReadClothChains(const Yaml& list) {
  std::vector<std::vector<written::Name>> chains;
  for (const Yaml& chain : list.OneOrMany()) {
    chains.push_back(POSED_TRY(ReadNames(chain, "joint")));
    if (chains.back().size() < (chain.is_list() ? 2 : 1)) {
      return chain.Mismatch("a first joint, or a list of at least 2 joints");
    }
  }
  if (chains.empty()) return list.Mismatch("a list of at least one chain");
  return chains;
}

}  // namespace

Result<written::Socket> ReadSocket(const Yaml& entry) {
  POSED_TRY(entry.CheckKeys({"joint", "translation", "rotation", "scale"}));
  written::Socket socket{NameOf(entry)};
  socket.joint = POSED_TRY(ReadName(entry["joint"], "joint"));
  socket.offset = POSED_TRY(ReadTransform(entry));
  socket.offset.rotation = Normalize(socket.offset.rotation);
  return socket;
}

Result<written::Chain> ReadChain(const Yaml& entry) {
  written::Chain chain{NameOf(entry)};
  if (entry.OneOrMany().size() != chain.joints.size()) {
    return entry.Mismatch("a list of 3 joints: upper, mid and end");
  }
  std::ranges::move(POSED_TRY(ReadNames(entry, "joint")), chain.joints.begin());
  return chain;
}

Result<written::Capsule> ReadCapsule(const Yaml& entry) {
  POSED_TRY(entry.CheckKeys({"joint", "from", "to", "radius"}));
  written::Capsule capsule{NameOf(entry)};
  capsule.joint = POSED_TRY(ReadName(entry["joint"], "joint"));
  capsule.from = POSED_TRY(ReadEnd(entry["from"]));
  capsule.to = entry["to"].present() ? POSED_TRY(ReadEnd(entry["to"])) : capsule.from;
  capsule.radius = POSED_TRY(ReadRadius(entry["radius"]));
  return capsule;
}

Result<written::Garment> ReadGarment(const Yaml& entry) {
  POSED_TRY(entry.CheckKeys({"chains", "closed", "stiffness", "damping", "gravity", "drag", "wind",
                             "thickness", "colliders", "active"}));
  written::Garment garment{NameOf(entry)};
  garment.chains = POSED_TRY(ReadClothChains(entry["chains"]));
  garment.closed = POSED_TRY(entry["closed"].Flag(false));
  if (garment.closed && garment.chains.size() < 3) {
    return entry["closed"].Refuse("a closed garment needs at least 3 chains, and this has {}",
                                  garment.chains.size());
  }
  garment.stiffness = POSED_TRY(ReadSetting(entry["stiffness"], kFraction));
  garment.damping = POSED_TRY(ReadSetting(entry["damping"], kFraction));
  garment.gravity = POSED_TRY(ReadVector(entry["gravity"]));
  garment.drag = POSED_TRY(ReadSetting(entry["drag"], kSize));
  garment.wind = POSED_TRY(ReadVector(entry["wind"]));
  garment.thickness = POSED_TRY(ReadSetting(entry["thickness"], kSize));
  if (entry["colliders"].present()) {
    garment.capsules = POSED_TRY(ReadNames(entry["colliders"], "collider"));
  }
  garment.active = POSED_TRY(entry["active"].Flag(true));
  return garment;
}

Result<written::Hitbox> ReadHitbox(const Yaml& entry) {
  using Kind = written::Hitbox::Kind;
  POSED_TRY(entry.CheckKeys({"joint", "tags", "from", "to", "at", "radius", "size", "rotation"}));
  written::Hitbox hitbox{NameOf(entry)};
  hitbox.joint = POSED_TRY(ReadName(entry["joint"], "joint"));
  hitbox.tags = POSED_TRY(ReadTags(entry["tags"]));
  hitbox.kind = entry["size"].present() ? Kind::kBox
                : entry["to"].present() ? Kind::kCapsule
                                        : Kind::kSphere;
  const auto forbid = [&](std::string_view kind,
                          std::initializer_list<std::string_view> keys) -> Status {
    for (const std::string_view key : keys) {
      if (!entry[key].present()) continue;
      return entry[key].Refuse("hitbox {} {}, which takes no '{}'", Quoted(entry.key()), kind, key);
    }
    return {};
  };
  if (hitbox.kind == Kind::kCapsule) {
    POSED_TRY(forbid("has 'to' and so is a capsule", {"at", "rotation"}));
    hitbox.from = POSED_TRY(ReadEnd(entry["from"]));
    hitbox.to = POSED_TRY(ReadEnd(entry["to"]));
    hitbox.radius = POSED_TRY(ReadRadius(entry["radius"]));
    return hitbox;
  }
  hitbox.from = POSED_TRY(ReadEnd(entry["at"]));
  hitbox.to = hitbox.from;
  if (hitbox.kind == Kind::kSphere) {
    POSED_TRY(forbid("has neither 'to' nor 'size' and so is a sphere", {"from", "rotation"}));
    hitbox.radius = POSED_TRY(ReadRadius(entry["radius"]));
    return hitbox;
  }
  POSED_TRY(forbid("has 'size' and so is a box", {"from", "to", "radius"}));
  hitbox.size = POSED_TRY(ReadVector(entry["size"])).value_or(Vec3(0));
  if (std::min({hitbox.size.x, hitbox.size.y, hitbox.size.z}) <= 0) {
    return entry["size"].Refuse("each of the 3 numbers of 'size' must be above 0");
  }
  hitbox.rotation = Normalize(POSED_TRY(ReadTransform(entry)).rotation);
  return hitbox;
}

}  // namespace posed::character
