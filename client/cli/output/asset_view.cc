#include "client/cli/output/asset_view.h"

#include <vector>

#include <fmt/core.h>

#include "client/cli/output/message_json.h"
#include "client/cli/output/table.h"
#include "client/cli/output/units.h"
#include "engine/core/text.h"

namespace posed::cli {
namespace {

std::string NameOf(const v1::Skeleton& skeleton, int64_t joint) {
  if (joint >= skeleton.joints_size()) return "?";
  const std::string& name = skeleton.joints(static_cast<int>(joint)).name();
  return name.empty() ? "(unnamed)" : name;
}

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
    lines.push_back({joint, std::string(2 * depth, ' ') + NameOf(skeleton, joint)});
    for (const int child : children[joint]) stack.emplace_back(child, depth + 1);
  }
  return lines;
}

void PrintJoints(const v1::Skeleton& skeleton) {
  Table table{">INDEX", ">NODE", "JOINT"};
  for (const auto& [index, text] : TreeLines(skeleton)) {
    const v1::Joint& joint = skeleton.joints(index);
    table.Add({std::to_string(index), joint.has_node() ? std::to_string(joint.node()) : "-", text});
  }
  Print(table);
}

void PrintCurves(const v1::Skeleton& skeleton, std::span<const float> values,
                 std::string_view heading) {
  if (values.empty()) return;
  Table table{">INDEX", "CURVE", "JOINT", heading};
  for (int index = 0; index < skeleton.curves_size() && index < std::ssize(values); ++index) {
    const v1::Curve& curve = skeleton.curves(index);
    table.Add({std::to_string(index), curve.name(), NameOf(skeleton, curve.joint()),
               Fixed(values[index], 4)});
  }
  fmt::print("\n{}", table.Text());
}

void PrintClips(const v1::GetAssetResponse& asset) {
  if (asset.clips().empty()) return;
  Table table{">INDEX", "CLIP", ">SECONDS", ">RATE", ">FRAMES", ">TRACKS", ">BAKED", ">ERROR"};
  for (int index = 0; const v1::ClipInfo& clip : asset.clips()) {
    table.Add({std::to_string(index++), clip.name(), Fixed(clip.duration(), 3),
               fmt::format("{:.5g}", clip.frame_rate()), std::to_string(clip.frame_count()),
               std::to_string(clip.track_count()), Bytes(clip.baked_bytes()),
               Fixed(clip.baking_error() * 1000, 3) + " mm"});
  }
  fmt::print("\n{}", table.Text());
}

std::string Column(const client::Vector& v, int decimals) {
  return fmt::format("{:>6} {:>6} {:>6}", Fixed(v[0], decimals), Fixed(v[1], decimals),
                     Fixed(v[2], decimals));
}

}  // namespace

void PrintAsset(const v1::GetAssetResponse& asset) {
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
  PrintClips(asset);
  if (!asset.warnings().empty()) fmt::print("\nWARNINGS\n");
  for (const std::string& warning : asset.warnings()) fmt::print("{}\n", Printable(warning));
}

Json AssetJson(const v1::GetAssetResponse& asset) {
  Json curves = Json::Array();
  for (const v1::Curve& curve : asset.skeleton().curves()) curves.Append(ToJson(curve));
  Json skins = Json::Array();
  for (const v1::Skin& skin : asset.skeleton().skins()) {
    skins.Append(Json::Object({{"name", skin.name()}, {"joints", Json::Array(skin.joints())}}));
  }
  Json clips = Json::Array();
  for (const v1::ClipInfo& clip : asset.clips()) clips.Append(ToJson(clip));
  return Json::Object({{"joints", JointsJson(asset.skeleton())},
                       {"curves", curves},
                       {"skins", skins},
                       {"clips", clips},
                       {"warnings", Json::Array(asset.warnings())}});
}

Json JointsJson(const v1::Skeleton& skeleton) {
  Json joints = Json::Array();
  for (const v1::Joint& joint : skeleton.joints()) {
    const int64_t parent = joint.has_parent() ? int64_t{joint.parent()} : -1;
    Json entry = Json::Object({{"name", joint.name()}, {"parent", parent}});
    if (joint.has_node()) entry.Set("node", joint.node());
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
