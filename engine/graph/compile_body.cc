#include <algorithm>
#include <map>
#include <numeric>

#include <glm/gtc/quaternion.hpp>

#include "engine/graph/compile_context.h"

namespace posed::compile {
namespace {

constexpr size_t kMaxSockets = 256;
constexpr size_t kMaxCapsules = 64;
constexpr size_t kMaxGarments = 16;
constexpr size_t kMaxClothJoints = 512;  // In all garments.

Result<Socket> CompileSocket(const Context& context, const written::Socket& source) {
  const int joint = POSED_TRY(context.FindJoint(source.joint));
  return Socket{source.name.text, joint, source.offset};
}

Result<NamedChain> CompileChain(const Context& context, const written::Chain& source) {
  // Each on its own line.
  for (const written::Name& joint : source.joints) POSED_TRY(context.FindJoint(joint));
  const auto& [upper, mid, end] = source.joints;
  const Chain chain = POSED_TRY(
      context.At(source.name.line, FindChain(context.skeleton(), upper.text, mid.text, end.text)));
  return NamedChain{source.name.text, chain};
}

// In the space of `joint`.
Result<Vec3> Locate(const Context& context, const written::Capsule::End& end, int joint) {
  if (const Vec3* point = std::get_if<Vec3>(&end)) return *point;
  const auto& name = std::get<written::Name>(end);
  const std::span<const Affine> rest = context.skeleton().rest_model();
  const Vec3 place = rest[POSED_TRY(context.FindJoint(name))].origin;
  const Vec3 point = TransformDirection(Inverse(rest[joint]), place - rest[joint].origin);
  if (IsFinite(point)) return point;
  return context.Refuse(name.line, "{} is too far from the capsule's joint", Quoted(name.text));
}

Result<Capsule> CompileCapsule(const Context& context, const written::Capsule& source) {
  const int joint = POSED_TRY(context.FindJoint(source.joint));
  const Vec3 from = POSED_TRY(Locate(context, source.from, joint));
  const Vec3 to = POSED_TRY(Locate(context, source.to, joint));
  return Capsule{source.name.text, joint, from, to, source.radius};
}

// Its sizes are written in model space, and kept in its joint's.
Result<Hitbox> CompileHitbox(const Context& context, const written::Hitbox& source) {
  const int joint = POSED_TRY(context.FindJoint(source.joint));
  Hitbox hitbox{source.name.text, joint};
  POSED_TRY(
      context.At(source.name.line, CheckCount(source.tags.size(), "tags", HitboxSet::kMaxTags)));
  for (const written::Name& tag : source.tags) {
    if (std::ranges::count(hitbox.tags, tag.text) > 0) {
      return context.Refuse(tag.line, "tag {} is listed twice", Quoted(tag.text));
    }
    hitbox.tags.push_back(tag.text);
  }
  std::ranges::sort(hitbox.tags);
  const Vec3 from = POSED_TRY(Locate(context, source.from, hitbox.joint));
  const Vec3 to = POSED_TRY(Locate(context, source.to, hitbox.joint));
  const double unit = UnitOf(context.skeleton(), hitbox.joint);
  if (source.kind != written::Hitbox::Kind::kBox) {
    hitbox.shape = shape::Capsule{from, to, source.radius / unit};
    return hitbox;
  }
  shape::Box box{from, DQuat(source.rotation)};
  const Affine& rest = context.skeleton().rest_model()[hitbox.joint];
  for (int axis = 0; const Vec3 direction : {kAxisX, kAxisY, kAxisZ}) {
    const double along = glm::length(DVec3(TransformDirection(rest, source.rotation * direction)));
    box.half[axis] = source.size[axis] / (2 * (along > 1e-12 ? along : unit));
    ++axis;
  }
  hitbox.shape = box;
  return hitbox;
}

// Keeps the chains of all garments apart.
class Tailor {
 public:
  explicit Tailor(const Context& context) : context_(&context), skeleton_(&context.skeleton()) {}

  Result<Garment> Compile(const written::Garment& source) {
    Garment garment{.name = source.name.text, .closed = source.closed, .active = source.active};
    for (const std::vector<written::Name>& names : source.chains) {
      garment.chains.push_back(POSED_TRY(names.size() == 1 ? Follow(names[0]) : List(names)));
      POSED_TRY(Claim(garment.chains.back(), names[0].line));
      if (garment.chains.back().size() != garment.chains.front().size()) {
        return context_->Refuse(names[0].line,
                                "the chain from {} has {} joints and that from {} has {}, but a "
                                "garment's chains must be equally long",
                                Quoted(names[0].text), garment.chains.back().size(),
                                Quoted(source.chains[0][0].text), garment.chains.front().size());
      }
    }
    garment.stiffness = source.stiffness.value_or(garment.stiffness);
    garment.damping = source.damping.value_or(garment.damping);
    garment.gravity = source.gravity.value_or(garment.gravity);
    garment.drag = source.drag.value_or(garment.drag);
    garment.wind = source.wind.value_or(garment.wind);
    garment.thickness = source.thickness.value_or(garment.thickness);
    garment.capsules = POSED_TRY(FindCapsules(source));
    return garment;
  }

