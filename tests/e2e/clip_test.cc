#include <atomic>
#include <cmath>
#include <numbers>
#include <thread>

#include "engine/asset/path_hash.h"
#include "tests/e2e/fixture.h"

namespace posed::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr const char* kPower = "node: 'bulb' component: 'Light' field: 'power'";
constexpr const char* kSlide = "node: 'root' channel: CHANNEL_TRANSLATION";

uint64_t BulbHash() {
  return static_cast<uint64_t>(Extend(Extend(PathHash::kRoot, "root"), "bulb"));
}

// The bulb's colour, a track for a node that no skeleton has, and a marker.
std::string GlowTml() {
  return fmt::format(R"(animation:
  version: 2
  duration: 0.7
  tracks:
    - target: "0x{:016x}"
      component: 7
      property: "tint"
      type: 2
      keys:
        - time: 0.0
          value: 0
        - time: 0.7
          value: 512
    - target: "0x0000000000000012"
      component: 7
      property: "power"
      type: 3
      keys:
        - time: 0.0
          value: 1.0
  events:
    - time: 0.3
      string: "hum"
)",
                     BulbHash());
}

std::vector<double> Of(const v1::Motion& motion) {
  const v1::Vec3& at = motion.translation();
  return {at.x(), at.y(), at.z(), motion.yaw()};
}

