// A world that uses every feature, and whose asset is edited while it runs.

#pragma once

#include "engine/record/checkpoint.h"
#include "engine/record/recorder.h"
#include "engine/record/recording_writer.h"
#include "engine/record/replay.h"
#include "tests/engine/world/random_commands.h"

namespace posed::test {

// What happens to a world on one tick, which can be done to another as well.
struct Happening {
  std::shared_ptr<const Library> library{};  // Null if it stays.
  std::vector<Batch> batches{};
};

class BusyScript {
 public:
  static constexpr uint32_t kTickRate = 20;
  static constexpr int kActors = 12;

  explicit BusyScript(uint32_t seed) : commands_(seed, kActors), random_(seed) {}

  std::shared_ptr<const Library> library() const { return LibraryOf(character_); }

  // `tick` is the world's last.
  Happening Next(Tick tick) {
    Happening happening;
    if (Number(tick) % 11 == 7) {
      // Every one of these is in a blend space or a motion set, which actors go on playing.
      Clip clip = Must(character_->Find(fmt::format("clip{}", random_() % 3)))->source();
      clip.tracks[0].values[0] += 0.001F;
      character_ = Must(character_->WithClip(std::move(clip)));
      happening.library = library();
    }
    Batch now{.id = fmt::format("batch {}", Number(tick))};
    for (uint64_t id = 1; tick == Tick{} && id <= kActors; ++id) {
      now.commands.push_back(
          {ActorId{id}, command::Spawn{"subject", {}, RootMotionMode::kApplied}});
    }
    for (int i = 0; i < 12; ++i) now.commands.push_back(commands_.Next());
    now.commands.push_back({ActorId{1 + random_() % kActors},
                            command::SetField{".", "tag", "text", Value::Text(now.id)}});
    now.commands.push_back({ActorId{1}, command::Malformed{{ErrorCode::kInvalid, "no action"}}});
    Batch later{.commands = {commands_.Next(), commands_.Next()},
                .all_or_nothing = true,
                .id = "later " + now.id,
                .tick = Tick{Number(tick) + random_() % 8}};
    happening.batches = {std::move(now), std::move(later)};
    return happening;
  }

 private:
  static std::shared_ptr<const Character> WithAField(const Character& character) {
    SkeletonDefinition definition = character.skeleton().definition();
    definition.fields.push_back({kActorNode, "tag", "text", Value::Text("")});
    SourceAsset source{Must(Skeleton::Create(std::move(definition)))};
    for (const auto& [name, clip] : character.animations()) source.clips.push_back(clip->source());
    source.graph = character.graph_source();
    return Must(Character::Create(character.name(), std::move(source)));
  }

  std::shared_ptr<const Character> character_ = WithAField(*EveryFeature());
  RandomCommands commands_;
  std::mt19937 random_;
};

// A world, and its recording so far.
class RecordedWorld {
 public:
  explicit RecordedWorld(const std::shared_ptr<const Library>& library,
                         record::Header header = {.name = "busy",
                                                  .tick_rate = BusyScript::kTickRate,
                                                  .stepped = true})
      : world_(header.tick_rate, library), writer_(header) {
    Checkpoint();
  }

  World& world() { return world_; }
  const Frame& frame() const { return frame_; }

  void Apply(const Happening& happening) {
    if (happening.library) {
      world_.SetLibrary(happening.library);
      recorder_.NoteLibrary(world_);
    }
    for (const Batch& batch : happening.batches) {
      recorder_.NoteBatch(world_, batch, Must(world_.Apply(batch)));
    }
  }

  void Step() {
    world_.Step(frame_);
    recorder_.NoteTick(world_);
    Must(writer_.Add(recorder_.Take(), bytes_));
  }

  void Checkpoint() { recorder_.NoteCheckpoint(world_); }

  const std::string& bytes() {
    Must(writer_.Add(recorder_.Take(), bytes_));
    return bytes_;
  }

 private:
  World world_;
  Frame frame_;
  record::Recorder recorder_;
  record::RecordingWriter writer_;
  std::string bytes_;
};

}  // namespace posed::test
