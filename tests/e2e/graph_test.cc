// A graph as part of an asset, and its machines as a game sees them.

#include <set>

#include <fmt/format.h>

#include "tests/e2e/graph_rig.h"

namespace posed::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

using GraphAsset = GraphRig;
using Machines = GraphRig;

template <typename Message>
void ExpectMessage(const Message& got, const Text& text) {
  const Message want = text;
  EXPECT_EQ(got.DebugString(), want.DebugString());
}

// The events of states and one-shots, up to `tick`.
std::vector<std::string> Story(client::Watcher& watcher, uint64_t tick) {
  std::vector<std::string> story;
  for (client::WatchFrame frame; frame.tick() < tick;) {
    frame = Must(watcher.Next()).value();
    for (const v1::Event& event : frame.events()) {
      const std::string state = event.machine() + ":" + event.state();
      if (event.kind() == v1::EVENT_KIND_STATE_ENTERED) story.push_back("entered " + state);
      if (event.kind() == v1::EVENT_KIND_STATE_LEFT) story.push_back("left " + state);
      if (event.kind() != v1::EVENT_KIND_ONE_SHOT_ENDED) continue;
      story.push_back(fmt::format("{} {}:{} at {}", event.interrupted() ? "cut" : "ended",
                                  event.layer(), event.clip(), event.tick()));
    }
  }
  return story;
}

