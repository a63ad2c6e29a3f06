// An input is in pieces, each a StepRequest: a batch, some ticks and then queries, for a world that
// starts with actors 1 and 2.

#include <algorithm>
#include <set>

#include <google/protobuf/text_format.h>

#include "engine/record/checkpoint.h"
#include "engine/record/recorder.h"
#include "proto/convert/actors.h"
#include "proto/convert/commands.h"
#include "proto/convert/events.h"
#include "proto/convert/queries.h"
#include "tests/engine/wire/pose_link.h"
#include "tests/fuzz/checks.h"
#include "tests/fuzz/input.h"
#include "tests/fuzz/mutate_message.h"
#include "tests/fuzz/subjects.h"
#include "tests/fuzz/target.h"
#include "tests/support/stage.h"

namespace posed::fuzz {
namespace {

constexpr uint32_t kMostTicks = 4;  // For one request.
constexpr size_t kMostRequests = 8;

constexpr std::string_view kNames[] = {
    "",   ".",  "subject", "clip0", "clip1", "clip2", "clip3",  "clip4", "clip5", "p0",   "p1",
    "p2", "p3", "p4",      "p5",    "s0",    "s1",    "set0",   "set1",  "m0",    "m1",   "e0",
    "e1", "e2", "a",       "b",     "c",     "d",     "e",      "c/a",   "l0",    "l1",   "c0",
    "j0", "j5", "k0",      "k1",    "k2",    "k3",    "weapon", "t0",    "t1",    "tail", "*"};

// Whatever state commands can reach, a daemon must be able to store and restore.
void RequireRestorable(const World& world) {
  static std::string parts_file;
  static record::PartWriter writer;
  const std::string content =
      test::Must(record::PackCheckpoint(*record::TakeCheckpoint(world), writer, parts_file));
  const auto library = test::LibraryOf(Subject());
  record::PartReader reader({library});
  for (record::Block part; part.end < parts_file.size();) {
    part = record::BlockAt(parts_file, part.end);
    reader.Index(part);
  }
  const World restored(test::Must(record::UnpackCheckpoint(content, reader)).state, library);
  Require(restored.StateHash() == world.StateHash(), "a restored world is the same");
}

// And a client must be able to decode. The link throws if it cannot.
void RequireStreamable(const Frame& frame) {
  if (frame.size() == 0) return;
  test::PoseLink link(Subject()->skeleton().shared_from_this(), {});
  const Pose pose = Evaluate(frame.recipe(0));
  link.Send({.root = frame.actor(0).placement, .local = pose.local, .curves = pose.curves});
}

class Session {
 public:
  Session() {
    test::Must(world_.Apply(
        {{{ActorId{1}, command::Spawn{"subject", {}, RootMotionMode::kApplied}},
          {ActorId{2}, command::Spawn{"subject", {DVec3(1, 0, 0)}, RootMotionMode::kOff, true}}}}));
    world_.Capture(frame_);
    history_.Record(frame_);
  }

  // Fails with the first command or query that did, having run them all.
  Status Step(const v1::StepRequest& request) {
    v1::StepResponse response;
    const Batch batch = POSED_TRY(convert::Read(request.batch()));
    convert::Write(POSED_TRY(world_.Apply(batch)), *response.mutable_batch());
    for (uint32_t i = 0; i < std::clamp(request.ticks(), 1U, kMostTicks); ++i) {
      world_.Step(frame_);
      history_.Record(frame_);
      RequireFinitePoses(frame_);
      convert::WriteSome(frame_.events(), SIZE_MAX, *response.mutable_events());
    }
    google::protobuf::RepeatedPtrField<v1::QueryResult> answers;
    convert::AnswerAll(history_, request.queries(), answers);
    for (const v1::CommandResult& result : response.batch().results()) {
      if (result.code() != 0) return Invalid("{}", result.message());
    }
    for (const v1::QueryResult& answer : answers) {
      if (answer.code() != 0) return Invalid("{}", answer.message());
    }
    return {};
  }

  void End() const {
    for (const auto& [id, actor] : world_.state().actors) {
      v1::GetActorResponse description;
      convert::Write(actor, description);
    }
    RequireRestorable(world_);
    RequireStreamable(frame_);
  }

 private:
  static constexpr uint32_t kTickRate = 10;

  World world_{kTickRate, test::LibraryOf(Subject())};
  History history_{kTickRate, kSecond};
  Frame frame_;
};

Status RunCommands(std::string_view input) {
  const google::protobuf::LogSilencer silencer;  // It logs each string that is not UTF-8.
  std::vector<std::string> pieces = Split(input);
  pieces.resize(std::min(pieces.size(), kMostRequests));
  std::vector<v1::StepRequest> requests;
  for (const std::string& piece : pieces) {
    if (!requests.emplace_back().ParseFromString(piece)) return Invalid("it is not a StepRequest");
  }
  Session session;
  Status first;
  for (const v1::StepRequest& request : requests) {
    Status status = session.Step(request);
    if (first) first = std::move(status);
  }
  session.End();
  return first;
}

std::string MutateCommands(std::string_view input, std::mt19937& random) {
  const google::protobuf::LogSilencer silencer;
  std::vector<std::string> pieces = Split(input);
  if (random() % 16 == 0) pieces.push_back(AnyOf(pieces, random));
  std::string& piece = pieces[random() % pieces.size()];
  v1::StepRequest request;
  if (!request.ParseFromString(piece)) request.Clear();
  MutateMessage(request, kNames, random);
  piece = request.SerializeAsString();
  return Join(pieces);
}

// commands.txt has a paragraph for each seed: a comment that names it, and then requests in the
// text format, with "---" between them.
std::vector<Seed> CommandsSeeds() {
  const auto cut = [](std::string_view& text, std::string_view mark) {
    const std::string_view before = text.substr(0, text.find(mark));
    text.remove_prefix(std::min(text.size(), before.size() + mark.size()));
    return std::string(before);
  };
  const std::string file = ProjectFile("tests/fuzz/commands.txt");
  std::vector<Seed> seeds;
  std::set<int> actions;
  for (std::string_view rest = file; !rest.empty();) {
    const std::string paragraph = cut(rest, "\n\n");
    std::string_view text = paragraph;
    const std::string name = cut(text, "\n").substr(2);
    std::vector<std::string> pieces;
    for (v1::StepRequest request; !text.empty(); pieces.push_back(request.SerializeAsString())) {
      Require(google::protobuf::TextFormat::ParseFromString(cut(text, "---"), &request),
              name + " is in the text format");
      for (const v1::Command& each : request.batch().commands()) actions.insert(each.action_case());
    }
    seeds.push_back({name, Join(pieces)});
  }
  Require(
      std::ssize(actions) == v1::Command::descriptor()->FindOneofByName("action")->field_count(),
      "commands.txt has every kind of command");
  return seeds;
}

}  // namespace

const Target kCommands = {"commands", RunCommands, CommandsSeeds, MutateCommands};

}  // namespace posed::fuzz
