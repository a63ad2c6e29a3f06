#include "engine/format/gltf_writer.h"

#include <algorithm>
#include <map>

#include <nlohmann/json.hpp>

#include "engine/asset/limits.h"
#include "engine/core/text.h"
#include "engine/format/glb.h"
#include "engine/format/gltf_stand_in.h"
#include "engine/format/rekey.h"
#include "engine/format/uri.h"

namespace posed::gltf {
namespace {

using nlohmann::json;

constexpr int kUnsignedByte = 5121;
constexpr int kFloat = 5126;
constexpr int kArrayBuffer = 34962;
constexpr int kPoints = 0;

json ToJson(Vec3 v) { return {v.x, v.y, v.z}; }

json ToJson(const ClipEvent& event) {
  json out = {{"time", event.time}};
  if (event.end) out["end"] = *event.end;
  if (const auto* text = std::get_if<std::string>(&event.payload)) {
    out["string"] = *text;
  } else {
    out["integer"] = std::get<int32_t>(event.payload);
  }
  return out;
}

// Repeats the last key at a later time.
void HoldUntil(Track& track, double seconds) {
  track.times.push_back(seconds);
  if (track.width == 0) return track.others.push_back(track.others.back());
  std::vector<float> key(track.values.end() - track.stride(), track.values.end());
  if (track.interpolation == Interpolation::kCubic) {
    std::fill_n(track.values.rbegin(), track.width, 0.0F);
    std::fill_n(key.begin(), track.width, 0.0F);
    std::fill_n(key.rbegin(), track.width, 0.0F);
  }
  track.values.insert(track.values.end(), key.begin(), key.end());
}

class GltfWriter {
 public:
  GltfWriter(const Skeleton& skeleton, format::Warnings& warnings)
      : skeleton_(skeleton), warnings_(warnings) {
    root_["asset"] = {{"version", "2.0"}, {"generator", "Posed"}};
    root_["scene"] = 0;
    for (int joint = 0; joint < skeleton.joint_count(); ++joint) AddNode(joint);
    for (int joint = 0; joint < skeleton.joint_count(); ++joint) {
      const int parent = skeleton.parents()[joint];
      (parent == kNoJoint ? root_["scenes"][0]["nodes"] : root_["nodes"][parent]["children"])
          .push_back(joint);
    }
    for (const Skin& skin : skeleton.skins()) AddSkin(skin);
    if (!root_.contains("skins") || HasLooseJoint()) AddSkinOfEachRoot();
  }

  Status AddAnimation(const Clip& clip) {
    std::vector<std::pair<Track, json>> channels;
    for (const Track& track : clip.tracks) {
      if (json target = ChannelTarget(track); !target.is_null()) {
        channels.emplace_back(POSED_TRY(Adapt(track)), std::move(target));
      }
    }
    if (channels.empty()) {
      warnings_.Add("clip " + Quoted(clip.name),
                    "glTF needs a channel, so one holds the first joint where it rests");
      Track still = MakeTrack(TargetOf(skeleton_, 0), Channel::kTranslation);
      AppendKey(still, 0, clip.additive ? Vec3(0) : skeleton_.joints()[0].rest.translation);
      channels.emplace_back(still, ChannelTarget(still));
    }
    // An animation lasts until its last key.
    const auto end = [](const auto& channel) { return channel.first.times.back(); };
    Track& longest = std::ranges::max_element(channels, {}, end)->first;
    if (const auto duration = static_cast<float>(clip.duration); longest.times.back() < duration) {
      HoldUntil(longest, duration);
    }

    json animation = {{"name", clip.name}};
    for (const auto& [track, target] : channels) {
      animation["channels"].push_back(
          {{"sampler", animation["samplers"].size()}, {"target", target}});
      animation["samplers"].push_back(AddSampler(track));
      POSED_TRY(CheckCount(buffer_.size(), "bytes", limits::kAssetBytes));
    }
    if (clip.additive) animation["extras"]["additive"] = true;
    for (const ClipEvent& event : clip.events)
      animation["extras"]["events"].push_back(ToJson(event));
    root_["animations"].push_back(std::move(animation));
    return {};
  }

