#include "tests/fuzz/checks.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "engine/asset/appearance.h"
#include "engine/graph/motion_set.h"
#include "engine/record/graph_check.h"
#include "engine/world/history.h"
#include "engine/world/query.h"
#include "engine/world/world.h"
#include "tests/engine/format/mesh_fixture.h"
#include "tests/support/results.h"

namespace posed::fuzz {
namespace {

void RequireFinite(const Pose& pose) {
  Require(std::ranges::all_of(pose.model, [](const Affine& each) { return IsFinite(each); }),
          "a pose is finite");
  Require(std::ranges::all_of(pose.curves, [](float each) { return std::isfinite(each); }),
          "curves are finite");
}

// One for each tick. An actor may well refuse some.
std::vector<std::vector<command::Action>> Routine(const Character& character) {
  std::vector<std::vector<command::Action>> ticks(4);
  ticks[0] = {command::Spawn{character.name(), {}, RootMotionMode::kApplied},
              command::SetGarment{"", true}};
  if (!character.animations().empty()) {
    ticks[0].emplace_back(command::Play{character.animations().begin()->first});
  }
  for (const Parameter& parameter : character.graph().parameters) {
    ticks[1].emplace_back(command::SetParameter{parameter.name, 1.0});
    ticks[1].emplace_back(command::Trigger{parameter.name});
    ticks[2].emplace_back(command::SetParameter{parameter.name, parameter.initial == 0});
  }
  for (const auto& set : character.graph().motion_sets) {
    ticks.push_back({command::StartMatching{set->name}, command::SetIntent{{1, 0, 1}}});
    ticks.emplace_back();
  }
  return ticks;
}

}  // namespace

void Require(bool holds, std::string_view promise) {
  if (!holds) throw std::logic_error(fmt::format("it does not hold that {}", promise));
}

void RequireFinitePoses(const Frame& frame) {
  for (size_t i = 0; i < frame.size(); ++i) {
    const Placement& placement = frame.actor(i).placement;
    Require(IsFinite(Vec3(placement.position)) && IsFinite(placement.rotation),
            "a placement is finite");
    RequireFinite(Evaluate(frame.recipe(i)));
  }
}

void Play(const std::shared_ptr<const Character>& character) {
  if (const auto& graph = character->graph_source()) test::Must(record::CheckGraph(*graph));
  for (const auto& [name, animation] : character->animations()) {
    const Time period = animation->timeline().period();
    for (const Time time : {Time::zero(), period / 3, period}) {
      RequireFinite(SamplePose(character->skeleton(), animation->baked(), time));
    }
  }

  constexpr uint32_t kTickRate = 5;
  World world(kTickRate, std::make_shared<Library>(Library{{character->name(), character}}));
  History history(kTickRate, kSecond);
  Frame frame;
  for (const std::vector<command::Action>& actions : Routine(*character)) {
    Batch batch;
    for (const command::Action& action : actions) batch.commands.push_back({ActorId{1}, action});
    test::Must(world.Apply(batch));
    world.Step(frame);
    RequireFinitePoses(frame);
    history.Record(frame);
  }
  test::Must(Ask(history, {query::Ray{{0, 1, -5}, {0, 0, 1}}}));
}

Status Load(const FileSet& files) {
  Result<SourceAsset> source = Import(files);
  Require(source || source.error().message.starts_with(files.main), "an error names the file");
  const auto character = POSED_TRY(Character::Create("subject", POSED_TRY(std::move(source))));
  Play(character);

  const Skeleton& skeleton = character->skeleton();
  std::vector<std::string> warnings;
  const auto meshes = POSED_TRY(ImportMeshes(files, {}, skeleton.shared_from_this(), warnings));
  for (const auto& mesh : meshes) test::AtRest(*mesh);
  test::Must(CheckAppearance(POSED_TRY(MakeAppearance(meshes)), skeleton));
  return {};
}

}  // namespace posed::fuzz
