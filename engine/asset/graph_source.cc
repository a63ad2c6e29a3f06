#include "engine/asset/graph_source.h"

#include <algorithm>
#include <type_traits>

#include "engine/core/hash.h"

namespace posed {
namespace {

// Structured bindings take each definition apart, so a member that is added to one and not to its
// hash fails to compile.
class SourceHasher {
 public:
  template <typename... Parts>
  SourceHasher& All(const Parts&... parts) {
    (Add(parts), ...);
    return *this;
  }

  uint64_t value() const { return hasher_.value(); }

 private:
  template <typename T>
    requires std::is_arithmetic_v<T> || std::is_enum_v<T>
  void Add(T number) {
    hasher_.Add(number);
  }

  template <std::ranges::range Range>
  void Add(const Range& items) {
    Add(static_cast<uint64_t>(items.size()));
    for (const auto& item : items) Add(item);
  }

  template <typename T>
  void Add(const std::optional<T>& maybe) {
    Add(maybe.has_value());
    if (maybe) Add(*maybe);
  }

  template <typename... Cases>
  void Add(const std::variant<Cases...>& choice) {
    Add(static_cast<uint8_t>(choice.index()));
    std::visit([this](const auto& chosen) { this->Add(chosen); }, choice);
  }

  void Add(std::monostate /*nothing*/) {}
  void Add(written::Line /*line*/) {}
  void Add(const std::string& text) { hasher_.Add(text.size()).AddText(text); }
  void Add(const Vec3& vector) { hasher_.Add(vector); }
  void Add(const Quat& rotation) { hasher_.Add(rotation); }
  void Add(const Transform& transform) { hasher_.Add(transform); }
  void Add(const ClipTime& time) { All(time.unit, time.count); }
  void Add(const written::Name& name) { Add(name.text); }

#define POSED_HASH_MEMBERS(Type, ...)    \
  void Add(const written::Type& whole) { \
    const auto& [__VA_ARGS__] = whole;   \
    All(__VA_ARGS__);                    \
  }

  POSED_HASH_MEMBERS(Parameter, name, type, initial, lifetime)
  POSED_HASH_MEMBERS(Factor, times, parameter)
  POSED_HASH_MEMBERS(Play, kind, name)
  POSED_HASH_MEMBERS(MaskEntry, joint, weight)
  POSED_HASH_MEMBERS(Mask, name, entries)
  POSED_HASH_MEMBERS(BlendSample, clip, at, speed)
  POSED_HASH_MEMBERS(SyncMarker, payload, line)
  POSED_HASH_MEMBERS(BlendSpace, name, id, parameters, smoothing, sync, samples)
  POSED_HASH_MEMBERS(Takes, clips, from, to, loops, tags, mirrored)
  POSED_HASH_MEMBERS(Mirror, line, joints, words)
  POSED_HASH_MEMBERS(Feature, name, kind, joints, weight)
  POSED_HASH_MEMBERS(Foot, name, joints, chain)
  POSED_HASH_MEMBERS(MotionSet, name, takes, mirror, features, future_times, rate, feet, locks_feet,
                     contact_speed, contact_height, interval, margin, settle_time,
                     velocity_half_life, facing_half_life, turn_rate, pace)
  POSED_HASH_MEMBERS(State, name, play, loop, speed)
  POSED_HASH_MEMBERS(Condition, parameter, comparison, operand)
  POSED_HASH_MEMBERS(Transition, line, from, to, conditions, exit_time, priority, duration, easing,
                     inertialize, sync, interrupted_by, restart)
  POSED_HASH_MEMBERS(EntryPoint, name, state)
  POSED_HASH_MEMBERS(Machine, name, start, entries, states, transitions)
  POSED_HASH_MEMBERS(Reference, clip, at)
  POSED_HASH_MEMBERS(Layer, name, additive, mask, reference, weight, play)
  POSED_HASH_MEMBERS(Socket, name, joint, offset)
  POSED_HASH_MEMBERS(Chain, name, joints)
  POSED_HASH_MEMBERS(Capsule, name, joint, from, to, radius)
  POSED_HASH_MEMBERS(Garment, name, chains, closed, stiffness, damping, gravity, drag, wind,
                     thickness, capsules, active)
  POSED_HASH_MEMBERS(Hitbox, name, joint, kind, from, to, radius, size, rotation, tags)

#undef POSED_HASH_MEMBERS

  Hasher hasher_;
};

uint64_t HashWith(const GraphSource& graph, const std::vector<written::Mask>& masks) {
  return SourceHasher()
      .All(graph.parameters, masks, graph.blend_spaces, graph.motion_sets, graph.machines,
           graph.base, graph.layers, graph.sockets, graph.chains, graph.capsules, graph.garments,
           graph.hitboxes)
      .value();
}

template <typename Solid>
void Scale(Solid& solid, float scale) {
  for (written::Capsule::End* end : {&solid.from, &solid.to}) {
    if (Vec3* point = std::get_if<Vec3>(end)) *point *= scale;
  }
  solid.radius *= scale;
}

}  // namespace

std::string GraphSource::Place(written::Line line) const {
  return fmt::format("{}:{}", file, static_cast<int>(line));
}

uint64_t Hash(const GraphSource& graph) {
  // Masks alone do nothing.
  if (HashWith(graph, {}) == HashWith({}, {})) return 0;
  return std::max<uint64_t>(1, HashWith(graph, graph.masks));
}

uint64_t Hash(const written::MotionSet& set) { return SourceHasher().All(set).value(); }

std::optional<written::Line> FindMention(const GraphSource& graph, std::string_view clip) {
  const auto plays = [&](const written::Play& play) {
    return play.kind == written::Play::Kind::kClip && play.name.text == clip;
  };
  for (const written::BlendSpace& space : graph.blend_spaces) {
    for (const written::BlendSample& sample : space.samples) {
      if (sample.clip.text == clip) return sample.clip.line;
    }
  }
  for (const written::MotionSet& set : graph.motion_sets) {
    for (const written::Takes& takes : set.takes) {
      if (takes.clips.text == clip) return takes.clips.line;
    }
  }
  for (const written::Machine& machine : graph.machines) {
    for (const written::State& state : machine.states) {
      if (plays(state.play)) return state.play.name.line;
    }
  }
  if (plays(graph.base)) return graph.base.name.line;
  for (const written::Layer& layer : graph.layers) {
    if (plays(layer.play)) return layer.play.name.line;
    if (layer.reference && layer.reference->clip.text == clip) return layer.reference->clip.line;
  }
  return std::nullopt;
}

GraphSource Scaled(GraphSource graph, float scale) {
  for (written::Socket& socket : graph.sockets) socket.offset.translation *= scale;
  for (written::Capsule& capsule : graph.capsules) Scale(capsule, scale);
  for (written::Hitbox& hitbox : graph.hitboxes) {
    Scale(hitbox, scale);
    hitbox.size *= scale;
  }
  for (written::Garment& garment : graph.garments) {
    if (garment.thickness) *garment.thickness *= scale;
  }
  for (written::MotionSet& set : graph.motion_sets) {
    if (set.contact_speed) *set.contact_speed *= scale;
    if (set.contact_height) *set.contact_height *= scale;
  }
  return graph;
}

}  // namespace posed
