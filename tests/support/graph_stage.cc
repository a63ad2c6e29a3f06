#include "tests/support/graph_stage.h"

#include "engine/format/character_graph.h"

namespace posed::test {
namespace {

std::string Describe(const Event& event) {
  const auto text = [&] { return std::get<std::string>(*event.payload()); };
  switch (event.kind) {
    case EventKind::kMarker:
      return text();
    case EventKind::kWindowOpened:
      return "open " + text();
    case EventKind::kWindowClosed:
      return (event.interrupted ? "cut " : "close ") + text();
    case EventKind::kStateEntered:
      return "enter " + event.state();
    case EventKind::kStateLeft:
      return "leave " + event.state();
    case EventKind::kOneShotEnded:
      return (event.interrupted ? "stopped " : "ended ") + event.words->name;
    default:
      return {};
  }
}

}  // namespace

Clip Rises(std::string name, float from, float to, double seconds, std::vector<ClipEvent> events) {
  Clip clip = MakeClip(std::move(name), {Moves(kLeg, {{0, {1, from, 0}}, {seconds, {1, to, 0}}})});
  clip.events = std::move(events);
  return clip;
}

Clip Travels(std::string name, float metres, double seconds) {
  return MakeClip(std::move(name), {Moves(kRoot, {{0, {0, 0, 0}}, {seconds, {0, 0, metres}}})});
}

std::shared_ptr<const Character> WithGraph(SourceAsset asset, std::string_view graph) {
  asset.graph = Must(character::ReadGraphDocument("graph.yaml", graph));
  return Must(Character::Create("subject", std::move(asset)));
}

std::shared_ptr<const Character> GraphStick(std::string_view graph, std::vector<Clip> clips) {
  clips.insert(clips.end(), {Rises("rise", 0, 1), Rises("ten", 10, 10), Rises("twenty", 20, 20),
                             Rises("hundred", 100, 100),
                             MakeClip("bend", {Turns(kArm, {{0, Rz(90)}, {1, Rz(90)}})})});
  return WithGraph({Stick(), std::move(clips)}, graph);
}

::testing::AssertionResult GraphStage::Refuses(command::Action action, ErrorCode code,
                                               std::string_view part) {
  const uint64_t before = world().StateHash();
  const Result<Outcome> outcome = Try(std::move(action));
  if (world().StateHash() != before) return ::testing::AssertionFailure() << "the state changed";
  return Fails(outcome, code, part);
}

std::string GraphStage::state(int index) const {
  const MachineRun& run = slot(index).machine;
  if (!run.running()) return {};
  return actor().character().graph().machines[run.machine()].states[run.state()].path;
}

Lines GraphStage::Told() {
  Lines lines;
  for (const WorldEvent& event : TakeEvents()) {
    const std::string what = Describe(event.what);
    if (what.empty()) continue;
    lines.push_back(fmt::format("{} {}{}", Number(event.tick),
                                event.what.layer ? *event.what.layer + ":" : "", what));
  }
  return lines;
}

}  // namespace posed::test
