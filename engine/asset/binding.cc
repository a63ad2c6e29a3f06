#include "engine/asset/binding.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "engine/core/text.h"

namespace posed {
namespace {

using Write = Binding::Write;

// What has become of one track so far.
struct Fate {
  bool whole = false;  // Some write takes all of it.
  bool mapped = false;
  std::string obstacle;
};

using TracksByTarget = std::multimap<std::string, int>;

bool IsEvenScale(const Track& track) {
  for (size_t i = 0; i < track.values.size(); ++i) {
    const float x = track.values[i - i % 3];
    if (std::abs(track.values[i] - x) > 1e-5F * std::abs(x)) return false;
  }
  for (size_t key = 0; key < track.times.size(); ++key) {
    if (track.value(key)[0] < 0) return false;
  }
  return true;
}

Result<Write> ToField(const Track& track, const Skeleton& skeleton, int node) {
  const std::optional<int> index =
      skeleton.FindField(node, track.field.component, track.field.name);
  if (!index) return NotFound("node {} declares no such field", Quoted(skeleton.node_path(node)));
  const Field& field = skeleton.fields()[*index];
  if (!field.editable) return Invalid("the field is not editable");
  if (!Compatible(field.type(), track.field_type)) {
    return Invalid("it holds a {}, and the field a {}", Name(track.field_type), Name(field.type()));
  }
  return Write{&track, track.channel, *index, 1};
}

Result<Write> ToPose(const Track& track, const Skeleton& skeleton, const Mapping& mapping) {
  if (track.channel != Channel::kCurves) return Write{&track, track.channel, mapping.element, 1};
  const Skeleton::CurveRange curves = skeleton.curves_of(mapping.element);
  const int count = std::min(track.width, curves.count - mapping.first_curve);
  if (count <= 0) {
    return NotFound("joint {} has {} curves", Quoted(skeleton.path(mapping.element)), curves.count);
  }
  return Write{&track, track.channel, curves.first + mapping.first_curve, count};
}

Result<Write> ToOwnTransform(const Track& track, bool additive) {
  if (track.channel == Channel::kCurves) return NotFound("the actor itself has no curves");
  if (additive) return Invalid("an additive clip cannot move the actor itself");
  if (track.channel == Channel::kScale && !IsEvenScale(track)) {
    return Invalid(
        "an actor's own scale is positive and the same on every axis; map it to a joint");
  }
  return Write{&track, track.channel, 0, 1};
}

Result<Write> Route(const Clip& clip, const Track& track, const Destination& to,
                    const Mapping& mapping) {
  if (to.kind == Destination::Kind::kComponents)
    return ToField(track, *to.skeleton, mapping.element);
  return to.kind == Destination::Kind::kPose ? ToPose(track, *to.skeleton, mapping)
                                             : ToOwnTransform(track, clip.additive);
}

Status CheckMappings(const Destination& destination) {
  const int lowest = destination.kind == Destination::Kind::kPose ? 0 : kActorNode;
  const int end = destination.kind == Destination::Kind::kOwnTransform
                      ? 0
                      : destination.skeleton->joint_count();
  std::set<std::tuple<std::string, int, int>> seen;
  for (const auto& [target, element, first_curve] : destination.mappings) {
    const std::string from = ToString(target);
    if (element < lowest || element >= end || first_curve < 0) {
      return Invalid("{} is mapped to element {} and curve {}, which cannot be", Quoted(from),
                     element, first_curve);
    }
    if (!seen.emplace(from, element, first_curve).second) {
      return Invalid("{} is mapped to {} twice", Quoted(from),
                     Quoted(destination.skeleton->node_path(element)));
    }
  }
  return {};
}

Status SortAndCheckOverlaps(std::vector<Write>& writes) {
  std::ranges::stable_sort(writes, {}, [](const Write& w) { return std::pair(w.channel, w.slot); });
  const auto clash = std::ranges::adjacent_find(writes, [](const Write& a, const Write& b) {
    return a.channel == b.channel && a.slot + a.count > b.slot;
  });
  if (clash == writes.end()) return {};
  return Invalid("the {} and the {} are mapped to the same place", Describe(*clash->track),
                 Describe(*std::next(clash)->track));
}

Result<std::vector<Write>> CompileWrites(const Clip& clip, const TracksByTarget& tracks,
                                         const Destination& to, std::span<Fate> fates) {
  POSED_TRY(CheckMappings(to));
  std::vector<Write> writes;
  for (const Mapping& mapping : to.mappings) {
    for (auto [it, end] = tracks.equal_range(ToString(mapping.target)); it != end; ++it) {
      const Track& track = clip.tracks[it->second];
      Fate& fate = fates[it->second];
      fate.mapped = true;
      if ((track.channel == Channel::kField) != (to.kind == Destination::Kind::kComponents))
        continue;
      const Result<Write> write = Route(clip, track, to, mapping);
      if (!write) {
        fate.obstacle = write.error().message;
        continue;
      }
      writes.push_back(*write);
      if (track.channel == Channel::kCurves && write->count < track.width) {
        fate.obstacle = fmt::format("only {} of its {} have a place", write->count, track.width);
      } else {
        fate.whole = true;
      }
    }
  }
  POSED_TRY(SortAndCheckOverlaps(writes));
  return writes;
}

}  // namespace

Result<Binding> Binding::Compile(std::shared_ptr<const Clip> clip,
                                 std::vector<Destination> destinations) {
  TracksByTarget tracks;
  for (int i = 0; i < std::ssize(clip->tracks); ++i) {
    if (!clip->tracks[i].times.empty()) tracks.emplace(ToString(clip->tracks[i].target), i);
  }

  Binding binding;
  std::vector<Fate> fates(clip->tracks.size());
  for (auto to = destinations.begin(); to != destinations.end(); ++to) {
    const auto same = [&](const Destination& d) {
      return d.kind == to->kind && d.skeleton == to->skeleton;
    };
    if (std::any_of(destinations.begin(), to, same)) {
      return Invalid("destination {} is listed twice", to - destinations.begin());
    }
    binding.writes_.push_back(POSED_TRY(CompileWrites(*clip, tracks, *to, fates)));
  }

  std::vector<Dropped> dropped;
  for (int i = 0; i < std::ssize(fates); ++i) {
    const Fate& fate = fates[i];
    if (fate.whole || clip->tracks[i].times.empty()) continue;
    const std::string_view reason = !fate.obstacle.empty() ? std::string_view(fate.obstacle)
                                    : fate.mapped          ? "no destination has that property"
                                                  : "no node matches its target, or several do";
    dropped.push_back({i, fmt::format("{}: {}", Describe(clip->tracks[i]), reason)});
  }
  binding.dropped_ = std::make_shared<const std::vector<Dropped>>(std::move(dropped));
  binding.clip_ = std::move(clip);
  binding.destinations_ = std::move(destinations);
  return binding;
}

bool Binding::Evaluate(double seconds, size_t destination, const DestinationMemory& memory) const {
  const std::span<const Field> fields = destinations_[destination].skeleton->fields();
  for (const auto& [track, channel, slot, count] : writes_[destination]) {
    switch (channel) {
      case Channel::kTranslation:
        memory.transforms[slot].translation = SampleVector(*track, seconds);
        break;
      case Channel::kRotation:
        memory.transforms[slot].rotation = SampleRotation(*track, seconds);
        break;
      case Channel::kScale:
        memory.transforms[slot].scale = SampleVector(*track, seconds);
        break;
      case Channel::kCurves:
        for (int i = 0; i < count; ++i)
          memory.curves[slot + i] = SampleComponent(*track, seconds, i);
        break;
      case Channel::kField:
        memory.fields[slot] = *SampleValue(*track, seconds, &fields[slot]);
        break;
    }
  }
  return !writes_[destination].empty();
}

bool Binding::Evaluate(double seconds, std::span<const DestinationMemory> memory) const {
  bool wrote = false;
  for (size_t i = 0; i < writes_.size(); ++i) wrote |= Evaluate(seconds, i, memory[i]);
  return wrote;
}

}  // namespace posed
