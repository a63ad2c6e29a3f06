#include "engine/format/character_rig.h"

#include <array>

#include "engine/asset/limits.h"
#include "engine/core/text.h"
#include "engine/format/character_components.h"
#include "engine/format/character_rest.h"
#include "engine/format/labels.h"

namespace posed::character {
namespace {

// The joints so far, by path and by name.
class Outline {
 public:
  explicit Outline(const Skeleton* base) {
    for (int i = 0; base != nullptr && i < base->joint_count(); ++i) {
      Record(base->path(i), base->joints()[i].name);
    }
  }

  Result<int> Find(std::string_view path_or_name) const {
    if (path_or_name.empty() || path_or_name == ".") return kNoJoint;
    if (const auto found = by_path_.find(path_or_name); found != by_path_.end()) {
      return found->second;
    }
    const size_t count = by_name_.count(path_or_name);
    if (count == 1) return by_name_.find(path_or_name)->second;
    if (count > 1) return Invalid("the name {} is ambiguous: use a path", Quoted(path_or_name));
    return NotFound(
        "there is no joint {} in the skeleton or above this line{}", Quoted(path_or_name),
        SuggestKey(path_or_name,
                   path_or_name.find('/') == std::string_view::npos ? by_name_ : by_path_));
  }

  Status Add(int parent, const std::string& name) {
    POSED_TRY(CheckCount(paths_.size() + 1, "joints", limits::kJoints));
    std::string path = parent == kNoJoint ? name : paths_[parent] + "/" + name;
    POSED_TRY(CheckCount(std::ranges::count(path, '/') + 1, "levels", limits::kJointDepth));
    if (by_path_.contains(path)) return Invalid("there is a joint {} already", Quoted(path));
    Record(std::move(path), name);
    return {};
  }

 private:
  void Record(std::string path, const std::string& name) {
    const auto index = static_cast<int>(paths_.size());
    by_name_.emplace(name, index);
    by_path_.emplace(path, index);
    paths_.push_back(std::move(path));
  }

  std::vector<std::string> paths_;
  std::multimap<std::string, int, std::less<>> by_path_;
  std::multimap<std::string, int, std::less<>> by_name_;
};

// A key with '/' holds the parent's path, so that two nodes can share a name.
Result<Joint> ReadExtraNode(const Yaml& node, Outline& outline) {
  POSED_TRY(node.CheckKeys({"parent", "translation", "rotation", "scale"}));
  POSED_TRY(CheckLabel(node));
  const size_t slash = node.key().rfind('/');
  const bool nested = slash != std::string_view::npos;
  const Yaml parent = node["parent"];
  if (nested && parent.present()) return parent.Refuse("the node's path gives its parent already");

  Joint joint{.name = std::string(node.key().substr(nested ? slash + 1 : 0))};
  if (joint.name.empty() || joint.name == ".") return node.Refuse("a node needs a name of its own");
  const std::string_view above = nested ? node.key().substr(0, slash) : POSED_TRY(parent.Text(""));
  joint.parent = POSED_TRY(Within(parent.place(), outline.Find(above)));
  joint.rest = POSED_TRY(ReadTransform(node));
  POSED_TRY(Within(node.place(), outline.Add(joint.parent, joint.name)));
  return joint;
}

Result<Rig> ReadSkeleton(const Yaml& entry, Files& files) {
  if (!entry.is_scalar())
    POSED_TRY(entry.CheckKeys({"file", "scale", "up", "forward", "rest", "facing"}));
  Rig rig;
  rig.basis = POSED_TRY(ReadBasis(entry, {}));
  rig.file = POSED_TRY(files.Open(FileOf(entry)));
  if (!rig.file->skeleton) {
    return FileOf(entry).Refuse("{} holds no skeleton; declare the clip's nodes under 'nodes'",
                                Quoted(rig.file->path));
  }
  rig.skeleton = POSED_TRY(Within(entry.place(), Convert(*rig.file->skeleton, rig.basis)));
  rig.reposed = entry.is_map() && (entry["rest"].present() || entry["facing"].present());
  if (rig.reposed) rig.skeleton = POSED_TRY(ReadRest(entry, rig));
  return rig;
}

}  // namespace

Result<Rig> ReadRig(const Yaml& root, Files& files) {
  Rig rig;
  SkeletonDefinition definition{.name = format::StemLabel(files.main()), .joints = {}};
  if (root["skeleton"].present()) {
    rig = POSED_TRY(ReadSkeleton(root["skeleton"], files));
    definition = rig.skeleton->definition();
  }

  Outline outline(rig.skeleton.get());
  for (const Yaml& node : POSED_TRY(root["nodes"].Map())) {
    definition.joints.push_back(POSED_TRY(ReadExtraNode(node, outline)));
  }
  if (definition.joints.empty()) return root.Refuse("a character needs a 'skeleton' or 'nodes'");
  rig.skeleton = POSED_TRY(Within(root["nodes"].place(), Skeleton::Create(definition)));

  const Yaml components = root["components"];
  definition.fields = POSED_TRY(ReadComponents(components, *rig.skeleton));
  rig.skeleton = POSED_TRY(Within(components.place(), Skeleton::Create(std::move(definition))));
  return rig;
}

Result<int> ReadJoint(const Yaml& name, const Skeleton& skeleton) {
  if (!name.is_scalar()) return name.Mismatch("a joint's name or path");
  return Within(name.place(), skeleton.Find(*name.Text()));
}

Result<int> ReadNode(const Yaml& name, const Skeleton& skeleton) {
  return name.Text().value_or("") == "." ? kActorNode : ReadJoint(name, skeleton);
}

Result<Transform> ReadTransform(const Yaml& entry) {
  std::array<float, 3> t{0, 0, 0};
  std::array<float, 4> r{0, 0, 0, 1};
  std::array<float, 3> s{1, 1, 1};
  POSED_TRY(entry["translation"].Numbers(t));
  POSED_TRY(entry["rotation"].Numbers(r));
  POSED_TRY(entry["scale"].Numbers(s));
  if (r == std::array<float, 4>{})
    return entry["rotation"].Refuse("a rotation cannot be all zeros");
  return Transform{{t[0], t[1], t[2]}, QuatXyzw(r[0], r[1], r[2], r[3]), {s[0], s[1], s[2]}};
}

Status CheckLabel(const Yaml& entry) {
  if (!entry.key().empty() && entry.key().size() <= limits::kLabelBytes) return {};
  return entry.Refuse("the name {} must have 1 to {} bytes", Quoted(entry.key()),
                      limits::kLabelBytes);
}

}  // namespace posed::character
