#include "client/cli/output/asset_view.h"

#include <algorithm>
#include <vector>

#include <fmt/core.h>

#include "client/cli/output/event_text.h"
#include "client/cli/output/graph_view.h"
#include "client/cli/output/hit_view.h"
#include "client/cli/output/message_json.h"
#include "client/cli/output/table.h"
#include "client/cli/output/units.h"
#include "engine/core/text.h"
#include "proto/convert/values.h"

namespace posed::cli {
namespace {

struct TreeLine {
  int joint = 0;
  std::string text;  // The joint's name, indented by its depth.
};

// Each joint below its parent.
std::vector<TreeLine> TreeLines(const v1::Skeleton& skeleton) {
  const int count = skeleton.joints_size();
  std::vector<std::vector<int>> children(count);  // Last first, as the stack wants them.
  std::vector<std::pair<int, size_t>> stack;      // Joints and their depths.
  for (int index = count - 1; index >= 0; --index) {
    const v1::Joint& joint = skeleton.joints(index);
    if (joint.has_parent() && joint.parent() < children.size()) {
      children[joint.parent()].push_back(index);
    } else {
      stack.emplace_back(index, 0);
    }
  }
  std::vector<TreeLine> lines;
  while (!stack.empty()) {
    const auto [joint, depth] = stack.back();
    stack.pop_back();
    lines.push_back({joint, std::string(2 * depth, ' ') + JointName(skeleton, joint)});
    for (const int child : children[joint]) stack.emplace_back(child, depth + 1);
  }
  return lines;
}

void PrintJoints(const v1::Skeleton& skeleton) {
  Table table{">INDEX", ">NODE", "JOINT"};
  for (const auto& [index, text] : TreeLines(skeleton)) {
    const v1::Joint& joint = skeleton.joints(index);
    table.Add({std::to_string(index),
               joint.has_gltf_node() ? std::to_string(joint.gltf_node()) : "-", text});
  }
  Print(table);
}

void PrintCurves(const v1::Skeleton& skeleton, std::span<const float> values,
                 std::string_view heading) {
  if (values.empty()) return;
  Table table{">INDEX", "CURVE", "JOINT", heading};
  for (int index = 0; index < skeleton.curves_size() && index < std::ssize(values); ++index) {
    const v1::Curve& curve = skeleton.curves(index);
    table.Add({std::to_string(index), curve.name(), JointName(skeleton, curve.joint()),
               Fixed(values[index], 4)});
  }
  fmt::print("\n{}", table.Text());
}

void PrintFields(const v1::Skeleton& skeleton) {
  if (skeleton.fields().empty()) return;
  Table table{"NODE", "COMPONENT", ">ID", "FIELD", "TYPE", "INITIAL", "NOTES"};
  for (const v1::Field& field : skeleton.fields()) {
    const Result<Value> initial = convert::Read(field.initial());
    table.Add(
        {field.has_joint() ? JointName(skeleton, field.joint()) : ".", field.component(),
         std::to_string(field.component_id()), field.name(),
         initial ? std::string(Name(initial->type())) : "?", ToText(field.initial()),
         Listed({field.read_only() ? "not editable" : "", field.stepped() ? "stepped" : ""})});
  }
  fmt::print("\n{}", table.Text());
}

std::string NotesOn(const v1::ClipInfo& clip) {
  const auto* loop = v1::Loop_descriptor()->FindValueByNumber(clip.loop());
  return Listed(
      {loop != nullptr && clip.loop() != v1::LOOP_UNSPECIFIED ? ShortName(*loop) : "",
       clip.additive() ? "additive" : "", clip.has_root_motion() ? "root motion" : "",
       clip.event_count() > 0 ? Counted(clip.event_count(), "event") : "",
       clip.unbound_tracks().empty() ? "" : Counted(clip.unbound_tracks_size(), "unbound track")});
}

void PrintClips(const v1::GetAssetResponse& asset) {
  if (asset.clips().empty()) return;
  Table table{">INDEX",  "CLIP",   ">SECONDS", ">RATE", ">FRAMES",
              ">TRACKS", ">BAKED", ">ERROR",   "NOTES"};
  for (int index = 0; const v1::ClipInfo& clip : asset.clips()) {
    table.Add({std::to_string(index++), clip.name(), Fixed(clip.duration(), 3),
               fmt::format("{:.5g}", clip.frame_rate()), std::to_string(clip.frame_count()),
               std::to_string(clip.track_count()), Bytes(clip.baked_bytes()),
               Fixed(clip.baking_error() * 1000, 3) + " mm", NotesOn(clip)});
  }
  fmt::print("\n{}", table.Text());
}

void PrintEvents(std::span<const ClipEvents> list) {
  if (std::ranges::all_of(list, [](const ClipEvents& of) { return of.events.empty(); })) return;
  Table table{"CLIP", ">AT", ">UNTIL", "EVENT"};
  for (const auto& [clip, events] : list) {
    for (const v1::ClipEvent& event : events) {
      table.Add({clip, Fixed(event.time(), 3), event.has_end() ? Fixed(event.end(), 3) : "-",
                 ToText(event.payload())});
    }
  }
  fmt::print("\n{}", table.Text());
}

// A clip for another rig leaves every track unbound, and the first few tell that story.
void PrintUnbound(const v1::GetAssetResponse& asset) {
  constexpr int kShown = 8;
  std::string text;
  for (const v1::ClipInfo& clip : asset.clips()) {
    const int count = clip.unbound_tracks_size();
    for (int i = 0; i < std::min(count, kShown); ++i) {
      text += Printable(clip.name() + ": " + clip.unbound_tracks(i).reason()) + "\n";
    }
    if (count > kShown) {
      text += fmt::format("{}: and {} more, which --json lists\n", Printable(clip.name()),
                          count - kShown);
    }
  }
  if (!text.empty()) fmt::print("\nUNBOUND TRACKS\n{}", text);
}

std::string Column(const client::Vector& v, int decimals) {
  return fmt::format("{:>6} {:>6} {:>6}", Fixed(v[0], decimals), Fixed(v[1], decimals),
                     Fixed(v[2], decimals));
}

}  // namespace

std::string JointName(const v1::Skeleton& skeleton, int64_t joint) {
  if (joint >= skeleton.joints_size()) return "?";
  const std::string& name = skeleton.joints(static_cast<int>(joint)).name();
  return name.empty() ? "(unnamed)" : name;
}

void PrintAsset(const v1::GetAssetResponse& asset, std::span<const ClipEvents> events) {
  const v1::Skeleton& skeleton = asset.skeleton();
  uint64_t baked_bytes = 0;
  for (const v1::ClipInfo& clip : asset.clips()) baked_bytes += clip.baked_bytes();
  fmt::print("{}, {}, {}, {}, {} baked\n\n", Counted(skeleton.joints_size(), "joint"),
             Counted(skeleton.curves_size(), "curve"), Counted(skeleton.skins_size(), "skin"),
             Counted(asset.clips_size(), "clip"), Bytes(baked_bytes));

  std::vector<float> rest;
  for (const v1::Curve& curve : skeleton.curves()) rest.push_back(curve.rest());
  PrintJoints(skeleton);
  PrintCurves(skeleton, rest, ">REST");
  PrintFields(skeleton);
  PrintClips(asset);
  PrintEvents(events);
  PrintGraph(asset.graph(), skeleton);
  PrintHitboxes(asset);
  PrintUnbound(asset);
  if (!asset.warnings().empty()) fmt::print("\nWARNINGS\n");
  for (const std::string& warning : asset.warnings()) fmt::print("{}\n", Printable(warning));
}

Json AssetJson(const v1::GetAssetResponse& asset) {
  Json curves = Json::Array();
  for (const v1::Curve& curve : asset.skeleton().curves()) curves.Append(ToJson(curve));
  Json fields = Json::Array();
  for (const v1::Field& field : asset.skeleton().fields()) fields.Append(ToJson(field));
  Json skins = Json::Array();
  for (const v1::Skin& skin : asset.skeleton().skins()) {
    skins.Append(Json::Object({{"name", skin.name()}, {"joints", Json::Array(skin.joints())}}));
  }
  Json clips = Json::Array();
  for (const v1::ClipInfo& clip : asset.clips()) clips.Append(ToJson(clip));
  Json hitboxes = Json::Array();
  for (const v1::Hitbox& hitbox : asset.hitboxes()) hitboxes.Append(ToJson(hitbox));
  const auto graph = asset.has_graph() ? std::optional(ToJson(asset.graph())) : std::nullopt;
  return Json::Object({{"joints", JointsJson(asset.skeleton())},
                       {"curves", curves},
                       {"fields", fields},
                       {"skins", skins},
                       {"clips", clips},
                       {"graph", graph},
                       {"hitboxes", hitboxes},
                       {"hitboxes_fitted", asset.hitboxes_fitted()},
                       {"warnings", Json::Array(asset.warnings())}});
}

Json EventsJson(std::span<const ClipEvents> events) {
  Json list = Json::Array();
  for (const ClipEvents& of : events) {
    for (const v1::ClipEvent& event : of.events) list.Append(ToJson(event).Set("clip", of.clip));
  }
  return list;
}

Json JointsJson(const v1::Skeleton& skeleton) {
  Json joints = Json::Array();
  for (const v1::Joint& joint : skeleton.joints()) {
    const int64_t parent = joint.has_parent() ? int64_t{joint.parent()} : -1;
    Json entry = Json::Object({{"name", joint.name()}, {"parent", parent}});
    if (joint.has_gltf_node()) entry.Set("node", joint.gltf_node());
    joints.Append(entry);
  }
  return joints;
}

void PrintPose(const v1::Skeleton& skeleton, std::span<const client::Matrix> matrices,
               std::span<const float> curves) {
  Table table{"JOINT", ">X", ">Y", ">Z", ">X AXIS", ">Y AXIS", ">Z AXIS"};
  for (const auto& [joint, text] : TreeLines(skeleton)) {
    const client::Matrix& m = matrices[joint];
    table.Add({text, Fixed(m.origin[0], 4), Fixed(m.origin[1], 4), Fixed(m.origin[2], 4),
               Column(m.x, 3), Column(m.y, 3), Column(m.z, 3)});
  }
  Print(table);
  PrintCurves(skeleton, curves, ">VALUE");
}

void PrintWarning(const std::string& warning) {
  fmt::print(stderr, "posectl: warning: {}\n", Printable(warning));
}

}  // namespace posed::cli
