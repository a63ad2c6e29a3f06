// A stored world, on a disk whose writes end when the test says so; and then on a real one.

#include <future>

#include "server/store/data_dir.h"
#include "tests/server/samples.h"
#include "tests/support/scratch_folder.h"

namespace posed::test {
namespace {

using Host = WorldRegistry::Host;

std::future<Result<Steps>> Step(const Host& host, std::optional<Batch> batch = {}) {
  return Ask<Steps>([&](auto done) { host->Step({1, std::move(batch)}, done); });
}

class SlowDisk final : public Storage {
 public:
  Time checkpoint_interval() const override { return 1000 * kSecond; }
  void Remove(const std::string& /*name*/, const Tenure& /*tenure*/,
              std::function<void(Status)> done) override {
    done({});
  }

  std::shared_ptr<Journal> Begin(record::Header /*header*/, const Tenure& /*tenure*/,
                                 bool /*continues*/, Journal::Listener listener) override {
    struct Counter final : Journal {
      explicit Counter(SlowDisk& owner) : disk(owner) {}
      void Write(std::vector<record::Entry> /*entries*/) override {
        ++disk.writes_;
        disk.writes_.notify_all();
        if (disk.instant_) disk.Finish(disk.writes_);
      }
      void Share(std::function<void(Result<Download>)> /*done*/) override {}
      SlowDisk& disk;
    };
    listener_ = std::move(listener);
    return std::make_shared<Counter>(*this);
  }

  void AwaitWrites(uint64_t count) const {
    for (uint64_t seen = writes_; seen < count; seen = writes_) writes_.wait(seen);
  }
  void Finish(uint64_t writes, std::optional<Error> failure = {}) const {
    listener_({writes, std::move(failure)});
  }
  void BeInstant() { instant_ = true; }

 private:
  Journal::Listener listener_;
  std::atomic<uint64_t> writes_ = 0;
  std::atomic<bool> instant_ = false;
};

class Gating : public ::testing::Test {
 protected:
  Gating() {
    worlds_.SetLibrary(DotLibrary());
    host_ = Must(worlds_.Create({.name = "w", .stepped = true}));
    disk_.AwaitWrites(1);
    disk_.Finish(1);
  }
  ~Gating() override { disk_.BeInstant(); }

  // Until the strand has done all that it was given.
  void Settle() const {
    std::promise<void> reached;
    struct Probe final : FrameListener {
      void OnFrame(const std::shared_ptr<const Frame>& /*frame*/) override {
        if (promise != nullptr) std::exchange(promise, nullptr)->set_value();
      }
      void OnClose(const Error& /*reason*/) override {}
      std::promise<void>* promise = nullptr;
    };
    const auto probe = std::make_shared<Probe>();
    probe->promise = &reached;
    std::future<void> done = reached.get_future();
    host_->Listen(probe);
    done.wait();
  }

  SlowDisk disk_;
  ThreadPool workers_{1};
  ThreadPool ticks_{1};
  WorldRegistry worlds_{{ticks_, workers_}, &disk_};
  Host host_;
};

TEST_F(Gating, NeitherAFrameNorAReplyGoesOutBeforeItsWrite) {
  auto first = Step(host_, SpawnDots(1));
  auto second = Step(host_);
  disk_.AwaitWrites(3);
  Settle();
  EXPECT_EQ(host_->status().tick, Tick{0});
  EXPECT_NE(first.wait_for(std::chrono::seconds(0)), std::future_status::ready);

  disk_.Finish(2);
  EXPECT_EQ(Must(first.get()).tick, Tick{1});
  Settle();
  EXPECT_EQ(host_->status().tick, Tick{1});
  EXPECT_NE(second.wait_for(std::chrono::seconds(0)), std::future_status::ready);
  disk_.Finish(3);
  EXPECT_EQ(Must(second.get()).tick, Tick{2});
}

TEST_F(Gating, AFailedWriteFailsItsCallAndARetryLaterIsAppliedOnce) {
  Batch batch = SpawnDots(1);
  batch.id = "once";
  auto step = Step(host_, batch);
  disk_.AwaitWrites(2);
  disk_.Finish(1, Error{ErrorCode::kOverLimit, "full"});
  EXPECT_TRUE(Fails(step.get(), ErrorCode::kOverLimit, "full"));
  EXPECT_TRUE(Fails(Step(host_, batch).get(), ErrorCode::kOverLimit, "full"));
  EXPECT_EQ(host_->status().trouble, "full");
  EXPECT_EQ(host_->status().tick, Tick{0});

  disk_.Finish(2);
  const Steps retried = Must(Step(host_, batch).get());
  EXPECT_EQ(retried.tick, Tick{1});
  EXPECT_TRUE(retried.batch->repeated);
  EXPECT_EQ(host_->status().tick, Tick{1});
  EXPECT_EQ(host_->status().trouble, "");
}

// All that a daemon has, but for its RPCs.
struct Keeper {
  explicit Keeper(const std::filesystem::path& root, const DiskSettings& settings = {})
      : data(Must(DataDir::Open(root, settings))) {
    Must(data->Recover(assets, worlds));
  }