TEST_F(GraphAsset, IsDescribed) {
  v1::Graph graph = Must(client_.GetAsset(Text("name: 'rig'"))).graph();
  const v1::MachineInfo main = graph.machines().at(0);
  graph.clear_machines();
  ExpectMessage(graph, Text(R"(
    parameters { name: 'speed' type: PARAMETER_TYPE_FLOAT }
    parameters { name: 'combo' type: PARAMETER_TYPE_INT initial: 2 }
    parameters { name: 'grounded' type: PARAMETER_TYPE_BOOL initial: 1 }
    parameters { name: 'jump' type: PARAMETER_TYPE_TRIGGER }
    blend_spaces { name: 'gait' id: 7 parameters: 'speed'
                   samples { clip: 'near' at: 0 } samples { clip: 'far' at: 2 } }
    base { machine: 'main' }
    layers { name: 'wrist' mode: LAYER_MODE_OVERRIDE joint_count: 1 weight: 1 plays {} }
    sockets { name: 'tip' joint: 2
              offset { translation { y: 0.5 } rotation { w: 1 } scale { x: 1 y: 1 z: 1 } } }
    ik_chains { name: 'arm' upper: 0 mid: 1 end: 2 }
    garments { name: 'tail' joints: [3, 4] chain_count: 1 })"));

  const auto path = [&](uint32_t state) {
    return main.states().at(static_cast<int>(state)).path();
  };
  EXPECT_EQ(path(main.default_state()), "move");
  EXPECT_EQ(path(main.entries().at(0).state()), "air/fall");
  const v1::StateInfo& fall = main.states(static_cast<int>(main.entries(0).state()));
  EXPECT_EQ(fall.plays().clip(), "near");
  EXPECT_EQ(path(fall.parent()), "air");
  EXPECT_EQ(path(main.states(static_cast<int>(fall.parent())).default_state()), "air/up");

  std::vector<std::string> transitions;
  for (const v1::TransitionInfo& each : main.transitions()) {
    transitions.push_back(fmt::format(
        "{} > {} [{}] {} {} {} {}", each.has_from_state() ? path(each.from_state()) : "any",
        path(each.to_state()), fmt::join(each.conditions(), ", "), each.exit_time(),
        each.priority(), each.duration(), v1::TransitionBlend_Name(each.blend())));
  }
  EXPECT_THAT(transitions,
              ::testing::UnorderedElementsAre(
                  "move > air/up [jump, grounded] 0 0 1 TRANSITION_BLEND_CROSS_FADE",
                  "any > swing [not grounded, speed < -0.5] 0 3 0.15 TRANSITION_BLEND_INERTIALIZE",
                  "air/up > air/fall [] 2 0 0.15 TRANSITION_BLEND_CROSS_FADE"));
}

TEST_F(GraphAsset, MachinesPastAMegabyteAreOnlyNamed) {
  // Each machine has 100 KB of names, so ten of them pass the megabyte.
  std::string document = "machines:\n  m0: &large\n    states:\n";
  for (int i = 0; i < 500; ++i) document += fmt::format("      s{:0199}: near\n", i);
  for (int i = 1; i < 16; ++i) document += fmt::format("  m{}: *large\n", i);
  document += "  small: {states: {s: near}}\n";
  Must(PutGraph("rig", document));
  const v1::GetAssetResponse asset = Must(client_.GetAsset(Text("name: 'rig'")));
  EXPECT_LT(asset.graph().ByteSizeLong(), 1'010'000);
  EXPECT_EQ(asset.graph().machines().at(0).states_size(), 500);
  ExpectMessage(asset.graph().machines().at(9), Text("name: 'm9' omitted: true"));
  ExpectMessage(asset.graph().machines().at(16), Text("name: 'small' omitted: true"));
}

TEST_F(GraphAsset, ABadDocumentIsRefusedWithItsLineAndChangesNothing) {
  const std::string version = Must(client_.GetAsset(Text("name: 'rig'"))).asset().version();
  const auto refused = PutGraph("rig", "\nbase: {clip: slid}");
  ASSERT_FALSE(refused);
  EXPECT_THAT(refused.error().message, AllOf(HasSubstr("moves.yaml:2"), HasSubstr("'slide'")));
  EXPECT_TRUE(Fails(PutGraph("rig", "clips: {}"), Code::kInvalidArgument, "moves.yaml:1"));
  EXPECT_TRUE(Fails(PutGraph("rag", kRigGraph), Code::kNotFound, "'rag'"));
  EXPECT_EQ(Must(client_.GetAsset(Text("name: 'rig'"))).asset().version(), version);
}

TEST_F(GraphAsset, WarnsOfAStateThatCannotBeReached) {
  const auto reply = Must(PutGraph("rig", "machines: {m: {states: {a: near, island: far}}}"));
  EXPECT_THAT(reply.warnings(), ElementsAre(HasSubstr("'island'")));
  EXPECT_THAT(Must(PutGraph("rig", "base: {clip: far}")).warnings(), IsEmpty());
}

TEST_F(GraphAsset, LivingActorsKeepTheirGraphUnlessTheyHadNone) {
  CreateArm();
  EXPECT_FALSE(Must(client_.GetAsset(Text("name: 'arm'"))).has_graph());
  Must(Do(2, "spawn { asset: 'arm' }"));
  for (const char* asset : {"rig", "arm"}) Must(PutGraph(asset, "parameters: {mood: float}"));
  batch_.Spawn(3, "rig");
  batch_.SetNumber(1, "speed", 1);
  batch_.SetNumber(2, "mood", 1);
  batch_.SetNumber(3, "mood", 1);
  Run();
  EXPECT_TRUE(Fails(Do(1, "set_parameter { name: 'mood' number: 1 }"), Code::kNotFound, "'mood'"));
}

TEST_F(GraphAsset, AClipThatItNamesCannotBeDeletedOrMovedToAnotherName) {
  Must(client_.CopyClip(Text("asset: 'rig' clip: 'far' to_clip: 'distant'")));
  EXPECT_TRUE(Fails(client_.DeleteClip(Text("asset: 'rig' clip: 'far'")), Code::kFailedPrecondition,
                    "'far'", "graph"));
  EXPECT_EQ(Must(client_.DeleteClip(Text("asset: 'rig' clip: 'poke'"))).asset().clip_count(), 5);
  Must(PutGraph("rig", "base: {clip: distant}"));
  Must(client_.DeleteClip(Text("asset: 'rig' clip: 'far'")));
}

TEST_F(Machines, ASpawnStartsTheGraphUnlessItIsBare) {
  batch_.Spawn(2, "rig").set_bare(true);
  Run();
  EXPECT_EQ(State(1).base().machine().state(), "move");
  EXPECT_FALSE(State(2).base().playing());
  batch_.RunMachine(2, "main").set_entry("knocked");
  Run();
  EXPECT_EQ(State(2).base().machine().state(), "air/fall");
}

TEST_F(Machines, ParametersAreReadBackAndMoveTheBlend) {
  batch_.SetNumber(1, "speed", 0.5);
  batch_.SetNumber(1, "combo", -3);
  batch_.SetFlag(1, "grounded", false);
  Run(3);
  const v1::ActorState state = State();
  ExpectMessage(state.parameters().at(0), Text("name: 'speed' number: 0.5"));
  ExpectMessage(state.parameters().at(1), Text("name: 'combo' number: -3"));
  ExpectMessage(state.parameters().at(2), Text("name: 'grounded' flag: false"));
  EXPECT_THAT(At(kRoot), Numbers({0, 0, 0.5}));
  EXPECT_THAT(state.base().blend_space().value(), Numbers({0.5}));
  EXPECT_NEAR(state.base().blend_space().phase(), 0.3, 1e-6);
  EXPECT_NEAR(state.base().machine().time_in_state(), 0.3, 1e-6);
  const v1::ClipState& far = state.base().clips().at(1);
  EXPECT_EQ(far.clip() + " of " + far.blend_space(), "far of gait");
  EXPECT_THAT((std::vector<double>{far.weight(), far.position().time(), far.duration()}),
              Numbers({0.25, 0.3, 1}));
}

TEST_F(Machines, ATriggerStartsATransitionThatIsReadBackAndWatched) {
  batch_.SetNumber(1, "speed", 2);
  Run();
  client::Watcher watcher = client_.Watch(Text("world: 'w'"));
  Must(watcher.Next());
  batch_.Trigger(1, "jump");
  Run(4);
  const v1::Slot base = State().base();
  ExpectMessage(base.machine().transition(),
                Text("from_state: 'move' to_state: 'air/up' elapsed: 0.4 duration: 1 "
                     "blend: TRANSITION_BLEND_CROSS_FADE"));
  EXPECT_TRUE(base.clips().at(0).leaving());
  EXPECT_THAT(At(kRoot), Numbers({0, 0.4 * 0.4, 0.6 * 2}));
  EXPECT_THAT(Story(watcher, 5),
              ElementsAre("left main:move", "entered main:air", "entered main:air/up"));
}

TEST_F(Machines, ALoopingStateBecomesTheBaseAndAnyOtherIsAOneShot) {
  batch_.PlayState(1, "air").set_fade(0);
  Run(2);
  EXPECT_THAT(At(kRoot), Numbers({0, 0.2, 0}));
  batch_.Enter(1, "knocked");
  batch_.PlayState(1, "swing");
  Run();
  EXPECT_EQ(State().base().machine().state(), "air/fall");
  EXPECT_EQ(State().one_shot().clip(), "slide");
}

TEST_F(Machines, EachOneShotEndsOnceOnTheStream) {
  Step();
  client::Watcher watcher = client_.Watch(Text("world: 'w'"));
  Must(watcher.Next());
  batch_.PlayOneShot(1, "slide");
  batch_.PlayOneShot(1, "poke").set_layer("wrist");
  Run(4);
  batch_.StopLayer(1, "wrist");
  Run(15);
  EXPECT_THAT(Story(watcher, 20), ElementsAre("cut wrist:poke at 6", "ended :slide at 11"));
}

TEST_F(Machines, AClientThatJoinsInAFadeGetsTheSamePoseAndNoOldMarkers) {
  client::Watcher early = client_.Watch(Text("world: 'w'"));
  Must(early.Next());
  Step(10);
  batch_.LoopClip(1, "slide").set_fade(1);
  Run(5);
  client::WatchFrame seen;
  int markers = 0;
  while (seen.tick() < 15) {
    seen = Must(early.Next()).value();
    for (const v1::Event& event : seen.events()) markers += event.kind() == v1::EVENT_KIND_MARKER;
  }
  EXPECT_EQ(markers, 1);

  client::Watcher late = client_.Watch(Text("world: 'w'"));
  const client::WatchFrame first = Must(late.Next()).value();
  EXPECT_EQ(first.tick(), 15);
  EXPECT_THAT(first.events(), IsEmpty());
  const v1::Pose& pose = first.actors().at(0).pose();
  EXPECT_EQ(pose.SerializeAsString(), seen.actors().at(0).pose().SerializeAsString());
  EXPECT_THAT(client::JointMatrix(pose, v1::SPACE_MODEL, kRoot)->origin,
              Numbers({0.5 * 0.5, 0, 0}));
}

TEST(DemoGraph, IsKeptBusyButForActor1AndOutlivesItsWorld) {
  Daemon daemon({"--demo"});
  const client::Client client(daemon.address());
  client::Watcher watcher = client.Watch(Text("world: 'demo' spaces: SPACE_LOCAL rate: 10"));
  std::set<std::string> awaited{"jump", "attack", "wave"};
  while (!awaited.empty()) {
    const client::WatchFrame frame = Must(watcher.Next()).value();
    ASSERT_LT(frame.tick(), 3600);
    for (const v1::Event& event : frame.events()) {
      if (awaited.erase(event.state()) > 0) {
        EXPECT_NE(event.actor(), 1);
      }
    }
  }
  const auto state = [&](int actor) {
    return Must(client.GetActor(Text("world: 'demo' actor: $", actor))).state();
  };
  EXPECT_NEAR(state(1).parameters().at(1).number(), 1.4, 1e-6);
  EXPECT_TRUE(state(1).garments().at(0).active());
  const v1::IkChainState foot = state(4).ik_chains().at(0);
  EXPECT_GT(foot.solved_end().y(), foot.animated_end().y() + 0.2);

  watcher.Cancel();
  Must(client.DeleteWorld(Text("name: 'demo'")));
  EXPECT_EQ(daemon.Stop().code, 0);
}

}  // namespace
}  // namespace posed::test
