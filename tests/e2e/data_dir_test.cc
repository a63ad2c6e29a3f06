// What a daemon makes of its data folder: torn, damaged, too new, full, or someone else's.

#include <csignal>
#include <fstream>
#include <thread>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>
#include <sys/resource.h>

#include "posed/client/client.h"
#include "tests/support/process.h"
#include "tests/support/results.h"

namespace posed::test {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;

class DataDir : public ::testing::Test {
 protected:
  DataDir() { fs::copy(POSED_STORED_FOLDERS "/format-1", data_, fs::copy_options::recursive); }

  std::vector<std::string> Flags() const { return {"--data-dir", data_}; }

  Exit TryToStart() const {
    return Process("posed", {"--listen", "127.0.0.1:0", "--data-dir", data_}).Wait();
  }

  void Edit(const fs::path& file, const std::function<void(std::string&)>& edit) const {
    std::string bytes = ReadFile(file);
    edit(bytes);
    std::ofstream(file, std::ios::binary) << bytes;
  }

  std::map<fs::path, std::string> Contents() const {
    std::map<fs::path, std::string> files;
    for (const auto& entry : fs::recursive_directory_iterator(data_)) {
      if (entry.is_regular_file() && entry.file_size() > 0) files[entry] = ReadFile(entry);
    }
    return files;
  }

  static bool Has(const Daemon& daemon, int actor) {
    return daemon.Posectl({"explain", "busy", std::to_string(actor)}).code == 0;
  }

  static client::Result<v1::StepResponse> Spawn(const client::Client& client, int actor) {
    client::Batch batch;
    batch.Spawn(actor, "subject");
    v1::StepRequest request;
    request.set_world("busy");
    *request.mutable_batch() = batch.message();
    request.mutable_batch()->set_id(std::to_string(actor));
    return client.Step(request);
  }

  // To the daemon, this is as a full disk.
  static void LimitFiles(const Process& daemon, rlim_t bytes) {
    const rlimit limit{bytes, RLIM_INFINITY};
    ASSERT_EQ(prlimit(daemon.pid(), RLIMIT_FSIZE, &limit, nullptr), 0);
  }

