#include "tests/engine/wire/recipe_link.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "engine/pose/gap.h"
#include "engine/pose/mask.h"
#include "tests/support/results.h"
#include "tests/support/rigs.h"

namespace posed::test {

using wire::RecipeState;

bool SameBits(const Pose& a, const Pose& b) {
  const auto same = [](const auto& x, const auto& y) {
    return x.size() == y.size() &&
           (x.empty() || std::memcmp(x.data(), y.data(), std::span(x).size_bytes()) == 0);
  };
  return same(a.local, b.local) && same(a.model, b.model) && same(a.curves, b.curves);
}

void Reseal(Bytes& pack) {
  if (pack.size() < sizeof(uint64_t)) return;
  const size_t checked = pack.size() - sizeof(uint64_t);
  const uint64_t checksum = Hasher().AddAll(std::span(pack).first(checked)).value();
  std::memcpy(&pack[checked], &checksum, sizeof checksum);
}

Bytes Encoded(const RecipeState& now, const RecipeState* base, Time elapsed) {
  Bytes bytes;
  wire::BitWriter out(bytes);
  EncodeRecipe(now, base, elapsed, out);
  out.Align();
  return bytes;
}

Status Decode(std::span<const uint8_t> bytes, const RecipeState* base, Time elapsed,
              RecipeState& now) {
  wire::BitReader in(bytes);
  return DecodeRecipe(in, base, elapsed, now);
}

size_t RecipeLink::Send(uint64_t actor, const Recipe& recipe, Time time) {
  Ends& ends = ends_[actor];
  const bool first = ends.sent.empty();
  shelf_.Keep(recipe);
  Must(spare_sent_.Capture(recipe, &ends.sent));
  Bytes bytes;
  wire::BitWriter out(bytes);
  EncodeRecipe(spare_sent_, first ? nullptr : &ends.sent, time - ends.time, out);
  const size_t bits = out.bits_written();
  out.Align();

  wire::BitReader in(bytes);
  Must(DecodeRecipe(in, first ? nullptr : &ends.received, time - ends.time, spare_received_));
  if (in.bits_read() != bits) throw std::runtime_error("the decoder stopped at another bit");
  std::swap(ends.sent, spare_sent_);
  std::swap(ends.received, spare_received_);
  ends.time = time;
  for (const auto& operation : ends.received.operations) {
    ++kinds_[static_cast<size_t>(operation.kind)];
  }
  return bits;
}

Pose RecipeLink::ClientPose(uint64_t actor) {
  std::vector<uint64_t> hashes;
  received(actor).ListPacks(hashes);
  for (const uint64_t hash : hashes) {
    if (!cache_.Load(hash)) Must(cache_.Add(hash, Must(shelf_.Find(hash))));
  }
  RecipeBook book;
  Must(received(actor).AddTo(book, cache_));
  return Evaluate(book[0]);
}

SourceAsset VariedAsset(std::mt19937& random, int joints, bool scaled) {
  SourceAsset asset = RandomAsset(random, joints, 6, scaled);
  // Too far for 16 bits.
  Track far = MakeTrack(TargetOf(*asset.skeleton, 0), Channel::kTranslation);
  AppendKey(far, 0, Vec3(0));
  AppendKey(far, 1, Vec3(200, 0, 0));
  asset.clips.push_back(MakeClip("far", {far}));
  return asset;
}

Cook::Cook(const SourceAsset& asset) : skeleton_(asset.skeleton) {
  animations_.reserve(asset.clips.size());
  for (const Clip& clip : asset.clips) {
    animations_.push_back(Must(Animation::Create(*skeleton_, clip)));
  }
}

Recipe Cook::Make(uint32_t shape, uint32_t numbers) {
  shape_.seed(shape);
  numbers_.seed(numbers);
  book_.Clear();
  book_.Begin(*skeleton_);
  AddMix(Mix::Base::kRest, false);
  for (uint32_t left = shape_() % 4; left > 0; --left) AddSteps();
  for (uint32_t left = shape_() % 4; left > 0; --left) AddAdjustment();
  return book_[0];
}

void Cook::AddMix(Mix::Base base, bool masked) {
  for (uint32_t left = shape_() % 4; left > 0; --left) {
    const BakedClip& clip = AnyClip();
    const Time time = FromSeconds(clip.grid.duration * Number(0, 1));
    book_.Add(Sample{&clip, SampleTime(time), Weight(Number(0.01F, masked ? 0.33F : 0.7F))});
  }
  if (!masked) return book_.EndMix(base);
  std::vector<float> weights(skeleton_->joint_count());
  for (float& weight : weights) weight = std::clamp(Uniform(shape_, -1, 2), 0.0F, 1.0F);
  const auto mask = std::make_shared<Mask>(*skeleton_, weights);
  book_.KeepAlive(mask);
  book_.EndMix(base, mask.get());
}

void Cook::AddSteps() {
  const bool masked = shape_() % 2 == 0;
  switch (shape_() % 6) {
    case 0:
      return AddMix(Mix::Base::kTop, masked);
    case 1:
      return book_.Add(Shift{Point()});
    case 2:
      AddMix(Mix::Base::kRest, false);
      return book_.Add(BlendTowards{Weight(Number(0, 1))});
    case 3:
      AddMix(Mix::Base::kNoChange, masked);
      return book_.Add(AddDifference{});
    case 4: {
      const FrozenPose* reference = AnyPose();
      book_.Add(Hold{reference});
      AddMix(Mix::Base::kTop, masked);
      return book_.Add(AddDifference{reference});
    }
    default:
      RecipeBook cut;
      for (int side = 0; side < 2; ++side) {
        const BakedClip& clip = AnyClip();
        const Time time = FromSeconds(clip.grid.duration * Uniform(shape_, 0, 0.9F));
        cut.AddAlone(*skeleton_, clip, time);
        cut.AddAlone(*skeleton_, clip, time + MovingPose::kInterval);
      }
      const auto gap = Gap::Measure({cut[0], cut[0], cut[1]}, {cut[2], cut[2], cut[3]},
                                    Gap::Extent::kEverything);
      if (gap == nullptr) return;
      book_.KeepAlive(gap);
      book_.Add(gap->After(FromSeconds(Number(0, 0.3F)), kSecond, 0.8F));
  }
}

// Braces, unlike arguments, are evaluated in order.
void Cook::AddAdjustment() {
  const std::span<const int> parents = skeleton_->parents();
  const auto joint = static_cast<int>(shape_() % parents.size());
  const int parent = parents[joint];
  switch (shape_() % 6) {
    case 0:
      return book_.Adjust(Offset{joint, Point()});
    case 1:
      return book_.Adjust(Turn{joint, Rotation()});
    case 2:
      if (parent == kNoJoint || parents[parent] == kNoJoint) return;
      return book_.Adjust(Reach{
          {parents[parent], parent, joint}, Point(), Number(0, 1), shape_() % 2 == 0, Point()});
    case 3:
      return book_.Adjust(Orient{joint, Rotation(), Number(0, 1)});
    case 4:
      if (parent != kNoJoint) book_.Adjust(Pin{parent, Point(), Rotation(), Number(0, 1)});
      return book_.Adjust(Pin{joint, Point(), Rotation(), Number(0, 1)});
    default:
      return book_.Adjust(SetLocal{joint, Point(), Rotation()});
  }
}

const FrozenPose* Cook::AnyPose() {
  const BakedClip& clip = AnyClip();
  const Time time = FromSeconds(clip.grid.duration * Uniform(shape_, 0, 1));
  const auto pose =
      std::make_shared<FrozenPose>(Freeze(*skeleton_, SamplePose(*skeleton_, clip, time)));
  book_.KeepAlive(pose);
  return pose.get();
}

const BakedClip& Cook::AnyClip() {
  const Animation& animation = *animations_[shape_() % animations_.size()];
  return shape_() % 2 == 0 ? animation.baked() : animation.in_place();
}

float Cook::Number(float low, float high) { return Uniform(numbers_, low, high); }
Vec3 Cook::Point() { return {Number(-1, 1), Number(-1, 1), Number(-1, 1)}; }
Quat Cook::Rotation() { return Normalize(Quat{Number(-1, 1), Point()}); }

}  // namespace posed::test
