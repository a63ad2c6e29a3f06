// tests/stored has a data folder for each version of the format. They never change: a failure here
// means that users' files would no longer open.

#include <cstdlib>
#include <fstream>

#include "engine/pose/vector_target.h"
#include "engine/record/asset_file.h"
#include "engine/record/data_folder.h"
#include "tests/engine/record/busy_world.h"

namespace posed::test {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kTicks = 60;

record::DataFolder FolderOf(int version) {
  return record::DataFolder(fs::path(POSED_STORED_FOLDERS) / fmt::format("format-{}", version));
}

void Write(const fs::path& path, const std::string& bytes) {
  fs::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << bytes;
}

// It ends as a crash would leave it: with ticks, and then a batch, after its last checkpoint.
std::string RecordBusyWorld(BusyScript& script) {
  RecordedWorld live(script.library());
  for (uint64_t tick = 0; tick < kTicks; ++tick) {
    live.Apply(script.Next(Tick{tick}));
    if (tick == kTicks - 5) live.Checkpoint();
    live.Step();
  }
  live.Apply({.batches = {{{{ActorId{77}, command::Spawn{"subject", {DVec3(1, 2, 3)}}}}}}});
  return live.bytes();
}

void WriteFolder(const record::DataFolder& folder) {
  BusyScript script(1);
  Write(folder.SegmentFile("busy", 1), RecordBusyWorld(script));
  record::PartWriter parts;
  std::string asset;
  Must(record::AppendAsset(*script.library()->at("subject"), parts, asset));
  Write(folder.AssetFile("subject"), asset);
}

class StoredFolder : public ::testing::TestWithParam<int> {
 protected:
  StoredFolder() {
    if (std::getenv("POSED_WRITE_STORED") != nullptr && !fs::exists(folder_.root())) {
      if (GetParam() == record::kFormatVersion) WriteFolder(folder_);
    }
  }

  const record::DataFolder folder_ = FolderOf(GetParam());
};

TEST_P(StoredFolder, Opens) {
  const auto asset =
      Must(record::ReadAsset(Must(record::ReadStoredFile(folder_.AssetFile("subject"))).bytes));
  EXPECT_EQ(asset->skeleton().joint_count(), 16);
  EXPECT_EQ(asset->animations().size(), 6);
  EXPECT_EQ(asset->graph().machines.size(), 2);

  const auto recording = Must(folder_.ReadWorld("busy")).recording;
  auto replay = Must(record::Replay::Open(recording, {.tick = Tick{kTicks}, .unchecked = true}));
  Must(replay.Finish());
  World& world = replay.world();
  EXPECT_EQ(Must(world.Find(ActorId{77}))->view().placement.position, DVec3(1, 2, 3));
  EXPECT_TRUE(Must(world.Apply({.id = "batch 3"})).repeated);
}

TEST_P(StoredFolder, VerifiesUnlessTheSimulationHasChanged) {
  const auto recording = Must(folder_.ReadWorld("busy")).recording;
  const Result<record::Verified> verified = record::Verify(recording);
  if (recording->replays_exactly()) {
    EXPECT_EQ(Must(verified).last_tick, Tick{kTicks}) << "raise kSimulationVersion";
  } else {
    EXPECT_TRUE(Fails(verified, ErrorCode::kWrongState, "simulation version"));
  }
}

INSTANTIATE_TEST_SUITE_P(EveryFormat, StoredFolder,
                         ::testing::Range(1, record::kFormatVersion + 1));

// Unlike the folders, this file is written anew for each simulation version: by g++, on AVX2. The
// tsan preset is built by clang.
TEST(StoredRecording, OfThisSimulationVersionVerifiesOnEveryCompilerAndVectorTarget) {
  const fs::path path =
      fs::path(POSED_STORED_FOLDERS) / fmt::format("simulation-{}.rec", kSimulationVersion);
  if (std::getenv("POSED_WRITE_STORED") != nullptr && !fs::exists(path)) {
    BusyScript script(2);
    Write(path, RecordBusyWorld(script));
  }
  ASSERT_TRUE(fs::exists(path)) << "run this with POSED_WRITE_STORED=1, and delete the older file";
  const auto recording = Must(record::Recording::Open(Must(record::ReadStoredFile(path)).bytes));
  for (const std::string& target : VectorTargets()) {
    Must(UseVectorTarget(target));
    EXPECT_EQ(Must(record::Verify(recording)).last_tick, Tick{kTicks}) << target;
  }
  Must(UseVectorTarget(VectorTargets().front()));
}

}  // namespace
}  // namespace posed::test
