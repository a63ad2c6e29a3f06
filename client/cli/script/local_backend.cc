#include <utility>

#include "client/cli/script/backend.h"
#include "engine/format/import.h"
#include "engine/world/world.h"
#include "proto/convert/actors.h"
#include "proto/convert/commands.h"
#include "proto/convert/events.h"
#include "proto/convert/poses.h"

namespace posed::cli {
namespace {

constexpr int kEventsThatEndAStep = 10'000;

Result<SourceAsset> SourceOf(const AssetOrigin& origin) {
  const auto* file = std::get_if<AssetFile>(&origin);
  if (!file) return std::get<SourceAsset>(origin);
  return Import(POSED_TRY(ReadFileSet(file->path)), {.scale = file->scale});
}

class LocalBackend final : public Backend {
 public:
  explicit LocalBackend(uint32_t tick_rate) : world_(tick_rate, std::make_shared<Library>()) {}

  Result<std::shared_ptr<const Skeleton>> Load(const std::string& name,
                                               const AssetOrigin& origin) override {
    SourceAsset source = POSED_TRY(SourceOf(origin));
    std::shared_ptr<const Skeleton> skeleton = source.skeleton;
    library_[name] = POSED_TRY(Character::Create(name, std::move(source)));
    world_.SetLibrary(std::make_shared<Library>(library_));
    return skeleton;
  }

  Result<v1::ApplyResponse> Apply(v1::Command command) override {
    v1::Batch batch;
    *batch.add_commands() = std::move(command);
    v1::ApplyResponse reply;
    convert::Write(POSED_TRY(world_.Apply(POSED_TRY(convert::Read(batch)))), reply);
    return reply;
  }

  Result<v1::StepResponse> Step(uint32_t ticks) override {
    v1::StepResponse reply;
    for (; ticks > 0 && reply.events_size() < kEventsThatEndAStep; --ticks) {
      world_.Step(frame_);
      for (const WorldEvent& event : frame_.events()) convert::Write(event, *reply.add_events());
    }
    reply.set_tick(Number(world_.tick()));
    return reply;
  }

  Result<v1::GetActorResponse> GetActor(uint64_t actor) override {
    v1::GetActorResponse reply;
    reply.set_tick(Number(world_.tick()));
    convert::Write(*POSED_TRY(world_.Find(ActorId{actor})), reply);
    return reply;
  }

  Result<v1::GetPoseResponse> GetPose(uint64_t actor) override {
    v1::GetPoseResponse reply;
    reply.set_tick(Number(world_.tick()));
    POSED_TRY(convert::GetPose(*POSED_TRY(world_.Find(ActorId{actor})), PoseRequest(actor), reply));
    return reply;
  }

 private:
  Library library_;
  World world_;
  Frame frame_;
};

}  // namespace

std::unique_ptr<Backend> MakeLocalBackend(uint32_t tick_rate) {
  return std::make_unique<LocalBackend>(tick_rate);
}

}  // namespace posed::cli