// The asset "lamp" has the joints root and bulb, and the empty clip "c".
class Clips : public DaemonTest {
 protected:
  Clips() {
    Must(client_.CreateAsset(Text(R"(name: 'lamp' skeleton {
      name: 'stand'
      joints { name: 'root' }
      joints { name: 'bulb' parent: 0 rest { translation { y: 1 } } }
      curves { name: 'glow' joint: 1 rest: 0.25 }
      fields { joint: 1 component: 'Light' component_id: 7 name: 'power' initial { float_value: 3 } }
      fields { joint: 1 component: 'Light' component_id: 7 name: 'tint' initial { color_value: 0 } }
      fields { component: 'Tag' name: 'serial' initial { u64_value: 1 } read_only: true }
    })")));
    Must(client_.CreateClip(On()));
  }

  static Text On(const std::string& rest = "") { return Text("asset: 'lamp' clip: 'c' $", rest); }

  client::Result<v1::EditClipResponse> Edit(const std::vector<std::string>& edits) const {
    std::string text;
    for (const std::string& edit : edits) text += "edits { " + edit + " } ";
    return client_.EditClip(On(text));
  }

  static std::string Add(const std::string& track) { return "add_track { " + track + " }"; }
  static std::string Key(const std::string& track, double time, const std::string& value) {
    return fmt::format(
        "set_key {{ track {{ property {{ {} }} }} key {{ time: {} value {{ {} }} }} }}", track,
        time, value);
  }
  static std::string Marker(double time, int number) {
    return fmt::format("add_event {{ time: {} payload {{ integer: {} }} }}", time, number);
  }

  // In a second, the root goes to `x`.
  client::Result<v1::EditClipResponse> Slide(double x) const {
    return Edit({Add(kSlide), Key(kSlide, 0, "vec3_value { values: [0, 0, 0] }"),
                 Key(kSlide, 1, fmt::format("vec3_value {{ values: [{}, 0, 0] }}", x))});
  }

  std::string Version() const {
    return Must(client_.GetAsset(Text("name: 'lamp'"))).asset().version();
  }

  client::Result<v1::LoadClipResponse> Load(const std::string& tml, const std::string& rest) const {
    v1::LoadClipRequest request = On(rest);
    request.set_text(tml);
    return client_.LoadClip(request);
  }

  v1::Value Read(uint64_t actor, const std::string& property) const {
    return Must(client_.ReadProperty(Text("world: 'w' actor: $ property { $ }", actor, property)))
        .value();
  }

  std::vector<int> Markers(const std::string& interval) const {
    const v1::ListMarkersResponse reply = Must(client_.ListMarkers(On(interval)));
    std::vector<int> numbers;
    for (const auto& marker : reply.markers()) numbers.push_back(marker.payload().integer());
    return numbers;
  }
};

TEST_F(Clips, ANewClipIsEmptyAndDeletingItRestoresTheAsset) {
  const std::string before = Version();
  const auto made = Must(client_.CreateClip(Text("asset: 'lamp' clip: 'd'")));
  EXPECT_EQ(made.clip().duration(), 1);
  EXPECT_EQ(made.clip().track_count(), 0);
  EXPECT_EQ(made.clip().skeleton(), "stand");
  EXPECT_NE(Version(), before);
  EXPECT_TRUE(Fails(client_.CreateClip(On()), Code::kAlreadyExists, "'c'"));
  EXPECT_TRUE(Fails(client_.CreateClip(Text("asset: 'lamp'")), Code::kInvalidArgument, "name"));
  EXPECT_EQ(Must(client_.DeleteClip(Text("asset: 'lamp' clip: 'd'"))).asset().version(), before);
  EXPECT_TRUE(Fails(client_.DeleteClip(Text("asset: 'lamp' clip: 'd'")), Code::kNotFound, "'d'"));
}

TEST_F(Clips, EveryEditArrivesAndGivesItsIndex) {
  const auto reply =
      Must(Edit({Add(kSlide),
                 Add(kPower),
                 Key(kPower, 2, "float_value: 8"),
                 Key(kPower, 0, "float_value: 4"),
                 "remove_track { index: 0 }",
                 Key(kPower, 1, "float_value: 6"),
                 "move_key { track { index: 0 } key { time: 0 } to_time: 1.5 }",
                 "remove_key { track { index: 0 } key { index: 0 } }",
                 "set_interpolation { track { index: 0 } interpolation: INTERPOLATION_CUBIC }",
                 Marker(0.5, 1),
                 "add_event { time: 0 end: 0.25 payload { integer: 2 } }",
                 "move_event { event: 0 to_time: 1 }",
                 "set_payload { event: 1 payload { text: 'hum' } }",
                 "remove_event: 0",
                 "set_duration: 3",
                 "set_frame_rate: 10",
                 "set_loop: LOOP_PING_PONG",
                 "set_additive: true",
                 "set_root_motion { kind: ROOT_MOTION_KIND_JOINT joint: 'bulb' }",
                 "set_map { entries { target: 'base' node: 'root' } }"}));
  std::vector<int> indices;
  for (const auto& r : reply.results()) indices.push_back(r.has_index() ? r.index() : -1);
  indices.resize(13);
  EXPECT_THAT(indices, ElementsAre(0, 1, 0, 0, -1, 1, 1, -1, -1, 0, 0, 1, -1));

  const auto clip = Must(client_.GetClip(On()));
  EXPECT_EQ(clip.clip().frame_count(), 31);
  EXPECT_EQ(clip.clip().loop(), v1::LOOP_PING_PONG);
  EXPECT_TRUE(clip.clip().additive());
  EXPECT_EQ(clip.root_motion().joint(), "bulb");
  EXPECT_EQ(clip.map().entries(0).target(), "base");
  ASSERT_EQ(clip.tracks_size(), 1);
  EXPECT_EQ(clip.tracks(0).property().component(), "Light");
  EXPECT_THAT(clip.tracks(0).bound_to(), ElementsAre("root/bulb"));
  EXPECT_EQ(Must(client_.ListKeys(On("track { index: 0 } to_time: 1.5"))).ShortDebugString(),
            "keys { time: 1.5 value { float_value: 4 } in_tangent: 8 out_tangent: 8 }");
  EXPECT_EQ(Must(client_.ListEvents(On())).ShortDebugString(),
            R"(events { time: 1 payload { text: "hum" } end: 1.25 })");
  EXPECT_EQ(Must(Edit({"clear {}"})).clip().event_count(), 0);
}

TEST_F(Clips, ARefusalNamesItsEditAndUndoesTheOthers) {
  Must(Slide(1));
  const std::string before = Version();
  const auto after_a_good_one = [&](const std::string& edit) { return Edit({Marker(5, 1), edit}); };
  EXPECT_TRUE(Fails(after_a_good_one(Key(kSlide, 0, "bool_value: true")), Code::kInvalidArgument,
                    "clip 'c': edit 1 (set_key)", "vec3, not bool"));
  EXPECT_TRUE(
      Fails(after_a_good_one(Key(kPower, 0, "float_value: 1")), Code::kNotFound, "no track"));
  EXPECT_TRUE(Fails(after_a_good_one(Add("component: 'Tag' field: 'serial'")),
                    Code::kInvalidArgument, "not editable"));
  EXPECT_TRUE(Fails(after_a_good_one(Add("node: 'bulb'")), Code::kInvalidArgument, "channel"));
  EXPECT_TRUE(Fails(after_a_good_one("remove_event: 1"), Code::kOutOfRange, "no event 1"));
  EXPECT_TRUE(Fails(after_a_good_one(""), Code::kInvalidArgument, "empty"));
  EXPECT_TRUE(Fails(Edit(std::vector(10'001, Marker(0, 0))), Code::kResourceExhausted, "10000"));
  // Only the binding can tell that this is wrong.
  const std::string lift = "node: 'bulb' channel: CHANNEL_TRANSLATION";
  EXPECT_TRUE(Fails(Edit({Add(lift), Key(lift, 0, "vec3_value { values: [0, 2, 0] }"),
                          "set_map { entries { target: 'root' node: '.' } entries { target: 'bulb' "
                          "node: '.' } }"}),
                    Code::kInvalidArgument, "same place"));
  EXPECT_EQ(Version(), before);
}

TEST_F(Clips, TheSecondOfTwoDesignersIsTurnedAway) {
  const std::string expect = "expected_version: '" + Version() + "' ";
  const auto first = Must(client_.EditClip(On(expect + "edits { set_duration: 2 }")));
  EXPECT_TRUE(Fails(client_.EditClip(On(expect + "edits { set_duration: 3 }")), Code::kAborted,
                    first.asset().version()));
  EXPECT_TRUE(Fails(client_.DeleteClip(On(expect)), Code::kAborted));
  EXPECT_TRUE(Fails(client_.CopyClip(On(expect + "to_clip: 'd'")), Code::kAborted));
  EXPECT_TRUE(Fails(Load(GlowTml(), expect + "replace: true"), Code::kAborted));
  EXPECT_EQ(Version(), first.asset().version());
}

TEST_F(Clips, ACopyIsDeepAndMayGoToAnotherAsset) {
  CreateArm();
  Must(Edit({Add(kPower), Key(kPower, 0, "float_value: 1")}));
  EXPECT_TRUE(Fails(client_.CopyClip(On()), Code::kAlreadyExists));
  Must(client_.CopyClip(On("to_clip: 'd'")));
  const auto abroad = Must(client_.CopyClip(On("to_asset: 'arm'"))).clip();
  EXPECT_EQ(abroad.skeleton(), "stand");
  EXPECT_EQ(abroad.unbound_tracks_size(), 1);
  Must(Edit({"clear {}"}));
  const Text sample("asset: 'lamp' clip: 'd' track { index: 0 }");
  EXPECT_EQ(Must(client_.SampleTrack(sample)).value().float_value(), 1);

  Must(client_.CopyClip(Text(R"(asset: 'arm' clip: 'slide' to_asset: 'lamp' to_clip: 'c'
    replace: true edits { set_map { entries { target: 'root' node: 'bulb' } } })")));
  EXPECT_THAT(Must(client_.GetClip(On())).tracks(0).bound_to(), ElementsAre("root/bulb"));
}

TEST_F(Clips, ATrackIsFoundAndSampled) {
  const Text find = On(fmt::format("property {{ {} }}", kPower));
  EXPECT_FALSE(Must(client_.FindTrack(find)).has_track());
  EXPECT_EQ(Must(client_.FindTrack(find)).type(), v1::VALUE_TYPE_FLOAT);
  const std::string curves = "node: 'bulb' channel: CHANNEL_CURVES";
  Must(Edit({Add(curves), Add(kPower), Key(curves, 0, "curves_value { values: 0 }"),
             Key(curves, 1, "curves_value { values: 2 }")}));
  EXPECT_EQ(Must(client_.FindTrack(find)).track().index(), 1);
  EXPECT_FALSE(Must(client_.SampleTrack(On("track { index: 1 }"))).has_value());
  const auto sample = Must(client_.SampleTrack(On("track { index: 0 } time: 0.25")));
  EXPECT_THAT(sample.value().curves_value().values(), ElementsAre(0.5));
  EXPECT_TRUE(Fails(client_.SampleTrack(On("track { index: 2 }")), Code::kOutOfRange, "track 2"));
}

TEST_F(Clips, ALongCaptureIsReadInPagesAndSavedInPieces) {
  constexpr int kKeys = 60'000;
  v1::PutClipRequest put = On(R"(frame_rate: 120 tracks { joint: 'bulb' channel: CHANNEL_SCALE })");
  for (int i = 0; i < 3 * kKeys; ++i) put.mutable_tracks(0)->add_values(1 + i * 1e-6F);
  for (int i = 0; i < 1500; ++i)
    put.add_events()->mutable_payload()->set_text(std::string(4000, 'x'));
  Must(client_.PutClip(put));
  const auto keys = Must(client_.ListKeys(On("track { index: 0 } from_time: 1")));
  EXPECT_EQ(keys.first_index(), 120);
  ASSERT_EQ(keys.keys_size(), kKeys - 120);
  EXPECT_EQ(keys.keys().rbegin()->time(), (kKeys - 1) / 120.0);
  EXPECT_EQ(Must(client_.ListEvents(On())).events_size(), 1500);
  EXPECT_TRUE(Fails(client_.ListEvents(On("page { token: 'x' }")), Code::kInvalidArgument));
  EXPECT_TRUE(Fails(client_.ListEvents(On("page { token: '00000000000000005' }")), Code::kAborted,
                    "has changed"));

  v1::ValidateClipRequest check;
  check.set_text(Must(client_.SaveClip(On())).text());
  EXPECT_GT(check.text().size(), 8 << 20);
  EXPECT_EQ(Must(client_.ValidateClip(check)).event_count(), 1500);
}

TEST_F(Clips, PutClipTakesEventsInAnyOrderAndSettings) {
  const auto clip = Must(client_.PutClip(On(R"(additive: true loop: LOOP_ONCE
    events { time: 2 payload { integer: 1 } } events { time: 1 end: 3 payload { integer: 2 } }
    events { time: 2 payload { integer: 3 } } events { payload { integer: 4 } })")))
                        .clip();
  EXPECT_EQ(clip.duration(), 3);
  EXPECT_TRUE(clip.additive());
  EXPECT_EQ(clip.loop(), v1::LOOP_ONCE);
  EXPECT_THAT(Markers(""), ElementsAre(4, 1, 3));
  EXPECT_TRUE(
      Fails(client_.PutClip(On("events {}")), Code::kInvalidArgument, "event 0", "payload"));
}

TEST_F(Clips, MarkersAreListedAsTheyWouldFire) {
  Must(Edit({Marker(0, 0), Marker(0.3, 1), Marker(0.3, 2), Marker(1, 3)}));
  EXPECT_THAT(Markers("to_time: 0.3"), ElementsAre(0, 1, 2));
  EXPECT_THAT(Markers("from_time: 0 to_time: 0.3"), ElementsAre(1, 2));
  EXPECT_THAT(Markers("from_time: 0.3 to_time: 0.3"), IsEmpty());
  EXPECT_THAT(Markers("from_time: 1 to_time: 0"), ElementsAre(2, 1, 0));
  EXPECT_THAT(Markers("from_time: 0.5 to_time: 2 loop: LOOP_REPEAT page { size: 2 }"),
              ElementsAre(3, 0, 1, 2, 3));
  EXPECT_THAT(Markers("to_time: -0.8 loop: LOOP_REPEAT"), ElementsAre(3, 2, 1));
  EXPECT_THAT(Markers("from_time: 0.5 to_time: 2.3 loop: LOOP_PING_PONG"),
              ElementsAre(3, 2, 1, 0, 1, 2));
  EXPECT_TRUE(
      Fails(client_.ListMarkers(On("to_time: 1e8 loop: LOOP_REPEAT")), Code::kResourceExhausted));
}

TEST_F(Clips, TheRootTrackIsReadByTimeFrameAndInterval) {
  EXPECT_THAT(Of(Must(client_.GetRootDelta(On())).delta()), Numbers({0, 0, 0, 0}));
  // A cycle that ends at (0, 0, 1), turned 90 degrees.
  Must(client_.PutClip(On(R"(frame_rate: 10
    tracks { joint: 'root' channel: CHANNEL_TRANSLATION times: [0, 1] values: [0, 0, 0,  0, 0, 1] }
    tracks { joint: 'root' channel: CHANNEL_ROTATION times: [0, 1] values: [0, 0, 0, 1,  0, 1, 0, 1] })")));
  constexpr double kPi = std::numbers::pi;
  EXPECT_THAT(Of(Must(client_.SampleRoot(On("time: 0.5"))).root()), Numbers({0, 0, 0.5, kPi / 4}));
  EXPECT_THAT(Of(Must(client_.SampleRoot(On("frame: 10"))).root()), Numbers({0, 0, 1, kPi / 2}));
  EXPECT_TRUE(Fails(client_.SampleRoot(On("frame: 11")), Code::kOutOfRange, "its last is 10"));
  EXPECT_THAT(Of(Must(client_.GetRootDelta(On("to_time: 2 loop: LOOP_REPEAT"))).delta()),
              Numbers({1, 0, 1, kPi}));
  EXPECT_THAT(Of(Must(client_.GetRootDelta(On("from_time: 1 to_time: 0"))).delta()),
              Numbers({1, 0, 0, -kPi / 2}));
}

TEST_F(Clips, TmlIsLoadedEditedAndSaved) {
  Must(Edit({"set_loop: LOOP_ONCE"}));
  const std::string before = Version();
  EXPECT_TRUE(Fails(Load(GlowTml(), ""), Code::kAlreadyExists));
  EXPECT_TRUE(Fails(Load("animation:\n  version: 1\n", "replace: true file_name: 'old.anim'"),
                    Code::kInvalidArgument, "old.anim:2"));
  EXPECT_EQ(Version(), before);
  EXPECT_EQ(Must(Load(GlowTml(), "replace: true")).clip().loop(), v1::LOOP_ONCE);

  const auto clip = Must(client_.GetClip(On()));
  EXPECT_THAT(clip.tracks(0).bound_to(), ElementsAre("root/bulb"));
  EXPECT_THAT(clip.tracks(1).bound_to(), IsEmpty());
  EXPECT_THAT(clip.tracks(1).unbound_reason(), HasSubstr("no node"));
  const std::string tint = "node: 'bulb' component: 'Light' field: 'tint'";
  const auto edited = Must(Edit({Add(tint), Key(tint, 0.7, "color_value: 0x0400")}));
  EXPECT_EQ(edited.clip().track_count(), 2);
  EXPECT_EQ(Must(client_.ListKeys(On("track { index: 0 }"))).keys_size(), 2);
  // As a u32 it would be 0x019a.
  EXPECT_EQ(Must(client_.SampleTrack(On("track { index: 0 } time: 0.28"))).value().color_value(),
            0x0200);

  const std::string saved = Must(client_.SaveClip(On())).text();
  EXPECT_THAT(saved, HasSubstr("value: 1024"));
  EXPECT_EQ(Must(Load(saved, "replace: true")).asset().version(), edited.asset().version());
  EXPECT_TRUE(Fails(client_.SaveClip(Text("asset: 'lamp' clip: 'd'")), Code::kNotFound, "'d'"));
  EXPECT_TRUE(Fails(client_.ValidateClip(Text("text: 'animation:'")), Code::kInvalidArgument));
}

TEST_F(Clips, PathsHashAndHashesResolve) {
  const auto hash = [&](const Text& request) { return Must(client_.HashPath(request)).hash(); };
  EXPECT_EQ(hash(Text("")), 0xcbf29ce484222325);
  EXPECT_EQ(hash(Text("names: ['root', 'bulb']")), BulbHash());
  EXPECT_EQ(hash(Text("parent: $ names: 'bulb'", hash(Text("names: 'root'")))), BulbHash());
  EXPECT_EQ(hash(Text("asset: 'lamp' node: 'bulb'")), BulbHash());
  EXPECT_EQ(Must(client_.ResolveHash(Text("asset: 'lamp' hash: $", BulbHash()))).ShortDebugString(),
            R"(path: "root/bulb" joint: 1)");
  EXPECT_TRUE(
      Fails(client_.ResolveHash(Text("asset: 'lamp' hash: 5")), Code::kNotFound, "no node"));
}

TEST_F(Clips, EveryKindOfPropertyIsReadFromAnActor) {
  Must(Slide(2));
  CreateWorld();
  Must(Do(1, "spawn { asset: 'lamp' placement { position { z: 5 } scale: 3 } }"));
  Must(Do(1, "play { clip: 'c' start_time: 0.5 speed: 0 }"));
  Step();
  EXPECT_EQ(Read(1, kPower).float_value(), 3);
  EXPECT_THAT(Read(1, kSlide).vec3_value().values(), Numbers({1, 0, 0}));
  EXPECT_THAT(Read(1, "node: 'bulb' channel: CHANNEL_CURVES").curves_value().values(),
              Numbers({0.25}));
  EXPECT_THAT(Read(1, "channel: CHANNEL_TRANSLATION").vec3_value().values(), Numbers({0, 0, 5}));
  EXPECT_THAT(Read(1, "channel: CHANNEL_SCALE").vec3_value().values(), Numbers({3, 3, 3}));
  EXPECT_THAT(Read(1, "channel: CHANNEL_ROTATION").quat_value().values(), Numbers({0, 0, 0, 1}));
  EXPECT_TRUE(Fails(client_.ReadProperty(Text("world: 'w' actor: 2 property { $ }", kPower)),
                    Code::kNotFound));
}

TEST_F(Clips, WhatPlaysKeepsTheOldVersionAndTheNextPlayTakesTheNew) {
  const std::string hold = "play { clip: 'c' start_time: 0.5 speed: 0 }";
  Must(Slide(2));
  CreateWorld();
  SpawnCrowd(2, "lamp");
  Must(Do(1, hold));
  Step();
  Must(Slide(8));
  Must(Do(2, hold));
  Step();
  Must(client_.DeleteClip(On()));
  Step();
  EXPECT_THAT(Read(1, kSlide).vec3_value().values(), Numbers({1, 0, 0}));
  EXPECT_THAT(Read(2, kSlide).vec3_value().values(), Numbers({4, 0, 0}));
  EXPECT_TRUE(Fails(Do(1, hold), Code::kNotFound, "'c'"));
}

TEST_F(Clips, AStreamFlowsUnchangedThroughManyEdits) {
  Must(Slide(10));
  CreateWorld();
  SpawnCrowd(1, "lamp");
  Must(Do(1, "play { clip: 'c' loop: LOOP_REPEAT }"));
  Step();
  client::Watcher watcher = client_.Watch(Text("world: 'w' spaces: SPACE_LOCAL"));
  const uint64_t first = Must(watcher.Next())->tick();
  const double start = Read(1, kSlide).vec3_value().values(0);

  std::atomic<int> edits = 0;
  const std::jthread designer([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) EXPECT_TRUE(Slide(100 + ++edits));
  });
  for (int ticks = 1; ticks <= 50 || edits < 50; ++ticks) {
    Step();
    const client::WatchFrame frame = Must(watcher.Next()).value();
    ASSERT_EQ(frame.tick(), first + ticks);
    // A metre a tick, in a loop of ten.
    ASSERT_NEAR(std::remainder(frame.actors(0).pose().local(0) - start - ticks, 10), 0, 0.01);
  }
}

}  // namespace
}  // namespace posed::test
