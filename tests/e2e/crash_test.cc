// Kills a daemon again and again while clients keep it busy, and checks that nothing acknowledged
// is lost or done twice. POSED_KILLS says how often, and POSED_SEED chooses other moments.

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <map>
#include <mutex>

#include "engine/core/dice.h"
#include "tests/client/subscription_fixture.h"
#include "tests/e2e/skirmish_world.h"
#include "tests/e2e/witnesses.h"

namespace posed::test {
namespace {

using std::chrono::milliseconds;

uint64_t FromEnvironment(const char* name, uint64_t otherwise) {
  const char* text = std::getenv(name);
  return text ? std::stoull(text) : otherwise;
}

// A daemon that comes back on the same port and folder.
class Victim {
 public:
  explicit Victim(std::vector<std::string> flags) : flags_(std::move(flags)) {
    Start();
    process_->AwaitAddress();
  }

  const std::string& address() const { return port_.address(); }
  const std::filesystem::path& folder() const { return folder_.path(); }
  Process& process() { return *process_; }

  // With so little room, a world begins a new file every few dozen ticks and keeps only two.
  void Start(const std::string& room = "0.2") {
    std::vector<std::string> flags = {
        "--listen",        address(), "--data-dir",           folder(),
        "--recording-mib", room,      "--checkpoint-seconds", "0.25"};
    flags.insert(flags.end(), flags_.begin(), flags_.end());
    process_.emplace("posed", flags);
  }

  void Kill() {
    process_->Signal(SIGKILL);
    const Exit exit = process_->Wait();
    Require(exit.code == 128 + SIGKILL, "the daemon ended by itself: {}", exit.err);
  }

 private:
  std::vector<std::string> flags_;
  ScratchFolder folder_;
  HeldPort port_;
  std::optional<Process> process_;
};

// A client that waits for the daemon to come back.
class Caller {
 public:
  explicit Caller(const std::string& address) : client_(address) {}

  // `call` takes a client. Nothing if the daemon was lost, in which case it may have been done.
  template <typename Call>
  auto Try(const Call& call) {
    auto result = call(client_);
    using Reply = std::optional<typename decltype(result)::value_type>;
    if (result) return Reply(*std::move(result));
    const Code code = result.error().code;
    Require(code == Code::kUnavailable || code == Code::kUnknown || code == Code::kCancelled,
            "code {}: {}", static_cast<int>(code), result.error().message);
    std::this_thread::sleep_for(milliseconds(10));
    client_ = client::Client(client_.address());  // Or it would sit out gRPC's backoff.
    return Reply();
  }

  template <typename Call>
  auto Persist(const Call& call) {
    const auto deadline = std::chrono::steady_clock::now() + kPatience;
    while (std::chrono::steady_clock::now() < deadline) {
      if (auto reply = Try(call)) return *std::move(reply);
    }
    throw std::runtime_error("the daemon did not come back");
  }

 private:
  client::Client client_;
};

// The fixture's daemon is the control. It is never killed, and its stepped world gets each step
// once.
class Crash : public DaemonTest, public ::testing::WithParamInterface<bool> {
 protected:
  static constexpr uint64_t kUploadNames = 8;
  static constexpr uint64_t kMostLagTicks = 8;
  static constexpr int kSliders = 4;  // Actor 1 counts the clocked world's batches.

