// What a world does when its lease lapses, when its files are taken over, and when it is copied.

#include <atomic>
#include <future>
#include <thread>

#include "engine/record/checkpoint.h"
#include "server/host/wait_for.h"
#include "server/store/data_dir.h"
#include "server/store/fence.h"
#include "tests/server/samples.h"
#include "tests/support/scratch_folder.h"

namespace posed::test {
namespace {

struct Daemonlet {
  explicit Daemonlet(const std::filesystem::path& root)
      : data(Must(DataDir::Open(root, {.recording_bytes = 1000}, /*shared=*/true))) {
    lease->HoldUntil(Lease::Uptime::max());
    worlds.SetLibrary(DotLibrary());
  }

  void Create(uint64_t epoch) {
    WorldSeed seed = Must(NewWorld({.name = "w", .stepped = true}));
    seed.tenure = {epoch, lease};
    Must(Fence(data->folder(), "w", seed.tenure).Erect());
    host = Must(worlds.Add(std::move(seed)));
  }

  void TakeOver(uint64_t epoch, uint64_t nonce = 0) {
    host = Must(worlds.Add(Must(data->TakeOver("w", {epoch, lease, nonce}, {})).value()));
  }

  Result<Steps> Spawn(uint64_t actor) const {
    Batch batch = SpawnDots(actor);
    batch.id = std::to_string(actor);
    return WaitFor<Steps>([&](const auto& done) { host->Step({1, batch}, done); });
  }

  const std::shared_ptr<Lease> lease = std::make_shared<Lease>();
  ThreadPool workers{1};
  ThreadPool ticks{1};
  std::unique_ptr<DataDir> data;
  WorldRegistry worlds{{ticks, workers}, data.get()};
  WorldRegistry::Host host;
};

struct Ear final : FrameListener {
  void OnFrame(const std::shared_ptr<const Frame>& frame) override { tick = frame->tick(); }
  void OnClose(const Error& reason) override { closed.set_value(reason.code); }

