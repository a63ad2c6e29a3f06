#include "engine/format/character_graph_body.h"

#include <algorithm>
#include <array>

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
  capsule.radius = static_cast<float>(POSED_TRY(ReadNumber(entry["radius"], kSize)));
  if (capsule.radius == 0) return entry["radius"].Mismatch("above 0");
  return capsule;
}

Result<written::Garment> ReadGarment(const Yaml& entry) {
  POSED_TRY(entry.CheckKeys({"chains", "closed", "stiffness", "damping", "gravity", "drag", "wind",
                             "thickness", "capsules", "active"}));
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
  if (entry["capsules"].present()) {
    garment.capsules = POSED_TRY(ReadNames(entry["capsules"], "capsule"));
  }
  garment.active = POSED_TRY(entry["active"].Flag(true));
  return garment;
}

}  // namespace posed::character