  Result<Host> Establish(WorldSettings settings, bool replace = false) {
    return Ask<Host>([&](auto done) {
             worlds.Establish(Must(NewWorld(std::move(settings))), replace, done);
           })
        .get();
  }

  ThreadPool workers{2};
  ThreadPool ticks{2};
  std::unique_ptr<DataDir> data;
  WorldRegistry worlds{{ticks, workers}, data.get()};
  AssetStore assets{[this](const auto& library) { worlds.SetLibrary(library); }};
};

uint64_t BytesIn(const std::filesystem::path& folder) {
  uint64_t bytes = 0;
  for (const auto& file : std::filesystem::directory_iterator(folder)) bytes += file.file_size();
  return bytes;
}

TEST(DataDir, WorldsAndAssetsComeBackAndThoseThatWereDeletedOrEphemeralDoNot) {
  const ScratchFolder folder;
  uint64_t id = 0;
  {
    Keeper keeper(folder.path());
    Must(keeper.assets.Put(MakeDot("dot")));
    Must(keeper.assets.Put(MakeDot("gone")));
    Must(keeper.assets.Remove("gone"));
    Must(keeper.Establish({.name = "kept", .tick_rate = 50}));
    const Host host = Must(keeper.Establish({"kept", 25, true}, true));
    id = host->id();
    Must(Step(host, SpawnDots(1, 3)).get());
    Must(keeper.assets.Put(MakeDot("dot", 2)));
    Must(keeper.Establish({.name = "brief", .ephemeral = true}));
    Must(keeper.Establish({.name = "deleted"}));
    Must(Ask<Tick>([&](auto done) { keeper.worlds.Delete("deleted", done); }).get());
  }
  const Keeper keeper(folder.path());
  ASSERT_EQ(keeper.assets.library()->size(), 1);
  EXPECT_EQ(Must(keeper.assets.Find("dot"))->version(), MakeDot("dot", 2)->version());
  EXPECT_TRUE(keeper.assets.Find("dot", MakeDot("dot")->version())) << "its actors use that";
  ASSERT_EQ(keeper.worlds.List().size(), 1);
  const Host host = Must(keeper.worlds.Find("kept"));
  EXPECT_EQ(host->id(), id);
  EXPECT_EQ(host->settings().tick_rate, 25);
  EXPECT_EQ(host->status().tick, Tick{1});
  EXPECT_EQ(host->status().actors, 3);
}

TEST(DataDir, AnAssetThatIsGoneAfterACrashIsGoneInTheRecordingToo) {
  const ScratchFolder folder;
  const ScratchFolder crashed;
  {
    Keeper keeper(folder.path());
    Must(keeper.assets.Put(MakeDot("dot")));
    const Host host = Must(keeper.Establish({.name = "w", .stepped = true}));
    Must(Step(host, SpawnDots(1)).get());
    Must(Step(host, Batch{{{ActorId{1}, command::Despawn{}}}}).get());
    std::filesystem::copy(folder.path(), crashed.path(), std::filesystem::copy_options::recursive);
  }
  {
    Keeper keeper(crashed.path());
    Must(keeper.assets.Remove("dot"));
    const Steps steps = Must(Step(Must(keeper.worlds.Find("w")), SpawnDots(2)).get());
    EXPECT_TRUE(Fails(steps.batch->outcomes.at(0), ErrorCode::kNotFound, "dot"));
  }
  const auto recording = Must(record::DataFolder(crashed.path()).ReadWorld("w")).recording;
  EXPECT_EQ(recording->first_tick(), Tick{0});
  EXPECT_EQ(Must(record::Verify(recording)).last_tick, Tick{3});
}

TEST(DataDir, AWorldAndAnAssetStayWithinTheirRoomHoweverLongTheyAreUsed) {
  constexpr uint64_t kRoom = 20'000;
  const ScratchFolder folder;
  const record::DataFolder layout(folder.path());
  {
    Keeper keeper(folder.path(), {.recording_bytes = kRoom});
    Must(keeper.assets.Put(MakeDot("dot")));
    const uint64_t asset_bytes = BytesIn(layout.assets());
    for (int i = 1; i < 20; ++i) Must(keeper.assets.Put(MakeDot("dot", static_cast<float>(i))));
    EXPECT_LE(BytesIn(layout.assets()), 2 * asset_bytes + 100);
    const Host host = Must(keeper.Establish({.name = "w", .stepped = true}));
    // Each tick takes more than 40 bytes.
    for (uint64_t tick = 0; tick < kRoom / 10; ++tick) Must(Step(host).get());
  }
  EXPECT_LE(BytesIn(layout.worlds() / "w"), kRoom);
  const record::Verified verified = Must(record::Verify(Must(layout.ReadWorld("w")).recording));
  EXPECT_GT(verified.first_tick, Tick{kRoom / 20});
  EXPECT_EQ(verified.last_tick, Tick{kRoom / 10});
}

}  // namespace
}  // namespace posed::test
