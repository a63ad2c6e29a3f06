#include "server/store/asset_store.h"

#include <thread>

#include "server/store/asset_loader.h"
#include "tests/server/samples.h"
#include "tests/support/scratch_folder.h"

namespace posed::test {
namespace {

class Store : public ::testing::Test {
 protected:
  std::vector<size_t> sizes_;  // Of each library announced.
  AssetStore store_{[this](const auto& library) { sizes_.push_back(library->size()); }};
};

TEST_F(Store, AFolderGivesItsCharactersButNeitherTheirFilesNorScripts) {
  const ScratchFolder folder;
  for (const char* path : {"hero.bvh", "takes/walk.bvh", "loner.bvh"}) {
    folder.Write(path,
                 "HIERARCHY ROOT a { OFFSET 0 0 0 CHANNELS 1 Xposition }\n"
                 "MOTION\nFrames: 1\nFrame Time: 1\n5\n");
  }
  folder.Write("hero.yaml", "skeleton: hero.bvh\nclip_files: takes/*");
  folder.Write("script.yml", "steps: []");
  Must(LoadFolder(store_, folder.path()));
  EXPECT_EQ(store_.library()->size(), 2);
  EXPECT_TRUE(store_.Find("loner"));
  EXPECT_TRUE(Must(store_.Find("hero"))->Find("walk"));
}

TEST_F(Store, AnnouncesEachChangeAndLeavesOlderLibrariesAlone) {
  Must(store_.Put(MakeDot("a")));
  const auto before = store_.library();
  Must(store_.Put(MakeDot("b")));
  Must(store_.Remove("a"));
  EXPECT_EQ(sizes_, (std::vector<size_t>{1, 2, 1}));
  EXPECT_TRUE(before->contains("a") && !before->contains("b"));
  EXPECT_TRUE(Fails(store_.Find("a"), ErrorCode::kNotFound, "'a'"));
}

TEST_F(Store, FindsAReplacedVersionOnlyWhileItIsUsed) {
  auto old = MakeDot("a", 1);
  const auto newer = MakeDot("a", 2);
  const uint64_t version = old->version();
  Must(store_.Put(old));
  Must(store_.Put(newer));
  EXPECT_EQ(Must(store_.Find("a")), newer);
  EXPECT_EQ(Must(store_.Find("a", version)), old);
  old.reset();
  EXPECT_TRUE(Fails(store_.Find("a", version), ErrorCode::kNotFound, "no version"));
}

TEST_F(Store, AFailureChangesAndAnnouncesNothing) {
  const auto dot = MakeDot("a");
  Must(store_.Put(dot));
  EXPECT_TRUE(Fails(store_.Remove("b"), ErrorCode::kNotFound, "'b'"));
  EXPECT_TRUE(Fails(LoadAsset(store_, "a", {"a.bvh", {{"a.bvh", "HIERARCHY"}}}, {}),
                    ErrorCode::kInvalid, "a.bvh"));
  EXPECT_EQ(Must(store_.Find("a")), dot);
  EXPECT_EQ(sizes_.size(), 1);
}

TEST_F(Store, LosesNoChangeBetweenThreads) {
  std::vector<std::jthread> threads;
  for (const char* prefix : {"a", "b", "c", "d"}) {
    threads.emplace_back([=, this] {
      for (int i = 0; i < 10; ++i) {
        const auto dot = MakeDot(prefix + std::to_string(i));
        Must(store_.Put(dot));
        EXPECT_EQ(Must(store_.Find(dot->name())), dot);
      }
    });
  }
  threads.clear();
  ASSERT_EQ(sizes_.size(), 40);
  for (size_t i = 0; i < sizes_.size(); ++i) EXPECT_EQ(sizes_[i], i + 1);
}

}  // namespace
}  // namespace posed::test