  std::string Finish(Container container) {
    json& buffer = root_["buffers"][0] = {{"byteLength", buffer_.size()}};
    const bool text = container == Container::kText;
    if (text) buffer["uri"] = format::EncodeDataUri(buffer_);
    const std::string dump = root_.dump(text ? 2 : -1, ' ', false, json::error_handler_t::replace);
    return text ? dump + "\n" : JoinGlb(dump, buffer_);
  }

 private:
  template <typename T>
  size_t AddAccessor(const std::vector<T>& numbers, size_t width) {
    buffer_.append(-buffer_.size() % 4, '\0');
    const size_t bytes = numbers.size() * sizeof(T);
    root_["accessors"].push_back(
        {{"bufferView", root_["bufferViews"].size()},
         {"componentType", std::is_same_v<T, float> ? kFloat : kUnsignedByte},
         {"count", numbers.size() / width},
         {"type", width == 1    ? "SCALAR"
                  : width == 16 ? "MAT4"
                                : fmt::format("VEC{}", width)}});
    root_["bufferViews"].push_back(
        {{"buffer", 0}, {"byteOffset", buffer_.size()}, {"byteLength", bytes}});
    buffer_.append(reinterpret_cast<const char*>(numbers.data()), bytes);
    return root_["accessors"].size() - 1;
  }

  size_t AddTimes(const std::vector<double>& seconds) {
    const std::vector<float> times(seconds.begin(), seconds.end());
    const auto [known, fresh] = time_accessors_.try_emplace(times, 0);
    if (fresh) {
      known->second = AddAccessor(times, 1);
      root_["accessors"].back()["min"] = {times.front()};
      root_["accessors"].back()["max"] = {times.back()};
    }
    return known->second;
  }

  // Only a node with a mesh can have weights. This mesh is one point, which no target moves.
  size_t AddMesh(std::span<const Curve> curves) {
    const json origin = {{"POSITION", AddAccessor(std::vector<float>(3), 3)}};
    root_["accessors"].back()["min"] = root_["accessors"].back()["max"] = ToJson(Vec3(0));
    root_["bufferViews"].back()["target"] = kArrayBuffer;
    json mesh;
    mesh["primitives"][0] = {{"attributes", origin}, {"mode", kPoints}};
    for (const Curve& curve : curves) {
      mesh["primitives"][0]["targets"].push_back(origin);
      mesh["weights"].push_back(curve.rest);
      mesh["extras"]["targetNames"].push_back(curve.name);
    }
    root_["meshes"].push_back(std::move(mesh));
    return root_["meshes"].size() - 1;
  }

  void AddNode(int index) {
    const Joint& joint = skeleton_.joints()[index];
    const auto& [translation, rotation, scale] = joint.rest;
    json node = json::object();
    if (!joint.name.empty()) node["name"] = joint.name;
    if (translation != Vec3(0)) node["translation"] = ToJson(translation);
    if (rotation != kNoRotation)
      node["rotation"] = {rotation.x, rotation.y, rotation.z, rotation.w};
    if (scale != Vec3(1)) node["scale"] = ToJson(scale);
    if (const auto [first, count] = skeleton_.curves_of(index); count > 0) {
      node["mesh"] = AddMesh(skeleton_.curves().subspan(first, count));
    }
    root_["nodes"].push_back(std::move(node));
  }

  void AddSkin(const Skin& skin) {
    if (skin.joints.empty()) return;
    std::vector<float> numbers;
    for (const Affine& m : skin.inverse_binds) {
      for (const Vec3 v : {m.x, m.y, m.z, m.origin})
        numbers.insert(numbers.end(), {v.x, v.y, v.z, 0});
      numbers.back() = 1;
    }
    const size_t matrices = AddAccessor(numbers, 16);
    root_["skins"].push_back(
        {{"name", skin.name}, {"joints", skin.joints}, {"inverseBindMatrices", matrices}});
  }

