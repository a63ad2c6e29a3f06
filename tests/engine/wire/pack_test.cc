#include "engine/wire/pack.h"

#include <filesystem>

#include <gtest/gtest.h>

#include "tests/engine/wire/recipe_link.h"
#include "tests/support/results.h"
#include "tests/support/rigs.h"
#include "tests/support/scratch_folder.h"

namespace posed::test {
namespace {

namespace fs = std::filesystem;
using wire::Pack;
using wire::PackCache;

std::shared_ptr<const Animation> Slide(float metres, std::string name = "slide") {
  Clip clip = MakeClip(std::move(name), {Moves(kRoot, {{0, Vec3(0)}, {1, kAxisZ * metres}})});
  clip.root_motion = {RootMotionSource::Kind::kJoint, "root"};
  return Must(Animation::Create(*Stick(), std::move(clip)));
}

TEST(Pack, ASkeletonKeepsItsSkinsBindsCurvesAndFields) {
  SkeletonDefinition definition = Stick()->definition();
  const Affine bind{.origin = {1, 2, 3}};
  definition.joints[kArm].inverse_bind = bind;
  definition.skins = {{"body", {kHand, kRoot}, {bind, {}}}};
  definition.fields = {{kArm, "lamp", "label", Value::Text("on")},
                       {kArm, "lamp", "count", Value::Integer(ValueType::kI32, -7)},
                       {kActorNode, "tint", "by", Value(ValueType::kQuat), 9, false, true}};
  const auto skeleton = Must(Skeleton::Create(definition));
  const auto copy = std::get<0>(Must(wire::Unpack(Pack(*skeleton))));
  EXPECT_EQ(copy->hash(), skeleton->hash());
  EXPECT_EQ(copy->path(kHand), "root/arm/hand");
  EXPECT_EQ(copy->inverse_binds()[kArm], bind);
  EXPECT_EQ(copy->skins()[0].joints, (std::vector<int>{kHand, kRoot}));
  EXPECT_EQ(copy->skins()[0].inverse_binds[0], bind);
  EXPECT_EQ(copy->curves()[1].rest, 0.5F);
  EXPECT_EQ(copy->fields()[0].initial.text(), "on");
  EXPECT_EQ(copy->fields()[1].initial.integer(), -7);
  EXPECT_TRUE(copy->fields()[2].stepped);
}

TEST(Pack, AClipIsNamedByWhatItDoes) {
  const auto slide = Slide(1);
  EXPECT_EQ(Slide(1, "renamed")->baked().hash, slide->baked().hash);
  EXPECT_NE(Slide(1.5F)->baked().hash, slide->baked().hash);
  EXPECT_NE(slide->in_place().hash, slide->baked().hash);
}

TEST(Pack, AClipPacksToTheSameBytesOnceItsSourceIsGone) {
  std::mt19937 random(5);
  std::vector<Bytes> packs;
  for (const Cook cook(VariedAsset(random, 12, true)); const auto& each : cook.animations()) {
    packs.push_back(Pack(each->baked()));
  }
  for (const Bytes& pack : packs) EXPECT_EQ(Pack(*std::get<1>(Must(wire::Unpack(pack)))), pack);
}

TEST(Pack, DamageAndOtherVersionsAreNamed) {
  const Bytes good = Pack(Slide(1)->baked());
  const auto refused = [&](size_t at, bool resealed, std::string_view why) {
    Bytes bytes = good;
    bytes[at] ^= 0x40;
    if (resealed) Reseal(bytes);
    return Fails(wire::Unpack(bytes), ErrorCode::kInvalid, why);
  };
  EXPECT_TRUE(refused(0, true, "not a pack"));
  EXPECT_TRUE(refused(4, true, "its format is version 65"));
  EXPECT_TRUE(refused(8, true, "simulation version"));
  EXPECT_TRUE(refused(12, true, "no kind 65"));
  EXPECT_TRUE(refused(46, true, "block 0: there is no encoding"));
  EXPECT_TRUE(refused(47, true, "block 0: there is no level 64"));
  EXPECT_TRUE(refused(40, true, "ends too soon"));  // Four million more frames.
  EXPECT_TRUE(refused(good.size() / 2, false, "checksum"));
}

TEST(PackShelf, KeepsAClipThatNobodyElseHasUntilTheSecondSweep) {
  auto slide = Slide(1);
  const std::weak_ptr<const Animation> watched = slide;
  const uint64_t hash = slide->in_place().hash;
  const Bytes pack = Pack(slide->in_place());
  const auto skeleton = Stick();
  RecipeBook book;
  book.AddAlone(*skeleton, slide->in_place(), {});
  wire::PackShelf shelf;
  for (int i = 0; i < 3; ++i) {
    shelf.Sweep();
    shelf.Keep(book[0]);
  }
  slide.reset();
  shelf.Sweep();
  EXPECT_EQ(Must(shelf.Find(hash)), pack);
  EXPECT_EQ(shelf.size(), 2U);
  shelf.Sweep();
  EXPECT_TRUE(Fails(shelf.Find(hash), ErrorCode::kNotFound, fmt::format("{:016x}", hash)));
  EXPECT_TRUE(watched.expired());
}

TEST(PackCache, RefusesAPackUnderAnothersName) {
  PackCache cache;
  const uint64_t hash = Slide(1)->baked().hash;
  EXPECT_TRUE(Fails(cache.Add(hash, Pack(Slide(2)->baked())), ErrorCode::kInvalid, "has the hash"));
  EXPECT_FALSE(cache.Load(hash));
}

TEST(PackCache, ALaterRunFindsItOnDiskUnlessTheFileIsDamaged) {
  const ScratchFolder scratch;
  const fs::path folder = scratch.path() / "packs";
  const uint64_t hash = Stick()->hash();
  EXPECT_FALSE(PackCache(folder).Load(hash));
  Must(PackCache(folder).Add(hash, Pack(*Stick())));
  EXPECT_TRUE(PackCache(folder).Load(hash));

  const std::vector<fs::path> files(fs::directory_iterator(folder), {});
  ASSERT_EQ(files.size(), 1U);
  fs::resize_file(files[0], fs::file_size(files[0]) - 1);
  EXPECT_FALSE(PackCache(folder).Load(hash));
  Must(PackCache(folder).Add(hash, Pack(*Stick())));
  EXPECT_TRUE(PackCache(folder).Load(hash));
}

TEST(PackCache, AFolderThatCannotBeWrittenIsReportedAndThePackStillHeld) {
  const ScratchFolder scratch;
  PackCache cache(scratch.Write("file", "") / "packs");
  EXPECT_TRUE(
      Fails(cache.Add(Stick()->hash(), Pack(*Stick())), ErrorCode::kUnavailable, "cannot write"));
  EXPECT_TRUE(cache.Find(Stick()->hash()));
}

}  // namespace
}  // namespace posed::test
