#include <algorithm>

#include "engine/core/hash.h"
#include "engine/graph/compile_takes.h"

namespace posed::compile {
namespace {

constexpr size_t kMaxMotionSets = 16;

// Of the time that building a mirrored set takes.
constexpr double kMirrorShare = 0.8;

Result<std::vector<std::string>> PathsOf(const Context& context,
                                         std::span<const written::Name> joints) {
  std::vector<std::string> paths;
  for (const written::Name& joint : joints) {
    paths.push_back(context.skeleton().path(POSED_TRY(context.FindJoint(joint))));
  }
  return paths;
}

// The hips are where the legs meet.
std::vector<matching::FeatureGroup> WalkerFeatures(const Skeleton& skeleton,
                                                   const matching::ContactSettings& contacts) {
  std::vector<std::string> feet;
  feet.reserve(contacts.feet.size());
  for (const std::vector<std::string>& foot : contacts.feet) feet.push_back(foot.front());
  int hips = *skeleton.FindPath(feet.front());
  for (const std::string& foot : feet) {
    while (!skeleton.Descends(*skeleton.FindPath(foot), hips) &&
           skeleton.parents()[hips] != kNoJoint) {
      hips = skeleton.parents()[hips];
    }
  }
  return matching::DefaultFeatures(feet, skeleton.path(hips));
}

// All but its clips.
Result<matching::DatabaseSource> DescribeDatabase(const Context& context,
                                                  const written::MotionSet& source) {
  matching::DatabaseSource made;
  if (!source.future_times.empty()) made.future_times = source.future_times;
  made.rate = source.rate.value_or(made.rate);
  matching::ContactSettings& contacts = made.contacts;
  contacts.speed = static_cast<float>(source.contact_speed.value_or(contacts.speed));
  contacts.height = static_cast<float>(source.contact_height.value_or(contacts.height));
  for (const written::Foot& foot : source.feet) {
    contacts.feet.push_back(POSED_TRY(PathsOf(context, foot.joints)));
  }
  for (const written::Feature& feature : source.features) {
    std::vector<std::string> joints = POSED_TRY(PathsOf(context, feature.joints));
    made.features.push_back({feature.kind, std::move(joints), feature.weight, feature.name.text});
  }
  if (made.features.empty()) made.features = WalkerFeatures(context.skeleton(), contacts);
  return made;
}

matching::Tuning TuningOf(const written::MotionSet& source) {
  matching::Tuning tuning;
  if (source.interval) tuning.interval = FromSeconds(*source.interval);
  if (source.margin) tuning.margin = static_cast<float>(*source.margin);
  if (source.settle_time) tuning.settle_time = FromSeconds(*source.settle_time);
  if (source.velocity_half_life) tuning.velocity_half_life = *source.velocity_half_life;
  if (source.facing_half_life) tuning.facing_half_life = *source.facing_half_life;
  if (source.turn_rate) tuning.turn_rate = Radians(*source.turn_rate);
  if (source.pace) tuning.pace = *source.pace;
  return tuning;
}

Result<MotionSet::Foot> CompileFoot(const Context& context, const written::Foot& source) {
  MotionSet::Foot foot{source.name.text};
  if (!source.chain) return foot;
  const Catalogue<NamedChain>& chains = context.graph().chains;
  foot.chain = chains[POSED_TRY(context.Find(chains, "IK chain", *source.chain))].chain;
  for (const written::Name& name : source.joints) {
    const int joint = POSED_TRY(context.FindJoint(name));
    if (joint == foot.chain->end || context.skeleton().Descends(joint, foot.chain->end)) continue;
    return context.Refuse(name.line,
                          "chain {} cannot hold {} still: it is not its end, nor below it",
                          Quoted(source.chain->text), Quoted(name.text));
  }
  return foot;
}

// Building takes seconds, so an edit that leaves a set's clips alone must not repeat it.
const MotionSet* FindTwin(const Graph& previous, uint64_t fingerprint) {
  for (const auto& set : previous.motion_sets) {
    if (set->fingerprint == fingerprint) return set.get();
  }
  return nullptr;
}

Status BuildDatabase(const Context& context, const written::MotionSet& source,
                     std::span<const Take> takes, MotionSet& set) {
  const std::string task = "motion set " + Quoted(set.name);
  const double share = source.mirror ? kMirrorShare : 0;
  matching::DatabaseSource described = POSED_TRY(DescribeDatabase(context, source));
  described.clips = POSED_TRY(ExpandTakes(
      context, source, takes, set, [&](double part) { context.Report(task, share * part); }));
  const auto progress = [&](int done, int frames) {
    context.Report(task, share + (1 - share) * done / (frames + 1));
  };
  set.database = POSED_TRY(context.At(
      source.name.line,
      Within(task, matching::Database::Create(context.skeleton(), described, progress))));
  context.Report(task, 1);
  return {};
}

// Before anything is built, so that too much is refused at once.
Status CheckFrames(const Context& context, const written::MotionSet& source,
                   std::span<const Take> takes) {
  double frames = 0;
  for (const auto& set : context.graph().motion_sets) frames += set->database->frame_count();
  for (const auto& [line, clip] : takes) {
    const double seconds = clip.end.value_or(clip.animation->source().duration) - clip.begin;
    frames += seconds * source.rate.value_or(matching::DatabaseSource().rate) *
              (source.mirror && line->mirrored ? 2 : 1);
  }
  return context.At(
      source.name.line,
      CheckCount(static_cast<size_t>(frames), "frames in all motion sets", limits::kMatchFrames));
}

Result<MotionSet> CompileMotionSet(Context& context, const written::MotionSet& source) {
  const std::vector<Take> takes = POSED_TRY(FindTakes(context, source));
  POSED_TRY(CheckFrames(context, source, takes));
  if (std::ranges::none_of(
          takes, [](const Take& take) { return take.clip.animation->has_root_motion(); })) {
    context.Warn(source.name.line,
                 "no clip of motion set {} has root motion, so intent cannot tell them apart",
                 Quoted(source.name.text));
  }
  std::vector<MotionSet::Foot> feet;
  feet.reserve(source.feet.size());
  for (const written::Foot& foot : source.feet) {
    feet.push_back(POSED_TRY(CompileFoot(context, foot)));
  }

  Hasher fingerprint;
  fingerprint.Add(Hash(source));
  for (const Take& take : takes) fingerprint.Add(take.clip.animation->hash());
  MotionSet set{.name = source.name.text,
                .database = nullptr,
                .tuning = TuningOf(source),
                .locks_feet = source.locks_feet,
                .fingerprint = fingerprint.value()};
  if (const MotionSet* twin = FindTwin(context.previous(), set.fingerprint)) {
    set = *twin;
  } else {
    POSED_TRY(BuildDatabase(context, source, takes, set));
  }
  set.feet = std::move(feet);
  return set;
}

}  // namespace

Status AddMotionSets(Context& context) {
  POSED_TRY(context.Limit(context.source().motion_sets, "motion sets", kMaxMotionSets));
  for (const written::MotionSet& source : context.source().motion_sets) {
    auto set = std::make_shared<MotionSet>(POSED_TRY(CompileMotionSet(context, source)));
    context.graph().motion_sets.Add(source.name.text, std::move(set));
  }
  return {};
}

}  // namespace posed::compile