  static void AwaitRoom(const client::Client& client) {
    while (!Must(client.ListWorlds()).worlds(0).storage_error().empty()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
  }

  ScratchFolder scratch_;
  const fs::path data_ = scratch_.path() / "data";
  const fs::path world_file_ = data_ / "worlds/busy/00000001.rec";
  const fs::path asset_file_ = data_ / "assets/subject.asset";
};

TEST_F(DataDir, AStoredFolderOpensAndGoesOnAndASecondDaemonIsRefused) {
  {
    const Daemon daemon(Flags());
    EXPECT_TRUE(Has(daemon, 77));
    EXPECT_EQ(Must(Spawn(client::Client(daemon.address()), 78)).tick(), 61);
    const Exit second = TryToStart();
    EXPECT_EQ(second.code, 1);
    EXPECT_THAT(second.err, HasSubstr("another daemon is using the data folder"));
  }
  const Exit verified = Posectl({"verify", data_, "--json"});
  ASSERT_EQ(verified.code, 0) << verified.err;
  const auto checked = nlohmann::json::parse(verified.out)["checked"];
  EXPECT_EQ(checked[0]["asset"], "subject");
  EXPECT_EQ(checked[1]["last_tick"], 61);
}

TEST_F(DataDir, ATornTailIsDroppedWithAWarning) {
  Edit(world_file_, [](std::string& bytes) { bytes.resize(bytes.size() - 3); });
  Edit(asset_file_, [](std::string& bytes) { bytes += bytes.substr(0, 50); });
  {
    Daemon daemon(Flags());
    EXPECT_THAT(daemon.process().err(), AllOf(HasSubstr("00000001.rec: its last"),
                                              HasSubstr("subject.asset: its last 50 bytes")));
    EXPECT_FALSE(Has(daemon, 77));  // Its spawn was the last block.
    EXPECT_EQ(Must(Spawn(client::Client(daemon.address()), 78)).tick(), 61);
  }
  const Exit verified = Posectl({"verify", data_});
  EXPECT_EQ(verified.code, 0);
  EXPECT_EQ(verified.err, "");
}

TEST_F(DataDir, DamageOrANewerFormatIsRefusedByNameAndNothingIsOverwritten) {
  Edit(asset_file_, [](std::string& bytes) { bytes += "PSD"; });  // Not even this is mended.
  for (const fs::path& file : {world_file_, asset_file_}) {
    for (const auto& [offset, cause] : {std::pair{size_t{500}, "is damaged"}, {4, "in format 3"}}) {
      const auto flip = [at = offset](std::string& bytes) { bytes[at] ^= 2; };
      Edit(file, flip);
      const auto before = Contents();
      for (const Exit& exit : {TryToStart(), Posectl({"verify", data_})}) {
        EXPECT_EQ(exit.code, 1);
        EXPECT_THAT(exit.err, AllOf(HasSubstr(file.string()), HasSubstr(cause)));
      }
      EXPECT_TRUE(Contents() == before);
      Edit(file, flip);
    }
  }
}

TEST_F(DataDir, AFullDiskFailsWritesClearlyAndLosesNothingAcknowledged) {
  std::optional<Process> daemon;
  daemon.emplace("posed", std::vector<std::string>{"--listen", "127.0.0.1:0", "--data-dir", data_});
  const client::Client client(daemon->AwaitAddress());
  Must(Spawn(client, 100));
  LimitFiles(*daemon, fs::file_size(data_ / "worlds/busy/00000002.rec") + 500);
  int next = 101;
  while (next < 200 && Spawn(client, next)) ++next;
  EXPECT_TRUE(Fails(Spawn(client, next), client::ErrorCode::kResourceExhausted,
                    "'busy' stands still", "00000002.rec"));

  LimitFiles(*daemon, 100);
  v1::CopyClipRequest copy;
  copy.set_asset("subject");
  copy.set_clip("clip0");
  copy.set_to_clip("copy");
  EXPECT_TRUE(
      Fails(client.CopyClip(copy), client::ErrorCode::kResourceExhausted, "is not changed"));
  v1::CreateWorldRequest create;
  create.set_name("other");
  EXPECT_TRUE(
      Fails(client.CreateWorld(create), client::ErrorCode::kResourceExhausted, "cannot write"));
  EXPECT_EQ(Must(client.ListWorlds()).worlds_size(), 1);

  LimitFiles(*daemon, RLIM_INFINITY);
  AwaitRoom(client);
  EXPECT_EQ(Must(Spawn(client, next)).tick(), 61 + next - 100);
  Must(client.CopyClip(copy));
  daemon->Signal(SIGKILL);
  daemon->Wait();

  const Daemon again(Flags());
  for (int actor = 100; actor <= next; ++actor) EXPECT_TRUE(Has(again, actor)) << actor;
  EXPECT_EQ(Must(client::Client(again.address()).ListAssets()).assets(0).clip_count(), 7);
  EXPECT_EQ(Posectl({"verify", data_}).code, 0);
}

TEST_F(DataDir, AStepThatAFullDiskFailedRunsOnceWhenItIsGivenAgain) {
  Daemon daemon(Flags());
  const client::Client client(daemon.address());
  client::Stepper stepper = client.OpenStepper("busy");
  EXPECT_EQ(Must(stepper.Step())->tick(), 61);
  LimitFiles(daemon.process(), fs::file_size(data_ / "worlds/busy/00000002.rec"));
  v1::StepRequest request;
  EXPECT_TRUE(Fails(stepper.Step(request), client::ErrorCode::kResourceExhausted, "stands still"));

  LimitFiles(daemon.process(), RLIM_INFINITY);
  AwaitRoom(client);
  EXPECT_EQ(Must(stepper.Step(request))->tick(), 62);
  EXPECT_EQ(Must(stepper.Step(request))->tick(), 63);
}

TEST_F(DataDir, NoNameReachesOutsideIt) {
  const Daemon daemon(Flags());
  const client::Client client(daemon.address());
  for (const std::string name : {"..", "../out", "a/b", "/tmp/x", ".", ".busy.partial", ""}) {
    v1::CreateWorldRequest world;
    world.set_name(name);
    EXPECT_TRUE(Fails(client.CreateWorld(world), client::ErrorCode::kInvalidArgument)) << name;
    v1::RestoreOptions restore;
    restore.set_name(name);
    EXPECT_TRUE(
        Fails(client.RestoreWorld(restore, world_file_), client::ErrorCode::kInvalidArgument));
    v1::CreateAssetRequest asset;
    asset.set_name(name);
    asset.mutable_skeleton()->add_joints()->set_name("root");
    EXPECT_TRUE(Fails(client.CreateAsset(asset), client::ErrorCode::kInvalidArgument, "name"))
        << name;
  }
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch_.path()), {}), 1);
}

TEST_F(DataDir, ATakeIsAFileThatReadsBack) {
  // Only ticks of this simulation version can be run again.
  ASSERT_EQ(Daemon(Flags()).Posectl({"world", "step", "busy", "--ticks", "5"}).code, 0);
  for (const std::string name : {"take.glb", "take.bvh"}) {
    const fs::path out = scratch_.path() / name;
    const Exit taken =
        Posectl({"take", data_ / "worlds/busy", "77", out, "--from", "62", "--to", "64"});
    ASSERT_EQ(taken.code, 0) << taken.err;
    const auto clips = nlohmann::json::parse(Posectl({"inspect", out, "--json"}).out)["clips"];
    EXPECT_NEAR(clips.at(0)["duration"].get<double>(), 0.1, 1e-6);  // Two ticks of twenty a second.
  }
}

}  // namespace
}  // namespace posed::test
