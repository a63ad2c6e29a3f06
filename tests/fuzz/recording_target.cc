// An input is a stored file as it lies on disk; or else its blocks in pieces, each a kind, a key
// and the content. Those are sealed here, since no changed byte would get past a checksum or zstd.

#include <cstring>

#include "engine/asset/appearance.h"
#include "engine/record/asset_file.h"
#include "engine/world/history.h"
#include "engine/world/query.h"
#include "tests/engine/record/busy_world.h"
#include "tests/fuzz/checks.h"
#include "tests/fuzz/input.h"
#include "tests/fuzz/subjects.h"
#include "tests/fuzz/target.h"

namespace posed::fuzz {
namespace {

using record::Block;

constexpr size_t kKindAndKeyBytes = 1 + sizeof(uint64_t);

// Baking the subject would take most of each run, so recordings find it at hand, and leave out its
// parts.
const std::string& SubjectParts() {
  static const std::string kParts = [] {
    std::string file;
    test::Must(record::PartWriter().Add(*Subject(), file));
    return file;
  }();
  return kParts;
}

std::string Sealed(std::string_view input) {
  std::string file;
  for (const std::string& piece : Split(input)) {
    if (piece.size() < kKindAndKeyBytes) continue;
    uint64_t key = 0;
    std::memcpy(&key, &piece[1], sizeof key);
    test::Must(record::AppendBlock(static_cast<Block::Kind>(piece[0]), key,
                                   piece.substr(kKindAndKeyBytes), file));
  }
  return file + SubjectParts();
}

std::string Unsealed(std::string_view file) {
  std::vector<std::string> pieces;
  for (Block block; block.end < file.size();) {
    block = record::BlockAt(file, block.end);
    if (SubjectParts().find(file.substr(block.offset, block.end - block.offset)) != file.npos) {
      continue;
    }
    pieces.push_back(static_cast<char>(block.kind) +
                     std::string(reinterpret_cast<const char*>(&block.key), sizeof block.key) +
                     test::Must(block.Content()));
  }
  return Join(pieces);
}

Status OpenAsset(std::string_view file) {
  const auto character = POSED_TRY(record::ReadAsset(file));
  Play(character);
  POSED_TRY(record::ReadAppearance(file, character->skeleton()));
  return {};
}

// As a daemon restores a world: unchecked, since a changed state would not match its hashes. Its
// numbers may be any, so its poses need not be finite.
Status Restore(std::string file) {
  const auto recording = POSED_TRY(record::Recording::Open(std::move(file)));
  History history(recording->header().tick_rate, recording->header().history);
  const auto watch = [&](const Frame& frame) {
    history.Record(frame);
    for (size_t i = 0; i < frame.size(); ++i) Evaluate(frame.recipe(i));
  };
  auto replay = POSED_TRY(record::Replay::Open(recording, {.tick = recording->first_tick(),
                                                           .assets = {test::LibraryOf(Subject())},
                                                           .on_frame = watch,
                                                           .unchecked = true}));
  Frame frame;
  for (; !replay.at_end(); watch(frame)) POSED_TRY(replay.Step(frame));
  POSED_TRY(replay.Finish());
  replay.world().Step(frame);
  watch(frame);
  replay.world().StateHash();
  POSED_TRY(Ask(history, {query::Ray{{0, 1, -5}, {0, 0, 1}}}));
  return {};
}

Status RunRecording(std::string_view input) {
  std::string file = input.starts_with("PSDR") ? std::string(input) : Sealed(input);
  const size_t whole = POSED_TRY(record::CheckBlocks(file));
  if (whole > 0 && record::BlockAt(file, 0).kind == Block::Kind::kPart) {
    return OpenAsset(std::string_view(file).substr(0, whole));
  }
  return Restore(std::move(file));
}

// Two actors in the midst of things, and two more ticks of commands.
std::string BusyRecording(uint32_t seed) {
  constexpr uint32_t kTickRate = 20;
  World world(kTickRate, test::LibraryOf(Subject()));
  record::Recorder recorder;
  test::RandomCommands commands(seed, 2);
  Frame frame;
  for (int tick = 0; tick < 8; ++tick) {
    Batch batch{.id = std::to_string(tick)};
    for (uint64_t id = 1; tick == 0 && id <= 2; ++id) {
      batch.commands.push_back({ActorId{id}, command::Spawn{"subject"}});
    }
    for (int i = 0; i < 8; ++i) batch.commands.push_back(commands.Next());
    if (tick == 5) batch.tick = Tick{8};
    if (tick < 5) batch.id.clear();
    if (tick == 6) recorder.NoteCheckpoint(world);
    const BatchResult result = test::Must(world.Apply(batch));
    world.Step(frame);
    if (tick < 6) continue;
    recorder.NoteBatch(world, std::move(batch), result);
    recorder.NoteTick(world);
  }
  std::string file;
  test::Must(record::RecordingWriter({.tick_rate = kTickRate}).Add(recorder.Take(), file));
  return file;
}

std::string SmallAssetFile() {
  const auto character = test::WithGraph(SmallAsset(), R"(
    parameters: {speed: float, go: trigger}
    blend_spaces: {gait: {parameters: speed, samples: [{clip: walk, at: 0}, {clip: wave, at: 2}]}}
    motion_sets: {all: {clips: [{clip: walk, loop: true}], features: {k: {velocities: leg}}}}
    machines:
      main:
        states: {move: {blend_space: gait}, greet: wave}
        transitions: [{from: move, to: greet, when: [go, speed > 0], blend: inertialize}]
    base: {machine: main}
    layers: {top: {mask: {arm: 1}, mode: additive, reference: wave}}
    sockets: {grip: {joint: hand}}
    ik_chains: {reach: [root, arm, hand]}
    colliders: {body: {joint: root, to: arm, radius: 0.1}}
    hitboxes: {body: {joint: root, to: arm, radius: 0.1}}
    garments: {tail: {chains: [[arm, hand]]}})");
  const DrawnMesh triangle{.name = "triangle",
                           .joints = {test::kArm},
                           .inverse_binds = {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0},
                           .positions = {1, 0, 0, 0, 1, 0, 0, 0, 1},
                           .triangles = {0, 1, 2}};
  std::string file;
  const record::PartId appearance = test::Must(record::AppendAppearance({{triangle}}, file));
  record::PartWriter parts;
  test::Must(record::AppendAsset(*character, parts, file, appearance));
  return file;
}

std::vector<Seed> RecordingSeeds() {
  std::vector<Seed> seeds = {{"asset", Unsealed(SmallAssetFile())},
                             {"asset_on_disk", SmallAssetFile()}};
  for (uint32_t seed = 0; seed < 12; ++seed) {
    seeds.push_back({fmt::format("busy_{}", seed), Unsealed(BusyRecording(seed))});
  }
  return seeds;
}

// Values are packed with no lengths between them, so a change in place keeps the rest readable.
std::string MutateRecording(std::string_view input, std::mt19937& random) {
  constexpr float kFloats[] = {NAN, INFINITY, 0, -1, 1e-40F, 1e9F, 3e38F, -3e38F};
  constexpr double kDoubles[] = {NAN, INFINITY, 0, -1, 1e-300, 1e18, 1e300, -1e300};
  std::string out(input);
  if (out.size() <= sizeof(double)) return out;
  size_t at = sizeof(double) + random() % (out.size() - sizeof(double));
  if (random() % 2 == 0) {
    // An everyday real number ends in a byte like this.
    while (at + 1 < out.size() && ((out[at] & 0x7f) < 0x3c || (out[at] & 0x7f) > 0x41)) ++at;
    const auto put = [&](auto real) {
      std::memcpy(&out[at + 1 - sizeof real], &real, sizeof real);
    };
    random() % 2 == 0 ? put(AnyOf(kFloats, random)) : put(AnyOf(kDoubles, random));
    return out;
  }
  size_t last = at;
  while (last + 1 < out.size() && (out[last] & 0x80) != 0) ++last;
  // A small whole number, or one at the limit of 32 or 64 bits, of either sign.
  std::string number =
      std::array{std::string(1, static_cast<char>(random() % 8)), std::string(4, '\xff') + '\x0f',
                 std::string(9, '\xff') + '\1'}[random() % 3];
  number[0] = static_cast<char>(number[0] ^ random() % 2);
  return out.replace(at, last + 1 - at, number);
}

}  // namespace

const Target kRecording = {"recording", RunRecording, RecordingSeeds, MutateRecording};

}  // namespace posed::fuzz
