// The ranges are those of engine/format, and may never be narrower: a stored asset must open again.
// Lengths are left alone, since an import may have scaled them, and any is safe.

#include "engine/record/graph_check.h"

#include <algorithm>
#include <set>

#include "engine/core/time.h"

namespace posed::record {
namespace {

constexpr double kLongestTime = 3600;  // Seconds.
constexpr double kShortestMoment = 0.001;
constexpr double kLongestMoment = 10;

// What is left out has a default, which is in range.
bool InRange(std::optional<double> value, double low, double high) {
  return !value || (*value >= low && *value <= high);
}

bool IsMoment(std::optional<double> seconds) {
  return InRange(seconds, kShortestMoment, kLongestMoment);
}

class WellFormed {
 public:
  bool operator()(const GraphSource& graph) const {
    return Named(graph.parameters) && Named(graph.masks) && Named(graph.blend_spaces) &&
           Named(graph.motion_sets) && Named(graph.machines) && Named(graph.layers) &&
           Named(graph.garments) && Differ(graph.sockets) && Differ(graph.chains) &&
           Differ(graph.capsules) && Differ(graph.hitboxes);
  }

  bool operator()(const written::Parameter& parameter) const {
    return InRange(parameter.initial, INT32_MIN, INT32_MAX) &&
           InRange(parameter.lifetime, 0, kLongestTime);
  }

  bool operator()(const written::Mask& mask) const { return All(mask.entries); }
  bool operator()(const written::MaskEntry& entry) const { return InRange(entry.weight, 0, 1); }

  bool operator()(const written::BlendSpace& space) const {
    constexpr size_t kMaxSyncPayloads = 16;
    return !space.parameters.empty() && space.parameters.size() <= 2 &&
           InRange(space.smoothing, 0, kLongestTime) && space.sync.size() <= kMaxSyncPayloads &&
           !space.samples.empty() && All(space.samples);
  }

  bool operator()(const written::BlendSample& sample) const {
    return InRange(sample.at[0], -1e9, 1e9) && InRange(sample.at[1], -1e9, 1e9) &&
           InRange(sample.speed, 1 / Speed::kMax, Speed::kMax);
  }

  bool operator()(const written::MotionSet& set) const {
    return !set.takes.empty() && (!set.mirror || All(set.mirror->joints)) &&
           (!set.features.empty() || !set.feet.empty()) && Named(set.features) && Named(set.feet) &&
           std::ranges::all_of(set.future_times, IsMoment) && InRange(set.rate, 1, 240) &&
           InRange(set.contact_speed, 0, 1e30) && InRange(set.contact_height, 0, 1e30) &&
           IsMoment(set.interval) && InRange(set.margin, 0, 1e6) && IsMoment(set.settle_time) &&
           IsMoment(set.velocity_half_life) && IsMoment(set.facing_half_life) &&
           InRange(set.turn_rate, 0, 3600) && InRange(set.pace, 0, 0.9);
  }

  bool operator()(const written::NamePair& joints) const {
    const auto stars = std::ranges::count(joints[0].text, '*');
    return stars <= 1 && std::ranges::count(joints[1].text, '*') == stars;
  }

  bool operator()(const written::Feature& feature) const {
    return InRange(feature.weight, 0, 1000);
  }

  bool operator()(const written::Foot& foot) const { return !foot.joints.empty(); }

  bool operator()(const written::Machine& machine) const {
    return !machine.states.empty() && Named(machine.states) && Differ(machine.entries) &&
           All(machine.transitions);
  }

  bool operator()(const written::State& state) const {
    return state.name.text.find('/') == std::string::npos &&
           InRange(state.speed.times, -Speed::kMax, Speed::kMax);
  }

  bool operator()(const written::Transition& transition) const {
    return !transition.from.empty() && InRange(transition.exit_time, 0, 1e6) &&
           InRange(transition.duration, 0, kLongestTime);
  }

  bool operator()(const written::Layer& layer) const {
    const auto* mask = std::get_if<std::vector<written::MaskEntry>>(&layer.mask);
    return (mask == nullptr || All(*mask)) && InRange(layer.weight.times, 0, 1);
  }

  bool operator()(const written::Garment& garment) const {
    return garment.chains.size() >= (garment.closed ? 3 : 1) &&
           std::ranges::none_of(garment.chains, [](const auto& chain) { return chain.empty(); }) &&
           InRange(garment.stiffness, 0, 1) && InRange(garment.damping, 0, 1);
  }

 private:
  template <typename T>
  bool All(const std::vector<T>& list) const {
    return std::ranges::all_of(list, *this);
  }

  template <typename T>
  bool Named(const std::vector<T>& list) const {
    return Differ(list) && All(list);
  }

  template <typename T>
  static bool Differ(const std::vector<T>& list) {
    std::set<std::string_view> names;
    for (const T& each : list) names.insert(each.name.text);
    return names.size() == list.size();
  }
};

}  // namespace

Status CheckGraph(const GraphSource& graph) {
  if (WellFormed()(graph)) return {};
  return Fail(ErrorCode::kDamaged, "its graph is not one that a character file could give");
}

}  // namespace posed::record