  Crash() {
    const client::Client victim(victim_.address());
    StageSkirmish(client_, "stepped", skirmish_);
    StageSkirmish(victim, "stepped", skirmish_);
    Must(victim.CreateAsset(Text("name: 'bar' skeleton { joints { name: 'root' } }")));
    Must(victim.PutClip(Text(R"(asset: 'bar' clip: 'slide' frame_rate: 10 tracks {
      joint: 'root' channel: CHANNEL_TRANSLATION times: [0, 1] values: [0, 0, 0, 1, 0, 0] })")));
    Must(victim.CreateWorld(Text("name: 'clocked' tick_rate: 120")));
    client::Batch batch;
    for (int actor = 1; actor <= kSliders; ++actor) batch.Spawn(actor, "bar");
    Must(victim.Apply("clocked", batch));
    StepBoth(1);
  }

  void StepBoth(uint64_t tick) {
    v1::StepRequest request;
    skirmish_.Play(request);
    const v1::StepResponse& want = *Must(control_stepper_.Step(request));
    const v1::StepResponse& got = *Must(stepper_.Step(request));
    Require(got.tick() == tick, "the step for tick {} ran tick {}", tick, got.tick());
    Require(OutcomeOf(got) == OutcomeOf(want), "tick {} differs from the control's", tick);
    for (const v1::Event& event : got.events()) stepped_events_.Add(event);
    repeated_ += got.batch().repeated_batch() ? 1 : 0;
  }

  // Each teleport is counted, so a batch that is lost or applied twice shows for ever after.
  void ApplyBatch(uint64_t round) {
    client::Batch batch;
    batch.message().set_id(std::to_string(round));
    batch.Teleport(1).mutable_position()->set_x(static_cast<double>(round));
    batch.SwitchTo(2 + round % (kSliders - 1), "slide").set_start_time(0);  // Its newest version.
    const v1::ApplyResponse reply =
        applier_.Persist([&](const auto& client) { return client.Apply("clocked", batch); });
    for (const v1::CommandResult& result : reply.results()) Must(AsResult(result));
    repeated_ += reply.repeated_batch() ? 1 : 0;
    CheckBatches(round);
  }

  void CheckBatches(uint64_t count) {
    const v1::GetActorRequest request = Text("world: 'clocked' actor: 1");
    const v1::Actor actor =
        applier_.Persist([&](const auto& client) { return client.GetActor(request); }).actor();
    Require(actor.teleports() == count, "{} batches show, and not {}", actor.teleports(), count);
  }

  // A few names take turns, and the scale makes each upload a version of its own.
  void UploadLeg(uint64_t round) {
    CheckUploads();
    const std::string name = fmt::format("leg{}", round % kUploadNames);
    const FileSet set = LegFiles();
    std::vector<client::File> files;
    for (const auto& [path, data] : set.files) files.push_back({path, data});
    const v1::UploadAssetRequest header =
        Text("name: '$' main_file: '$' scale: 1.$1", name, set.main, round);
    uploads_[name] =
        uploader_.Persist([&](const auto& client) { return client.UploadAsset(header, files); })
            .asset()
            .version();
  }

  void CheckUploads() {
    const auto list = uploader_.Persist([](const auto& client) { return client.ListAssets(); });
    for (const auto& [name, version] : uploads_) {
      const auto asset = std::ranges::find(list.assets(), name, &v1::AssetInfo::name);
      Require(asset != list.assets().end() && asset->version() == version, "{} was lost", name);
    }
  }

  // An edit has no id. After a loss, the clip itself says whether to send it again.
  void AddMarker(uint64_t round) {
    const v1::EditClipRequest request =
        Text("asset: 'bar' clip: 'slide' edits { add_event { time: $ payload { integer: $ } } }",
             static_cast<double>(round % 100) / 1000, round);
    while (!editor_.Try([&](const auto& client) { return client.EditClip(request); })) {
      const uint64_t count = CountMarkers();
      if (count == round) return;
      Require(count == round - 1, "{} edits show, of {}", count, round - 1);
    }
  }

  // They must be those from 1 up, once each.
  uint64_t CountMarkers() {
    const v1::ListEventsRequest request = Text("asset: 'bar' clip: 'slide'");
    const auto list =
        editor_.Persist([&](const auto& client) { return client.ListEvents(request); });
    std::vector<int> numbers;
    for (const v1::ClipEvent& event : list.events()) numbers.push_back(event.payload().integer());
    std::ranges::sort(numbers);
    for (int want = 1; const int number : numbers) {
      Require(number == want, "edit {} shows in place of {}", number, want);
      ++want;
    }
    return numbers.size();
  }

  const uint64_t seed_ = FromEnvironment("POSED_SEED", 1);
  Victim victim_{GetParam() ? std::vector<std::string>{"--sync"} : std::vector<std::string>()};
  cli::Skirmish skirmish_{/*actors=*/32, seed_};
  client::Stepper control_stepper_ = client_.OpenStepper("stepped");
  client::Stepper stepper_ =
      client::Client(victim_.address()).OpenStepper("stepped", {kPatience, kPatience});
  Caller applier_{victim_.address()};
  Caller uploader_{victim_.address()};
  Caller editor_{victim_.address()};
  std::map<std::string, std::string> uploads_;  // Versions, by name.
  Ledger stepped_events_;
  Ledger clocked_events_;
  std::atomic<uint64_t> repeated_ = 0;
};

TEST_P(Crash, KillsLoseNothingAcknowledgedAndRepeatNoEvent) {
  const uint64_t kills = FromEnvironment("POSED_KILLS", GetParam() ? 2 : 4);
  const std::string& address = victim_.address();
  Onlooker stepped(client::Client(address), "stepped", stepped_events_);
  Onlooker clocked(client::Client(address), "clocked", clocked_events_);
  Worker steps("steps", milliseconds(1), [&](uint64_t round) {
    // A subscriber that falls behind the files that are kept would rightly lose events.
    Await([&] { return HasFailure() || stepped.tick() + kMostLagTicks >= round; });
    StepBoth(round + 1);
  });
  Worker batches("batches", milliseconds(1), [&](uint64_t round) { ApplyBatch(round); });
  Worker uploads("uploads", milliseconds(30), [&](uint64_t round) { UploadLeg(round); });
  Worker edits("edits", milliseconds(30), [&](uint64_t round) { AddMarker(round); });
  Worker stepped_reader("the stepped world's subscriber", {}, [&](uint64_t) { stepped.Read(); });
  Worker clocked_reader("the clocked world's subscriber", {}, [&](uint64_t) { clocked.Read(); });

  const auto progress = [&] {
    return std::array{steps.rounds(), batches.rounds(), uploads.rounds(),
                      edits.rounds(), stepped.tick(),   clocked.tick()};
  };
  // Two rounds, since a reply from before the kill may still end one.
  const auto await_everyone = [&] {
    const auto before = progress();
    Await([&] {
      return HasFailure() ||
             std::ranges::equal(before, progress(),
                                [](uint64_t then, uint64_t now) { return now >= then + 2; });
    });
  };

  Dice dice(seed_, "kills", 0);
  const auto idle = [&](double most_seconds) {
    std::this_thread::sleep_for(std::chrono::duration<double>(dice.Between(0, most_seconds)));
  };
  size_t told_again = 0;
  uint64_t kills_at_start = 0;
  std::chrono::duration<double> start_up{};
  await_everyone();
  for (uint64_t kill = 0; kill < kills && !HasFailure(); ++kill) {
    idle(0.5);
    victim_.Kill();
    if (kill % 4 == 3) {    // Once more, while it recovers or just after.
      victim_.Start("64");  // It keeps the files whose events nobody has had time to ask for.
      idle(1.25 * start_up.count());
      victim_.Kill();
      ++kills_at_start;
    }
    const auto started = std::chrono::steady_clock::now();
    victim_.Start();
    victim_.process().AwaitAddress();
    start_up = std::chrono::steady_clock::now() - started;
    told_again += stepped.AskAgain(address, "stepped") + clocked.AskAgain(address, "clocked");
    await_everyone();
  }

  const uint64_t last_tick = steps.Stop() + 1;
  CheckBatches(batches.Stop());
  uploads.Stop();
  CheckUploads();
  edits.Stop();
  EXPECT_EQ(CountMarkers(), edits.rounds());
  ASSERT_FALSE(HasFailure()) << victim_.process().err();
  EXPECT_TRUE(PosesOf(client::Client(address), "stepped") == PosesOf(client_, "stepped"));
  Await([&] { return HasFailure() || stepped.tick() == last_tick; });
  stepped_reader.Stop();
  clocked_reader.Stop();
  EXPECT_GE(stepped.reopenings(), kills);
  EXPECT_GE(clocked.reopenings(), kills);
  EXPECT_GT(told_again, 0);

  victim_.Kill();
  const Exit verified = Posectl({"verify", victim_.folder()});
  EXPECT_EQ(verified.code, 0) << verified.out << verified.err;
  fmt::print(
      "{} kills and {} more at start-up: {} steps, {} batches, {} uploads, {} edits and {} "
      "events. {} retries had been done already, and {} events were read again.\n",
      kills, kills_at_start, last_tick, batches.rounds(), uploads.rounds(), edits.rounds(),
      stepped_events_.size() + clocked_events_.size(), repeated_.load(), told_again);
}

INSTANTIATE_TEST_SUITE_P(, Crash, ::testing::Bool(),
                         [](const auto& synced) { return synced.param ? "Synced" : "Plain"; });

}  // namespace
}  // namespace posed::test
