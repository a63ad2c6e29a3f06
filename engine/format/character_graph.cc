#include "engine/format/character_graph.h"

#include <algorithm>
#include <map>

#include "engine/asset/limits.h"
#include "engine/core/text.h"
#include "engine/format/character_graph_body.h"
#include "engine/format/character_graph_machines.h"
#include "engine/format/character_graph_matching.h"
#include "engine/format/character_graph_values.h"
#include "engine/format/character_settings.h"

namespace posed::character {
namespace {

constexpr size_t kMaxSyncPayloads = 16;
constexpr Range kSampleSpeed{1 / Speed::kMax, Speed::kMax};

Result<std::vector<written::MaskEntry>> ReadMaskEntries(const Yaml& mask) {
  std::vector<written::MaskEntry> entries;
  if (mask.is_map()) {
    for (const Yaml& entry : POSED_TRY(mask.Map())) {
      const double weight = POSED_TRY(ReadNumber(entry, kFraction));
      entries.push_back({NameOf(entry), static_cast<float>(weight)});
    }
  } else {
    for (written::Name& joint : POSED_TRY(ReadNames(mask, "joint"))) {
      entries.push_back({std::move(joint)});
    }
  }
  if (entries.empty()) return mask.Refuse("a mask needs at least one joint");
  return entries;
}

Result<written::Mask> ReadMask(const Yaml& entry) {
  std::vector<written::MaskEntry> entries = POSED_TRY(ReadMaskEntries(entry));
  return written::Mask{NameOf(entry), std::move(entries)};
}

Result<written::BlendSample> ReadSample(const Yaml& entry, size_t dimensions) {
  POSED_TRY(entry.CheckKeys({"clip", "at", "speed"}));
  written::BlendSample sample{POSED_TRY(ReadName(entry["clip"], "clip"))};
  const std::vector<Yaml> at = entry["at"].OneOrMany();
  if (at.size() != dimensions) {
    return entry["at"].Mismatch(dimensions == 1 ? "a number, as there is one parameter"
                                                : "a list of 2 numbers, one for each parameter");
  }
  for (size_t i = 0; i < dimensions; ++i) {
    sample.at[i] =
        static_cast<float>(POSED_TRY(ReadNumber(at[i], {-limits::kMagnitude, limits::kMagnitude})));
  }
  sample.speed = POSED_TRY(ReadNumber(entry["speed"], kSampleSpeed, 1));
  return sample;
}

Result<std::vector<written::SyncMarker>> ReadSync(const Yaml& sync) {
  const std::vector<Yaml> items = sync.OneOrMany();
  POSED_TRY(Within(sync.place(), CheckCount(items.size(), "sync payloads", kMaxSyncPayloads)));
  std::vector<written::SyncMarker> markers;
  for (const Yaml& item : items) {
    Payload payload = POSED_TRY(ReadPayload(item));
    if (std::ranges::count(markers, payload, &written::SyncMarker::payload) > 0) {
      return item.Refuse("'sync' lists {} twice", Quoted(*item.Text()));
    }
    markers.push_back({std::move(payload), LineOf(item)});
  }
  return markers;
}

// All but its id.
Result<written::BlendSpace> ReadBlendSpace(const Yaml& entry) {
  POSED_TRY(entry.CheckKeys({"id", "parameters", "smoothing", "sync", "samples"}));
  written::BlendSpace space{NameOf(entry)};
  space.parameters = POSED_TRY(ReadNames(entry["parameters"], "parameter"));
  if (space.parameters.empty() || space.parameters.size() > 2) {
    return entry["parameters"].Mismatch("one or two float parameters");
  }
  space.smoothing = POSED_TRY(ReadNumber(entry["smoothing"], kSeconds, 0));
  space.sync = POSED_TRY(ReadSync(entry["sync"]));
  for (const Yaml& sample : POSED_TRY(entry["samples"].List())) {
    space.samples.push_back(POSED_TRY(ReadSample(sample, space.parameters.size())));
  }
  if (space.samples.empty()) {
    return entry.Refuse("blend space {} has no samples", Quoted(entry.key()));
  }
  return space;
}

Result<std::vector<written::BlendSpace>> ReadBlendSpaces(const Yaml& map) {
  std::vector<written::BlendSpace> spaces = POSED_TRY(ReadEach(map, ReadBlendSpace));
  std::map<uint32_t, std::string_view> owners;
  int64_t position = 0;
  for (const Yaml& entry : POSED_TRY(map.Map())) {
    written::BlendSpace& space = spaces[position++];
    const Yaml id = entry["id"];
    space.id = static_cast<uint32_t>(POSED_TRY(ReadInteger(id, {1, UINT32_MAX}, position)));
    if (const auto [owner, fresh] = owners.emplace(space.id, space.name.text); !fresh) {
      return id.Refuse("blend spaces {} and {} both have id {}; one with no 'id' has its position",
                       Quoted(owner->second), Quoted(entry.key()), space.id);
    }
  }
  return spaces;
}

// Nothing for the rest pose.
Result<std::optional<written::Reference>> ReadReference(const Yaml& reference) {
  if (!reference.present() || reference.Text() == "rest") return std::nullopt;
  if (reference.is_scalar()) return written::Reference{*ReadName(reference, "clip")};
  POSED_TRY(reference.CheckKeys({"clip", "at"}));
  written::Reference read{POSED_TRY(ReadName(reference["clip"], "clip"))};
  if (reference["at"].present()) read.at = POSED_TRY(ReadClipTime(reference["at"]));
  return read;
}

Result<written::Layer> ReadLayer(const Yaml& entry) {
  POSED_TRY(entry.CheckKeys(
      {"mode", "mask", "reference", "weight", "clip", "blend_space", "motion_set", "machine"}));
  written::Layer layer{NameOf(entry)};
  layer.additive =
      POSED_TRY(entry["mode"].Choice<bool>({{"override", false}, {"additive", true}}, false));
  if (const Yaml mask = entry["mask"]; mask.is_scalar()) {
    layer.mask = *ReadName(mask, "mask");
  } else if (mask.present()) {
    layer.mask = POSED_TRY(ReadMaskEntries(mask));
  }
  const Yaml reference = entry["reference"];
  if (reference.present() && !layer.additive) {
    return reference.Refuse("'reference' goes with 'mode: additive'");
  }
  layer.reference = POSED_TRY(ReadReference(reference));
  layer.weight = POSED_TRY(ReadFactor(entry["weight"], kFraction));
  layer.play = POSED_TRY(ReadPlay(entry));
  return layer;
}

Result<std::shared_ptr<const GraphSource>> Read(std::string_view file, const Yaml& root,
                                                std::string_view document) {
  auto graph = std::make_shared<GraphSource>();
  graph->file = Printable(file);
  graph->document = document;
  graph->parameters = POSED_TRY(ReadEach(root["parameters"], ReadParameter));
  graph->masks = POSED_TRY(ReadEach(root["masks"], ReadMask));
  graph->blend_spaces = POSED_TRY(ReadBlendSpaces(root["blend_spaces"]));
  graph->motion_sets = POSED_TRY(ReadEach(root["motion_sets"], ReadMotionSet));
  graph->machines = POSED_TRY(ReadEach(root["machines"], ReadMachine));
  POSED_TRY(root["base"].CheckKeys({"clip", "blend_space", "motion_set", "machine"}));
  graph->base = POSED_TRY(ReadPlay(root["base"]));
  graph->layers = POSED_TRY(ReadEach(root["layers"], ReadLayer));
  graph->sockets = POSED_TRY(ReadEach(root["sockets"], ReadSocket));
  graph->chains = POSED_TRY(ReadEach(root["ik_chains"], ReadChain));
  graph->capsules = POSED_TRY(ReadEach(root["colliders"], ReadCapsule));
  graph->garments = POSED_TRY(ReadEach(root["garments"], ReadGarment));
  graph->hitboxes = POSED_TRY(ReadEach(root["hitboxes"], ReadHitbox));
  return graph;
}

}  // namespace

Result<std::shared_ptr<const GraphSource>> ReadGraph(std::string_view file, const Yaml& root) {
  const auto given = [&](std::string_view key) { return root[key].present(); };
  if (std::ranges::none_of(kGraphKeys, given)) return nullptr;
  return Read(file, root, {});
}

Result<std::shared_ptr<const GraphSource>> ReadGraphDocument(std::string_view file,
                                                             std::string_view bytes) {
  const Yaml root = POSED_TRY(Yaml::Parse(file, bytes));
  POSED_TRY(CheckRoot(root, kGraphKeys));
  return Read(file, root, bytes);
}

}  // namespace posed::character