  // A chain's first joint keeps its animated place, which it could not do on one that swings.
  Status CheckAnchors() const {
    for (const auto& [joint, use] : uses_) {
      if (use.moves) continue;
      for (int above = Parent(joint); above != kNoJoint; above = Parent(above)) {
        const auto found = uses_.find(above);
        if (found == uses_.end() || !found->second.moves) continue;
        return context_->Refuse(use.line,
                                "a chain cannot start at {}, which hangs from {}, a joint that the "
                                "chain on line {} moves",
                                NameOf(joint), NameOf(above), static_cast<int>(found->second.line));
      }
    }
    return {};
  }

 private:
  struct Use {
    written::Line line;
    bool moves;
  };

  int Parent(int joint) const { return skeleton_->parents()[joint]; }
  std::string NameOf(int joint) const { return Quoted(skeleton_->joints()[joint].name); }

  Result<std::vector<int>> Follow(const written::Name& first) const {
    const std::span<const int> parents = skeleton_->parents();
    std::vector<int> chain = {POSED_TRY(context_->FindJoint(first))};
    while (std::ranges::count(parents, chain.back()) == 1) {
      chain.push_back(static_cast<int>(std::ranges::find(parents, chain.back()) - parents.begin()));
    }
    if (chain.size() > 1) return chain;
    return context_->Refuse(first.line,
                            "joint {} has {} children, and a chain is followed through one; list "
                            "the chain's joints, or start it elsewhere",
                            Quoted(first.text), std::ranges::count(parents, chain.back()));
  }

  Result<std::vector<int>> List(std::span<const written::Name> names) const {
    std::vector<int> chain;
    for (const written::Name& name : names) {
      const int joint = POSED_TRY(context_->FindJoint(name));
      if (!chain.empty() && Parent(joint) != chain.back()) {
        return context_->Refuse(name.line, "joint {} is not a child of {}, so they make no chain",
                                Quoted(name.text), NameOf(chain.back()));
      }
      chain.push_back(joint);
    }
    return chain;
  }

  Status Claim(std::span<const int> chain, written::Line line) {
    for (const int joint : chain) {
      const auto [use, fresh] = uses_.emplace(joint, Use{line, joint != chain.front()});
      if (fresh) continue;
      return context_->Refuse(line, "joint {} is already in a chain, on line {}", NameOf(joint),
                              static_cast<int>(use->second.line));
    }
    return context_->At(line, CheckCount(uses_.size(), "garment joints", kMaxClothJoints));
  }

  Result<std::vector<int>> FindCapsules(const written::Garment& source) const {
    const Catalogue<Capsule>& all = context_->graph().capsules;
    std::vector<int> capsules;
    if (!source.capsules) {
      capsules.resize(all.size());
      std::iota(capsules.begin(), capsules.end(), 0);
      return capsules;
    }
    for (const written::Name& name : *source.capsules) {
      const int capsule = POSED_TRY(context_->Find(all, "collider", name));
      if (std::ranges::count(capsules, capsule) > 0) {
        return context_->Refuse(name.line, "collider {} is listed twice", Quoted(name.text));
      }
      capsules.push_back(capsule);
    }
    return capsules;
  }

  const Context* context_;
  const Skeleton* skeleton_;
  std::map<int, Use> uses_;  // By joint.
};

template <typename Source, typename T, typename Compile>
Status AddEach(const Context& context, const std::vector<Source>& sources, Compile compile,
               Catalogue<T>& catalogue) {
  for (const Source& source : sources) {
    T item = POSED_TRY(compile(context, source));
    catalogue.Add(source.name.text, std::move(item));
  }
  return {};
}

}  // namespace

Status AddBody(Context& context) {
  const GraphSource& source = context.source();
  Graph& graph = context.graph();
  POSED_TRY(context.Limit(source.sockets, "sockets", kMaxSockets));
  POSED_TRY(context.Limit(source.chains, "IK chains", Graph::kMaxChains));
  POSED_TRY(context.Limit(source.capsules, "colliders", kMaxCapsules));
  POSED_TRY(context.Limit(source.garments, "garments", kMaxGarments));
  POSED_TRY(AddEach(context, source.sockets, CompileSocket, graph.sockets));
  POSED_TRY(AddEach(context, source.chains, CompileChain, graph.chains));
  POSED_TRY(AddEach(context, source.capsules, CompileCapsule, graph.capsules));
  Tailor tailor(context);
  for (const written::Garment& garment : source.garments) {
    Garment compiled = POSED_TRY(tailor.Compile(garment));
    graph.garments.Add(garment.name.text, std::move(compiled));
  }
  return tailor.CheckAnchors();
}

Result<std::vector<Hitbox>> CompileHitboxes(const Context& context) {
  POSED_TRY(context.Limit(context.source().hitboxes, "hitboxes", HitboxSet::kMaxHitboxes));
  std::vector<Hitbox> hitboxes;
  for (const written::Hitbox& source : context.source().hitboxes) {
    hitboxes.push_back(POSED_TRY(CompileHitbox(context, source)));
  }
  return hitboxes;
}

}  // namespace posed::compile
