#include "engine/format/gltf_skeleton.h"

#include <algorithm>
#include <array>

#include "engine/asset/limits.h"
#include "engine/format/labels.h"
#include "engine/format/repair.h"

namespace posed::gltf {
namespace {

constexpr int kNoNode = -1;

struct Node {
  int parent = kNoNode;
  std::vector<int> children;
  bool needed = false;
  size_t animated_weights = 0;
  int joint = kNoJoint;
};

Result<std::vector<Node>> LinkNodes(const Json& json, Warnings& warnings) {
  std::vector<Node> nodes(POSED_TRY(json.Count()));
  if (nodes.empty()) return Invalid("the file has no nodes, so there is nothing to pose");
  for (int parent = 0; parent < std::ssize(nodes); ++parent) {
    const Json children = json[parent]["children"];
    for (size_t i = 0, count = POSED_TRY(children.Count()); i < count; ++i) {
      const auto child = static_cast<int>(POSED_TRY(children[i].Index(nodes.size(), "nodes")));
      if (nodes[child].parent == kNoNode) {
        nodes[child].parent = parent;
        nodes[parent].children.push_back(child);
      } else if (nodes[child].parent == parent) {
        warnings.Add(children.place(), "node {} is listed twice", child);
      } else {
        // A second parent that lies below the node is better known as a cycle.
        int above = parent;
        for (size_t step = 0; step < nodes.size() && above != kNoNode && above != child; ++step) {
          above = nodes[above].parent;
        }
        if (above == child) {
          return children[i].Refuse("node {} is its own ancestor: the nodes form a cycle", child);
        }
        return children[i].Refuse("node {} has two parents, nodes {} and {}", child,
                                  nodes[child].parent, parent);
      }
    }
  }
  return nodes;
}

Result<std::vector<int>> DepthFirst(std::span<const Node> nodes) {
  std::vector<int> order, pending;
  std::vector<bool> reached(nodes.size());
  for (auto node = static_cast<int>(nodes.size()) - 1; node >= 0; --node) {
    if (nodes[node].parent == kNoNode) pending.push_back(node);
  }
  while (!pending.empty()) {
    const int node = order.emplace_back(pending.back());
    reached[node] = true;
    pending.pop_back();
    pending.insert(pending.end(), nodes[node].children.rbegin(), nodes[node].children.rend());
  }
  if (order.size() == nodes.size()) return order;

  // What no root reaches lies in a cycle or hangs from one, and climbing ends up within it.
  auto node = static_cast<int>(std::find(reached.begin(), reached.end(), false) - reached.begin());
  for (size_t step = 0; step < nodes.size(); ++step) node = nodes[node].parent;
  return Invalid("nodes[{}]: it is its own ancestor: the nodes form a cycle", node);
}

void Need(std::span<Node> nodes, size_t index) {
  for (auto node = static_cast<int>(index); node != kNoNode && !nodes[node].needed;
       node = nodes[node].parent) {
    nodes[node].needed = true;
  }
}

// From a column-major 4x4 matrix.
Affine AffineOf(std::span<const float> m) {
  return {{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}, {m[12], m[13], m[14]}};
}

bool HasShear(const Affine& m) {
  const auto skewed = [](Vec3 a, Vec3 b) {
    return std::abs(glm::dot(a, b)) > 1e-3F * glm::length(a) * glm::length(b);
  };
  return skewed(m.x, m.y) || skewed(m.y, m.z) || skewed(m.z, m.x);
}

Result<Transform> ReadRest(const Json& node, Warnings& warnings) {
  std::array<float, 3> t{0, 0, 0}, s{1, 1, 1};
  std::array<float, 4> r{0, 0, 0, 1};
  std::array<float, 16> m{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
  POSED_TRY(node["translation"].Numbers(t));
  POSED_TRY(node["rotation"].Numbers(r));
  POSED_TRY(node["scale"].Numbers(s));
  POSED_TRY(node["matrix"].Numbers(m));
  const Transform parts{{t[0], t[1], t[2]}, QuatXyzw(r[0], r[1], r[2], r[3]), {s[0], s[1], s[2]}};
  const Affine matrix = AffineOf(m);
  if (matrix == Affine{}) {
    if (format::IsFarFromUnit(parts.rotation)) {
      warnings.Add(node.place(), "its rotation is not of unit length; it is normalized");
    }
    return parts;
  }
  if (parts != Transform{}) {
    warnings.Add(node.place(), "its matrix overrides its translation, rotation and scale");
  }
  if (HasShear(matrix)) warnings.Add(node.place(), "the shear in its matrix is lost");
  return Decompose(matrix);
}

// A file of animations alone has no meshes, so there the keys tell how many weights a node has.
Status AddCurves(const Document& document, const Json& json, const Node& node,
                 std::vector<Curve>& curves) {
  Json mesh;
  if (json["mesh"].present()) mesh = POSED_TRY(document.Follow(json["mesh"], "meshes"));
  const Json rest = json["weights"].present() ? json["weights"] : mesh["weights"];
  const size_t rest_count = POSED_TRY(rest.Count());
  size_t count = POSED_TRY(mesh["primitives"][0]["targets"].Count());
  if (count == 0) count = std::max(rest_count, node.animated_weights);
  if (curves.size() + count > limits::kCurves) {
    return OverLimit("{}: its {} morph targets take the file past the limit of {}", json.place(),
                     count, limits::kCurves);
  }
  const Json names = mesh["extras"]["targetNames"];  // Extras may hold anything.
  for (size_t i = 0; i < count; ++i) {
    const std::string_view name = names[i].Text().value_or("");
    Curve curve{name.empty() ? fmt::format("morph{}", i) : format::FitLabel(name), node.joint};
    if (i < rest_count) curve.rest = POSED_TRY(rest[i].Number());
    curves.push_back(std::move(curve));
  }
  return {};
}

// Its joints are node indices still.
Result<Skin> ReadSkin(const Document& document, const Json& json, size_t node_count,
                      Buffers& buffers, NumberBudget& budget) {
  Skin skin{.name = format::FitLabel(POSED_TRY(json["name"].Text("")))};
  const Json joints = json["joints"];
  const size_t count = POSED_TRY(joints.Count());
  if (count > limits::kJoints) {
    return OverLimit("{}: {} joints are more than the limit of {}", json.place(), count,
                     limits::kJoints);
  }
  for (size_t i = 0; i < count; ++i) {
    skin.joints.push_back(static_cast<int>(POSED_TRY(joints[i].Index(node_count, "nodes"))));
  }

  const Json index = json["inverseBindMatrices"];
  if (!index.present()) {
    POSED_TRY(budget.Spend(count * 16, json));
    skin.inverse_binds.resize(count);
    return skin;
  }
  const Accessor accessor = POSED_TRY(FindAccessor(document, index));
  if (accessor.width != 16 || accessor.count < count) {
    return index.Refuse("{} must hold a MAT4 for each of {} joints", accessor.json.place(), count);
  }
  POSED_TRY(budget.Spend(accessor.numbers(), json));
  const std::vector<float> numbers =
      POSED_TRY(Within(index.place(), ReadFloats(accessor, buffers)));
  for (size_t i = 0; i < count; ++i) {
    skin.inverse_binds.push_back(AffineOf(std::span(numbers).subspan(i * 16, 16)));
  }
  return skin;
}

Status AddJoint(const Document& document, std::span<Node> nodes, int index,
                SkeletonDefinition& skeleton, Warnings& warnings) {
  const Json json = document.root["nodes"][index];
  Node& node = nodes[index];
  node.joint = static_cast<int>(skeleton.joints.size());
  const Transform rest = POSED_TRY(ReadRest(json, warnings));
  skeleton.joints.push_back({.name = format::FitLabel(POSED_TRY(json["name"].Text(""))),
                             .parent = node.parent == kNoNode ? kNoJoint : nodes[node.parent].joint,
                             .rest = rest,
                             .node = index});
  return AddCurves(document, json, node, skeleton.curves);
}

void BindSkins(std::span<const Node> nodes, SkeletonDefinition& skeleton) {
  for (Skin& skin : skeleton.skins) {
    for (size_t i = 0; i < skin.joints.size(); ++i) {
      skin.joints[i] = nodes[skin.joints[i]].joint;
      std::optional<Affine>& inverse_bind = skeleton.joints[skin.joints[i]].inverse_bind;
      if (!inverse_bind) inverse_bind = skin.inverse_binds[i];
    }
  }
}

}  // namespace

Result<SkeletonDefinition> ReadSkeleton(const Document& document,
                                        std::span<const AnimationPlan> animations, Buffers& buffers,
                                        NumberBudget& budget, Warnings& warnings) {
  std::vector<Node> nodes = POSED_TRY(LinkNodes(document.root["nodes"], warnings));
  std::vector<int> order = POSED_TRY(DepthFirst(nodes));

  SkeletonDefinition skeleton;
  const Json skins = document.root["skins"];
  for (size_t i = 0, count = POSED_TRY(skins.Count()); i < count; ++i) {
    skeleton.skins.push_back(
        POSED_TRY(ReadSkin(document, skins[i], nodes.size(), buffers, budget)));
    for (const int node : skeleton.skins.back().joints) Need(nodes, node);
  }
  for (const AnimationPlan& animation : animations) {
    for (const ChannelPlan& channel : animation.channels) {
      if (channel.skipped || !channel.target.node) continue;
      Need(nodes, *channel.target.node);
      if (channel.channel != Channel::kCurves) continue;
      size_t& weights = nodes[*channel.target.node].animated_weights;
      weights = std::max({weights, channel.ImpliedWidth(), size_t{1}});
    }
  }

  if (std::ranges::any_of(nodes, &Node::needed)) {
    std::erase_if(order, [&](int node) { return !nodes[node].needed; });
  }
  if (order.size() > limits::kJoints) {
    return OverLimit("nodes: {} joints are more than the limit of {}", order.size(),
                     limits::kJoints);
  }
  for (const int node : order) POSED_TRY(AddJoint(document, nodes, node, skeleton, warnings));
  BindSkins(nodes, skeleton);
  if (!skeleton.skins.empty()) skeleton.name = skeleton.skins.front().name;
  return skeleton;
}

Result<std::vector<Attachment>> AttachNodes(const Document& document, const Skeleton& skeleton,
                                            Warnings& warnings) {
  const Json json = document.root["nodes"];
  Warnings repeated;  // ReadSkeleton gave these already.
  const std::vector<Node> nodes = POSED_TRY(LinkNodes(json, repeated));
  std::vector<Attachment> attachments(nodes.size());
  for (int joint = 0; joint < skeleton.joint_count(); ++joint) {
    if (const std::optional<int> node = skeleton.joints()[joint].node) {
      attachments[*node].joint = joint;
    }
  }
  for (const int node : POSED_TRY(DepthFirst(nodes))) {
    Attachment& attachment = attachments[node];
    if (attachment.joint != kNoJoint) continue;
    if (nodes[node].parent != kNoNode) attachment = attachments[nodes[node].parent];
    Transform rest = POSED_TRY(ReadRest(json[node], warnings));
    rest.rotation = Normalize(rest.rotation);
    attachment.offset = attachment.offset * ToAffine(rest);
  }
  return attachments;
}

}  // namespace posed::gltf
