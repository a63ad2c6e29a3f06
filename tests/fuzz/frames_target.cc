// An input is what a client receives, in pieces: the frames of one stream, and packs. A pack starts
// with an extra letter, and has its checksum put right.

#include <algorithm>
#include <cmath>

#include "tests/engine/wire/pose_link.h"
#include "tests/engine/wire/recipe_link.h"
#include "tests/fuzz/checks.h"
#include "tests/fuzz/input.h"
#include "tests/fuzz/target.h"
#include "tests/support/results.h"
#include "tests/support/rigs.h"

namespace posed::fuzz {
namespace {

constexpr char kPackLetter = 'P';

// The asset that the seeds' recipes play.
struct Pantry {
  Pantry() {
    test::Must(packs.Add(cook.skeleton().hash(), wire::Pack(cook.skeleton())));
    for (const auto& animation : cook.animations()) {
      for (const BakedClip* clip : {&animation->baked(), &animation->in_place()}) {
        test::Must(packs.Add(clip->hash, wire::Pack(*clip)));
      }
    }
  }

  std::mt19937 random{6};
  test::Cook cook{test::VariedAsset(random, 5, true)};
  wire::PackCache packs;
};

Pantry& ThePantry() {
  static Pantry pantry;
  return pantry;
}

Status TakePack(test::Bytes bytes) {
  test::Reseal(bytes);
  const wire::Packed packed = POSED_TRY(wire::Unpack(bytes));
  RecipeBook book;
  if (const auto* skeleton = std::get_if<std::shared_ptr<const Skeleton>>(&packed)) {
    book.Begin(**skeleton);
    book.EndMix();
    Evaluate(book[0]);
    return {};
  }
  const Skeleton& skeleton = ThePantry().cook.skeleton();
  const BakedClip& clip = *std::get<std::shared_ptr<const BakedClip>>(packed);
  wire::PackCache packs;
  test::Must(packs.Add(clip.hash, bytes));
  test::Must(packs.Add(skeleton.hash(), wire::Pack(skeleton)));
  for (const Time time : {Time::zero(), kSecond * 2 / 5, 20'000 * kSecond}) {
    RecipeBook sent;
    sent.AddAlone(skeleton, clip, time);
    wire::RecipeState recipe;
    test::Must(recipe.Capture(sent[0]));
    POSED_TRY(recipe.AddTo(book, packs));
  }
  for (size_t i = 0; i < 3; ++i) Evaluate(book[i]);
  return {};
}

Status Show(const wire::StreamActor& actor) {
  std::vector<Transform> local(actor.schema->skeleton().joints().size());
  actor.LocalPose(local);
  for (const Transform& joint : local) {
    Require(IsFinite(joint.translation) && IsFinite(joint.rotation) && IsFinite(joint.scale),
            "a decoded pose is finite");
  }
  const Placement root = actor.root();
  Require(std::isfinite(root.position.x) && std::isfinite(root.position.y) &&
              std::isfinite(root.position.z) && IsFinite(root.rotation),
          "a decoded root is finite");
  if (!actor.state.is_recipe()) return {};
  RecipeBook book;
  POSED_TRY(actor.state.recipe.AddTo(book, ThePantry().packs));
  Evaluate(book[0]);
  return {};
}

Status RunFrames(std::string_view input) {
  wire::StreamDecoder decoder(size_t{16} << 20);
  for (const std::string& piece : Split(input)) {
    if (piece.starts_with(kPackLetter)) {
      POSED_TRY(TakePack({piece.begin() + 1, piece.end()}));
      continue;
    }
    const wire::DecodedPart part =
        POSED_TRY(decoder.Decode(test::Bytes(piece.begin(), piece.end())));
    for (const wire::Change& change : part.changes) {
      if (change.actor != nullptr) POSED_TRY(Show(*change.actor));
    }
  }
  return {};
}

std::string Joined(std::span<const test::Bytes> frames) {
  std::vector<std::string> pieces;
  pieces.reserve(frames.size());
  for (const test::Bytes& frame : frames) pieces.emplace_back(frame.begin(), frame.end());
  return Join(pieces);
}

// With every form of pose, and curves and fields.
std::string CompactStream() {
  std::mt19937 random(1);
  const auto skeleton = test::StickWithFields();
  test::PoseLink link(skeleton, {});
  std::vector<Value> fields = link.schema().origin().fields;
  for (uint32_t tick = 0; tick < 5; ++tick) {
    std::vector<Transform> local = test::RestPose(*skeleton);
    for (Transform& joint : local) joint.rotation = test::RandomRotation(random);
    local[test::kArm].scale.y = std::array{1.0F, 1.5F, 40.0F, 1e9F}[tick % 4];
    const std::array curves = {test::Uniform(random, 0, 1), tick % 2 == 0 ? 1e20F : 0};
    fields.back() = Value::Text(std::string(tick, 'a'));
    link.Send({.root = {{tick * 1e5, 0, 1}, test::RandomRotation(random)},
               .teleports = tick / 3,
               .local = local,
               .curves = curves,
               .fields = fields});
  }
  return Joined(link.frames());
}

std::string ComingAndGoing() {
  const auto schema = test::Must(wire::Schema::Create(test::Stick(), {}));
  const test::Bytes body = test::Body(*schema, schema->origin());
  wire::FrameWriter writer(64);
  std::vector<test::Bytes> parts;
  writer.Begin(1, Time::zero());
  writer.Define(0, *schema);
  for (uint64_t id = 1; id <= 3; ++id) writer.Enter(id, id, 0, {}, body);
  std::ranges::copy(writer.Finish(), std::back_inserter(parts));
  writer.Begin(2, kSecond);
  writer.Leave(1, wire::LeaveReason::kDespawned);
  writer.Enter(2, 9, 0, {}, body);
  writer.Update(3, 0, body);
  std::ranges::copy(writer.Finish(), std::back_inserter(parts));
  return Joined(parts);
}

std::vector<Seed> FramesSeeds() {
  test::Cook& cook = ThePantry().cook;
  const auto pack = [](const auto& asset) {
    const test::Bytes bytes = wire::Pack(asset);
    return kPackLetter + std::string(bytes.begin(), bytes.end());
  };
  std::vector<Seed> seeds = {{"compact", CompactStream()},
                             {"coming_and_going", ComingAndGoing()},
                             {"skeleton", pack(*test::StickWithFields())}};
  for (const auto& animation : cook.animations()) {
    seeds.push_back({animation->name(), pack(animation->baked())});
  }
  for (uint32_t shape = 0; shape < 16; ++shape) {
    test::PoseLink link(cook.skeleton().shared_from_this(), {});
    for (uint32_t tick = 0; tick < 3; ++tick) link.Send({}, cook.Make(shape + tick / 2, tick));
    seeds.push_back({fmt::format("recipes_{}", shape), Joined(link.frames())});
  }
  return seeds;
}

}  // namespace

const Target kFrames = {"frames", RunFrames, FramesSeeds, nullptr};

}  // namespace posed::fuzz
