#include "engine/record/take.h"

#include <algorithm>

#include "engine/asset/limits.h"
#include "engine/pose/evaluator.h"
#include "engine/record/replay.h"

namespace posed::record {
namespace {

class Filming {
 public:
  Filming(const ActorView& actor, uint32_t tick_rate, bool in_place)
      : skeleton_(actor.character->skeleton().shared_from_this()),
        generation_(actor.generation),
        in_place_(in_place) {
    clip_ = {.name = fmt::format("actor_{}", Number(actor.id)),
             .skeleton = skeleton_->name(),
             .frame_rate = static_cast<double>(tick_rate)};
    for (int joint = 0; joint < skeleton_->joint_count(); ++joint) {
      for (const Channel channel : {Channel::kTranslation, Channel::kRotation, Channel::kScale}) {
        clip_.tracks.push_back(MakeTrack(TargetOf(*skeleton_, joint), channel));
      }
      if (const int curves = skeleton_->curves_of(joint).count; curves > 0) {
        clip_.tracks.push_back(MakeTrack(TargetOf(*skeleton_, joint), Channel::kCurves, curves));
      }
    }
  }

  bool Follows(const ActorView& actor) const { return actor.generation == generation_; }

  Status Add(const Placement& placement, const Pose& pose) {
    clip_.duration = static_cast<double>(keys_++) / clip_.frame_rate;
    auto track = clip_.tracks.begin();
    for (int joint = 0; joint < skeleton_->joint_count(); ++joint) {
      Transform local = pose.local[joint];
      if (!in_place_ && skeleton_->parents()[joint] == kNoJoint) {
        local = {Vec3(placement.Point(local.translation)), placement.rotation * local.rotation,
                 placement.scale * local.scale};
      }
      AppendKey(*track++, clip_.duration, local.translation);
      AppendKey(*track++, clip_.duration, local.rotation);
      AppendKey(*track++, clip_.duration, local.scale);
      const auto [first, count] = skeleton_->curves_of(joint);
      if (count == 0) continue;
      track->times.push_back(clip_.duration);
      std::copy_n(&pose.curves[first], count, std::back_inserter(track++->values));
    }
    if (CountNumbers(clip_) <= limits::kAssetNumbers) return {};
    return OverLimit("the take has outgrown a clip after {} ticks; ask for fewer", keys_);
  }

  SourceAsset Finish() {
    for (Track& track : clip_.tracks) {
      const auto width = static_cast<ptrdiff_t>(track.width);
      if (!std::equal(track.values.begin() + width, track.values.end(), track.values.begin())) {
        continue;
      }
      track.times.resize(1);
      track.values.resize(width);
    }
    return {skeleton_, {std::move(clip_)}};
  }

 private:
  std::shared_ptr<const Skeleton> skeleton_;
  uint64_t generation_;
  bool in_place_;
  Clip clip_;
  size_t keys_ = 0;
};

}  // namespace

Result<SourceAsset> ExtractTake(std::shared_ptr<const Recording> recording,
                                const TakeOptions& options) {
  if (options.to < options.from || options.to > recording->last_tick()) {
    return Fail(ErrorCode::kOutOfRange, "the recording has ticks {} to {}, and not {} to {}",
                Number(recording->first_tick()), Number(recording->last_tick()),
                Number(options.from), Number(options.to));
  }
  const uint32_t tick_rate = recording->header().tick_rate;
  Replay replay = POSED_TRY(Replay::Open(std::move(recording), {options.from}));
  std::optional<Filming> filming;
  Frame frame;
  replay.world().Capture(frame);
  for (;;) {
    const std::optional<size_t> index = frame.Find(options.actor);
    if (filming && !(index && filming->Follows(frame.actor(*index)))) break;
    if (index) {
      if (!filming) filming.emplace(frame.actor(*index), tick_rate, options.in_place);
      POSED_TRY(filming->Add(frame.actor(*index).placement, Evaluate(frame.recipe(*index))));
    }
    if (frame.tick() == options.to) break;
    POSED_TRY(replay.Step(frame));
  }
  if (filming) return filming->Finish();
  return NotFound("there is no actor {} from tick {} to {}", Number(options.actor),
                  Number(options.from), Number(options.to));
}

}  // namespace posed::record