  // Importers know joints from other nodes by their skin, and a skin's joints must share a root.
  void AddSkinOfEachRoot() {
    std::map<int, Skin> skins;
    std::vector<int> roots(skeleton_.joint_count());
    for (const int joint : skeleton_.order()) {
      const int parent = skeleton_.parents()[joint];
      roots[joint] = parent == kNoJoint ? joint : roots[parent];
      Skin& skin = skins[roots[joint]];
      skin.name = skeleton_.name();
      skin.joints.push_back(joint);
      skin.inverse_binds.push_back(skeleton_.inverse_binds()[joint]);
    }
    for (const auto& [root, skin] : skins) AddSkin(skin);
  }

  // Whether a joint that was added to the skins' skeleton would read back as mere scenery.
  bool HasLooseJoint() const {
    std::vector<bool> held(skeleton_.joint_count());
    for (const Skin& skin : skeleton_.skins()) {
      for (const int joint : skin.joints) held[joint] = true;
    }
    for (int joint = 0; joint < skeleton_.joint_count(); ++joint) {
      if (skeleton_.joints()[joint].node) held[joint] = true;
      if (const int parent = skeleton_.parents()[joint]; parent != kNoJoint) held[parent] = true;
    }
    return std::ranges::count(held, false) > 0;
  }

  // Null if glTF has nothing for the track to drive.
  json ChannelTarget(const Track& track) {
    const int node = *skeleton_.FindNode(track.target.path);
    if (track.channel != Channel::kField) {
      constexpr const char* kPaths[] = {"translation", "rotation", "scale", "weights"};
      return {{"node", node}, {"path", kPaths[static_cast<int>(track.channel)]}};
    }
    const std::optional<int> field =
        skeleton_.FindField(node, track.field.component, track.field.name);
    const bool declared = field && skeleton_.fields()[*field].type() == track.field_type;
    const std::optional<std::string> pointer =
        declared ? AddStandIn(skeleton_.fields()[*field], root_) : std::nullopt;
    if (!pointer) {
      warnings_.Add(
          Describe(track),
          "it is no property of a glTF node, material, light or camera; the track is left out");
      return nullptr;
    }
    UseExtension("KHR_animation_pointer", root_);
    return {{"path", "pointer"},
            {"extensions", {{"KHR_animation_pointer", {{"pointer", *pointer}}}}}};
  }

  Result<Track> Adapt(const Track& source) {
    Track track = source;
    if (track.width == 0) track.interpolation = Interpolation::kStep;
    if (track.interpolation == Interpolation::kNormalized && TypeOf(track) == ValueType::kQuat) {
      track = POSED_TRY(format::Rekey(source, Interpolation::kLinear, limits::kAssetNumbers / 5));
    }
    if (const size_t added = track.times.size() - source.times.size(); added > 0) {
      warnings_.Add(Describe(track),
                    "glTF has no normalized lerp; {} keys are added to keep the motion", added);
    }
    format::RoundTimes(track);
    return track;
  }

  json AddSampler(const Track& track) {
    const size_t input = AddTimes(track.times);
    std::vector<uint8_t> flags(track.others.size());
    std::ranges::transform(track.others, flags.begin(), &Value::integer);
    const size_t output =
        track.width == 0
            ? AddAccessor(flags, 1)
            : AddAccessor(track.values, track.channel == Channel::kCurves ? 1 : track.width);
    return {{"input", input},
            {"output", output},
            {"interpolation", track.interpolation == Interpolation::kStep    ? "STEP"
                              : track.interpolation == Interpolation::kCubic ? "CUBICSPLINE"
                                                                             : "LINEAR"}};
  }

  const Skeleton& skeleton_;
  format::Warnings& warnings_;
  json root_;
  std::string buffer_;  // Never empty, since there is always a skin.
  std::map<std::vector<float>, size_t> time_accessors_;
};

}  // namespace

Result<std::string> Write(const Skeleton& skeleton, std::span<const Clip> clips,
                          Container container, format::Warnings& warnings) {
  GltfWriter writer(skeleton, warnings);
  for (const Clip& clip : clips) POSED_TRY(writer.AddAnimation(clip));
  return writer.Finish(container);
}

}  // namespace posed::gltf