  std::atomic<Tick> tick{};
  std::promise<ErrorCode> closed;
};

std::map<std::string, std::string> FilesOfTheWorld(const ScratchFolder& folder) {
  std::map<std::string, std::string> files;
  for (const auto& file : std::filesystem::directory_iterator(folder.path() / "worlds/w")) {
    files[file.path()] = ReadFile(file);
  }
  return files;
}

TEST(Tenure, ALapseEndsStreamsAndRefusesCallsUntilTheLeaseIsRenewed) {
  const ScratchFolder folder;
  Daemonlet daemon(folder.path());
  daemon.Create(5);
  const auto ear = std::make_shared<Ear>();
  daemon.host->Listen(ear);
  Must(daemon.Spawn(1));

  daemon.lease->HoldUntil(Lease::Now());
  EXPECT_TRUE(Fails(daemon.Spawn(2), ErrorCode::kUnavailable, "lease"));
  daemon.host->ReviewTenure();
  EXPECT_EQ(ear->closed.get_future().get(), ErrorCode::kUnavailable);
  EXPECT_EQ(ear->tick, Tick{1});

  daemon.lease->HoldUntil(Lease::Uptime::max());
  daemon.host->ReviewTenure();
  EXPECT_EQ(Must(daemon.Spawn(2)).tick, Tick{2});
}

TEST(Tenure, WhatWasWrittenAsTheLeaseLapsedIsHeldBack) {
  const auto lease = std::make_shared<Lease>();
  lease->HoldUntil(Lease::Uptime::max());
  int published = 0;
  Status answer;
  Outbox outbox([&](const auto& /*frame*/) { ++published; }, {1, lease});
  outbox.NoteWrite();
  outbox.Add(std::make_shared<const Frame>());
  outbox.Add([&](const Status& status) { answer = status; });
  lease->HoldUntil({});
  outbox.Advance({.writes = 1});
  EXPECT_TRUE(Fails(answer, ErrorCode::kUnavailable));
  EXPECT_EQ(published, 0);
  lease->HoldUntil(Lease::Uptime::max());
  outbox.Release();
  EXPECT_EQ(published, 1);
}

TEST(Fence, AFormerOwnerThatStillTrustsItsLeaseChangesNoFileAndAcknowledgesNothing) {
  const ScratchFolder folder;
  Daemonlet old(folder.path());
  old.Create(5);
  for (uint64_t actor = 1; actor <= 20; ++actor) Must(old.Spawn(actor));
  {
    Daemonlet heir(folder.path());
    heir.TakeOver(9);
    EXPECT_EQ(Must(heir.Spawn(21)).tick, Tick{21});
  }
  const auto before = FilesOfTheWorld(folder);
  EXPECT_TRUE(Fails(old.Spawn(99), ErrorCode::kUnavailable, "taken over"));
  const Fence stale(old.data->folder(), "w", {5});
  EXPECT_FALSE(
      File::Publish(folder.path() / "worlds/w/00000099.rec", "x", folder.path() / "fences/w@5-0"));
  EXPECT_FALSE(stale.Remove(before.begin()->first));
  EXPECT_FALSE(WaitFor<Tick>([&](const auto& done) { old.worlds.Delete("w", done); }));
  EXPECT_EQ(FilesOfTheWorld(folder), before);

  Daemonlet third(folder.path());
  third.TakeOver(12);
  EXPECT_EQ(third.host->status().actors, 21);
}

TEST(Fence, ItHoldsAgainstAnOwnerOfTheSameEpochInAnotherEtcd) {
  const ScratchFolder folder;
  Daemonlet one(folder.path());
  one.Create(5);
  Must(one.Spawn(1));
  Daemonlet other(folder.path());
  other.TakeOver(5, /*nonce=*/1);
  EXPECT_TRUE(Fails(one.Spawn(2), ErrorCode::kUnavailable, "taken over"));
}

TEST(Fence, AWriteThatATakeoverCutsShortSaysSoAndDoesNotBlameTheDisk) {
  const ScratchFolder folder;
  const Daemonlet daemon(folder.path());
  for (uint64_t epoch = 1; epoch < 40; epoch += 2) {
    const Fence old(daemon.data->folder(), "w", {epoch, daemon.lease});
    Must(old.Erect());
    std::atomic<bool> writing = false;
    auto failure = std::async(std::launch::async, [&] {
      Result<File> file = old.Publish(folder.path() / "file", "x");
      writing = true;
      while (file) file = old.Publish(folder.path() / "file", "x");
      return file;
    });
    while (!writing) std::this_thread::yield();
    Must(Fence(daemon.data->folder(), "w", {epoch + 1, daemon.lease}).Erect());
    ASSERT_TRUE(Fails(failure.get(), ErrorCode::kUnavailable, "taken over"));
  }
}

TEST(Fence, AFormerOwnerNamesTheTakeoverWhateverBecameOfTheFiles) {
  const ScratchFolder folder;
  Daemonlet old(folder.path());
  WorldSeed seed = Must(NewWorld({.name = "w", .stepped = true}));
  seed.tenure = {5, old.lease};  // It has no fence, as after a takeover.
  std::filesystem::create_directories(folder.path() / "worlds");
  folder.Write("worlds/w", "in the way of its folder");
  old.host = Must(old.worlds.Add(std::move(seed)));
  EXPECT_TRUE(Fails(old.Spawn(1), ErrorCode::kUnavailable, "taken over"));
}

TEST(Fence, AClaimantWhoseLeaseHasLapsedLeavesTheOwnersFenceAlone) {
  const ScratchFolder folder;
  Daemonlet owner(folder.path());
  owner.Create(9);
  Must(owner.Spawn(1));
  EXPECT_TRUE(Fails(owner.data->TakeOver("w", {5, std::make_shared<Lease>()}, {}),
                    ErrorCode::kUnavailable));
  Must(owner.Spawn(2));
}

TEST(Copy, ItRunsWhatItsWorldRecordsAndShowsNoTickThatDiffers) {
  struct Scribe final : Follower {
    void OnStart(std::shared_ptr<const record::Checkpoint> first,
                 std::vector<WorldEvent> /*events*/) override {
      checkpoint = std::move(first);
    }
    void OnEntries(const std::vector<record::Entry>& more) override {
      entries.insert(entries.end(), more.begin(), more.end());
    }
    void OnClose(const Error& /*reason*/) override {}

    std::shared_ptr<const record::Checkpoint> checkpoint;
    std::vector<record::Entry> entries;
  };
  const ScratchFolder folder;
  Daemonlet daemon(folder.path());
  daemon.Create(5);
  Must(daemon.Spawn(1));
  const auto scribe = std::make_shared<Scribe>();
  daemon.host->Follow(scribe);
  for (uint64_t actor = 2; actor <= 4; ++actor) Must(daemon.Spawn(actor));
  daemon.worlds.CloseAll();

  const auto copy = WorldHost::Start(RelayedWorld(daemon.host->header(), *scribe->checkpoint, {}),
                                     {daemon.ticks, daemon.workers}, nullptr);
  const auto feed = [&](const std::vector<record::Entry>& entries) {
    return WaitFor<void>([&](const auto& done) { copy->Feed(entries, done); });
  };
  Must(feed(scribe->entries));
  EXPECT_EQ(copy->status().actors, 4);
  EXPECT_TRUE(Fails(feed({record::TickMark{1}}), ErrorCode::kDamaged, "tick 5"));
  static_cast<void>(WaitFor<Tick>([&](const auto& done) { copy->Close({}, done); }));
  EXPECT_EQ(copy->status().tick, Tick{4});
}

}  // namespace
}  // namespace posed::test
