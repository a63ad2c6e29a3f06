// Stored files whose checksums are right, but which Posed could not have written.

#include <cmath>
#include <functional>

#include "engine/record/asset_file.h"
#include "engine/record/graph_check.h"
#include "engine/record/packing.h"
#include "tests/engine/record/busy_world.h"

namespace posed::test {
namespace {

TEST(ForgedGraph, IsRefusedForWhatTheCompilerWouldTrust) {
  const GraphSource good = *EveryFeature()->graph_source();
  Must(record::CheckGraph(good));
  const std::function<void(GraphSource&)> forgeries[] = {
      [](GraphSource& graph) { graph.parameters[5].lifetime = 1e300; },
      [](GraphSource& graph) { graph.parameters[1].name = graph.parameters[0].name; },
      [](GraphSource& graph) { graph.blend_spaces[0].samples.clear(); },
      [](GraphSource& graph) { graph.blend_spaces[1].parameters.push_back({"p0"}); },
      [](GraphSource& graph) { graph.blend_spaces[1].samples[0].at[1] = NAN; },
      [](GraphSource& graph) { graph.motion_sets[0].interval = 0; },
      [](GraphSource& graph) { graph.motion_sets[0].feet[0].joints.clear(); },
      [](GraphSource& graph) { graph.motion_sets[1].features.clear(); },
      [](GraphSource& graph) { graph.machines[0].transitions[0].duration = -1; },
      [](GraphSource& graph) { graph.layers[0].weight.times = 1e9; },
      [](GraphSource& graph) { graph.garments[0].chains.emplace_back(); }};
  for (const auto& forge : forgeries) {
    GraphSource graph = good;
    forge(graph);
    EXPECT_TRUE(Fails(record::CheckGraph(graph), ErrorCode::kDamaged, "its graph"))
        << &forge - forgeries;
  }
}

TEST(ForgedGraph, DoesNotReachTheCompilerFromAFile) {
  const auto character = EveryFeature();
  record::PartWriter parts;
  std::string file;
  Must(record::AppendAsset(*character, parts, file));

  // Of two parts with one id, the first counts.
  GraphSource graph = *character->graph_source();
  const uint64_t id = Hasher().AddText(record::Pack(graph)).value();
  graph.motion_sets[1].features.clear();
  std::string forged;
  Must(AppendBlock(record::Block::Kind::kPart, id, record::Pack(graph), forged));
  EXPECT_TRUE(Fails(record::ReadAsset(forged + file), ErrorCode::kDamaged, "its graph"));
}

template <typename Member, typename Owner>
Member& MemberOf(Owner& owner) {
  return std::get<Member&>(Stored::Members(owner));
}

matching::Matcher& MatcherOf(Stack& stack) { return MemberOf<Box<Matching>>(stack)->matcher; }

TEST(ForgedCheckpoint, IsRefusedForANumberThatWouldOverflowOrIndexNothing) {
  World world(BusyScript::kTickRate, LibraryOf(EveryFeature()));
  const ActorId id{1};
  Must(world.Apply({{{id, command::Spawn{"subject"}},
                     {id, command::Play{"clip0"}},
                     {id, command::StartMatching{"set0"}},
                     {id, command::SetTrajectory{{{1, DVec3(0, 0, 1)}}}}}}));
  Must(record::CheckState(world.state()));

  using matching::Intent, matching::Stride, matching::Tuning;
  const auto playback = [](Stack& stack) -> Playback& {
    return MemberOf<std::vector<Playback>>(MemberOf<Mixer>(stack)).at(0);
  };
  const auto base = [](Stack& stack) -> Slot& { return MemberOf<std::vector<Slot>>(stack).at(0); };
  const std::function<void(Stack&)> forgeries[] = {
      [&](Stack& stack) { MemberOf<Moment>(playback(stack).playhead).pass = INT64_MAX; },
      [&](Stack& stack) { MemberOf<int32_t>(playback(stack).speed) = INT32_MIN; },
      [&](Stack& stack) { MemberOf<Time>(base(stack).machine) = Time::max(); },
      [&](Stack& stack) { base(stack).shot_fade_out = Time::min(); },
      [](Stack& stack) { MemberOf<Tuning>(MatcherOf(stack)).facing_half_life = -1; },
      [](Stack& stack) { MemberOf<Time>(MatcherOf(stack)) = Time::min(); },
      [](Stack& stack) { MemberOf<Time>(MemberOf<Stride>(MatcherOf(stack))) = Time::max(); },
      [](Stack& stack) { MemberOf<Time>(MemberOf<Intent>(MatcherOf(stack))) = -kSecond; }};
  for (const auto& forge : forgeries) {
    WorldState state = world.state();
    forge(MemberOf<Stack>(state.actors.at(id)));
    EXPECT_TRUE(Fails(record::CheckState(state), ErrorCode::kInvalid, "actor 1 does not fit"))
        << &forge - forgeries;
  }
}

}  // namespace
}  // namespace posed::test
