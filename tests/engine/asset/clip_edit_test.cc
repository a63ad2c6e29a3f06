#include "engine/asset/clip_edit.h"

#include <array>
#include <cmath>
#include <random>

#include <gmock/gmock.h>

#include "engine/asset/limits.h"
#include "tests/support/results.h"

namespace posed::test {
namespace {

using namespace edit;  // NOLINT(google-build-using-namespace)
using enum ErrorCode;
using std::operator""s;
using ::testing::ElementsAre;

Value Float(float x) { return Value::Floats(ValueType::kFloat, std::array{x}); }
Value Vector(float x) { return Value::Floats(ValueType::kVec3, std::array{x, 0.0F, 0.0F}); }
Value Rotation(float z, float w) {
  return Value::Floats(ValueType::kQuat, std::array{0.0F, 0.0F, z, w});
}

// "root" holds "arm", with "hand" and its two curves, and two joints that are both called "leg".
std::shared_ptr<const Skeleton> Lamp() {
  return Must(Skeleton::Create(
      {.name = "lamp",
       .joints = {{"root"}, {"arm", 0}, {"hand", 1}, {"leg", 0}, {"leg", 0}},
       .curves = {{"grip", 2}, {"point", 2}},
       .fields = {{2, "Light", "power", Float(1)},
                  {2, "Light", "tint", Value(ValueType::kColor)},
                  {kActorNode, "Tag", "text", Value(ValueType::kString), 7},
                  {kActorNode, "Tag", "serial", Value(ValueType::kU64), 7, /*editable=*/false}}}));
}

class ClipEdit : public ::testing::Test {
 protected:
  size_t Add(const PropertyName& name) { return Must(AddTrack(clip_, *skeleton_, name)); }
  std::optional<size_t> Find(const PropertyName& name) const {
    return Must(FindTrack(clip_, *skeleton_, name));
  }

  // The track of the light's power.
  size_t Power(std::initializer_list<std::pair<double, float>> keys = {}) {
    const size_t track = Add({"hand", Channel::kField, "Light", "power"});
    for (const auto& [time, value] : keys) Must(SetKey(clip_, track, {time, Float(value)}));
    return track;
  }

  PropertyValue At(size_t track, double time) const {
    return Must(SampleTrack(clip_.tracks[track], time)).value();
  }

  std::vector<int> Payloads() const {
    std::vector<int> numbers;
    for (const ClipEvent& event : clip_.events) numbers.push_back(std::get<int>(event.payload));
    return numbers;
  }

  const std::shared_ptr<const Skeleton> skeleton_ = Lamp();
  Clip clip_{"flicker"};
};

TEST_F(ClipEdit, ANewClipIsEmptyValidAndOneSecondLong) {
  EXPECT_EQ(clip_.duration, 1);
  EXPECT_TRUE(clip_.tracks.empty() && clip_.events.empty() && Validate(clip_));
}

TEST_F(ClipEdit, TheDurationIsPositiveAndHoldsEveryKeyAndEvent) {
  for (const double bad : {0.0, -1.0, std::nan("")}) {
    EXPECT_TRUE(Fails(SetDuration(clip_, bad), kInvalid, "above 0"));
  }
  EXPECT_TRUE(Fails(SetDuration(clip_, 1e6), kOverLimit, "14400"));
  Power({{0.3F, 1}});
  EXPECT_TRUE(Fails(SetDuration(clip_, 0.25), kInvalid, "a key at 0.3"));
  Must(SetDuration(clip_, 0.3));  // The float is a little more.
  EXPECT_EQ(clip_.duration, 0.3F);
  Must(AddEvent(clip_, {0.1, 1, 0.75}));
  EXPECT_TRUE(Fails(SetDuration(clip_, 0.5), kInvalid, "an event at 0.75"));
}

TEST_F(ClipEdit, SettingsAreChecked) {
  EXPECT_TRUE(Fails(SetFrameRate(clip_, -1), kInvalid, "frame rate"));
  EXPECT_TRUE(Fails(SetRootMotion(clip_, *skeleton_, {RootMotionSource::Kind::kJoint, "rot"}),
                    kNotFound, "'root'"));
  EXPECT_TRUE(Fails(SetRootMotion(clip_, *skeleton_, {.smoothing = -1}), kInvalid, "smoothing"));
  EXPECT_TRUE(Fails(SetMap(clip_, *skeleton_, {{"paw", "foot"}}), kNotFound, "'paw'", "'foot'"));
  EXPECT_EQ(clip_, Clip{"flicker"});
}

TEST_F(ClipEdit, ATrackIsTheSameByPathNameOrHash) {
  const PathHash hash = Extend(Extend(PathHash::kRoot, "root"), "arm");
  // As TML would give it, and as another skeleton would.
  for (const Target& target : {Target{.hash = hash}, Target{"body/arm", "arm"}}) {
    clip_.tracks = {MakeTrack(target, Channel::kScale), MakeTrack(target, Channel::kRotation)};
    for (const std::string& node : {"root/arm"s, "arm"s, ToString(Target{.hash = hash})}) {
      EXPECT_EQ(Add({node, Channel::kScale}), 0);
      EXPECT_EQ(Add({node, Channel::kRotation}), 1);
      EXPECT_EQ(Add({node, Channel::kTranslation}), 2);
    }
    EXPECT_EQ(clip_.tracks[2].target, target);
  }
  EXPECT_EQ(Add({".", Channel::kField, "Tag", "text"}), 3);
  EXPECT_EQ(Add({"0xcbf29ce484222325", Channel::kField, "7", "text"}), 3);
  EXPECT_EQ(Find({"hand", Channel::kScale}), std::nullopt);
}

TEST_F(ClipEdit, AHashOfNoNodeOrOfSeveralDoesNotResolve) {
  const PathHash root = Extend(PathHash::kRoot, "root");
  EXPECT_EQ(Must(ResolveHash(*skeleton_, root)), 0);
  EXPECT_TRUE(Fails(ResolveHash(*skeleton_, Extend(root, "tail")), kNotFound, "no node"));
  EXPECT_TRUE(Fails(ResolveHash(*skeleton_, Extend(root, "leg")), kNotFound, "2 nodes share"));
}

TEST_F(ClipEdit, ATrackNeedsADeclaredEditableField) {
  const auto add = [&](const PropertyName& name) { return AddTrack(clip_, *skeleton_, name); };
  EXPECT_TRUE(Fails(add({"hand", Channel::kField, "Light", "powr"}), kNotFound, "'power'"));
  EXPECT_TRUE(Fails(add({"arm", Channel::kField, "Light", "power"}), kNotFound, "no component"));
  EXPECT_TRUE(Fails(add({".", Channel::kField, "Tag", "serial"}), kInvalid, "not editable"));
  EXPECT_TRUE(Fails(add({"arm", Channel::kCurves}), kNotFound, "no curves"));
  EXPECT_TRUE(Fails(add({".", Channel::kCurves}), kNotFound, "no curves"));
  EXPECT_TRUE(clip_.tracks.empty());
  EXPECT_EQ(clip_.tracks[Add({"hand", Channel::kCurves})].width, 2);
}

TEST_F(ClipEdit, AnUnboundTrackGoesByTheClipsOwnName) {
  clip_.tracks = {MakeTrack({"body/tail", "tail"}, Channel::kScale),
                  MakeFieldTrack({.hash = PathHash{0x12}}, {9, "x"}, ValueType::kBool)};
  EXPECT_EQ(Find({"tail", Channel::kScale}), 0);
  EXPECT_EQ(Find({"0x0000000000000012", Channel::kField, "9", "x"}), 1);
  EXPECT_TRUE(Fails(FindTrack(clip_, *skeleton_, {"tail", Channel::kRotation}), kNotFound, "tail"));
}

TEST_F(ClipEdit, TracksAreNamedByWhereTheMapSendsThem) {
  Add({"arm", Channel::kScale});
  Must(SetMap(clip_, *skeleton_, {{"arm", "hand"}, {"hand", "arm"}, {"root", "."}}));
  EXPECT_EQ(Find({"hand", Channel::kScale}), 0);
  const size_t added = Add({"arm", Channel::kScale});
  EXPECT_THAT(Must(Routes::Of(*skeleton_, clip_)).NodesOf(clip_.tracks[added].target),
              ElementsAre(1));
  const Clip before = clip_;
  EXPECT_TRUE(Fails(SetMap(clip_, *skeleton_, {{"arm", "."}, {"arm", "."}}), kInvalid, "twice"));
  EXPECT_EQ(clip_, before);
  EXPECT_TRUE(Fails(AddTrack(clip_, *skeleton_, {"root", Channel::kScale}), kInvalid, "elsewhere"));
}

TEST_F(ClipEdit, RemovingShiftsLaterIndices) {
  Add({"arm", Channel::kScale});
  Power({{0, 1}, {0.5, 2}, {1, 3}});
  Must(RemoveTrack(clip_, 0));
  ASSERT_EQ(Power(), 0);
  Must(RemoveKey(clip_, 0, 1));
  EXPECT_EQ(KeyAt(clip_.tracks[0], 1), (Key{1, Float(3)}));
  for (const int i : {0, 1, 2}) Must(AddEvent(clip_, {0.25 * i, i}));
  Must(RemoveEvent(clip_, 0));
  EXPECT_THAT(Payloads(), ElementsAre(1, 2));
  EXPECT_TRUE(Fails(RemoveTrack(clip_, 1), kOutOfRange, "no track 1"));
  EXPECT_TRUE(Fails(RemoveKey(clip_, 0, 2), kOutOfRange, "no key 2"));
  EXPECT_TRUE(Fails(RemoveEvent(clip_, 2), kOutOfRange, "no event 2"));
}

TEST_F(ClipEdit, SettingAKeyInsertsOrReplacesAndLengthens) {
  const size_t track = Power({{0.7F, 1}});
  EXPECT_EQ(Must(SetKey(clip_, track, {2.5, Float(2)})), 1);
  EXPECT_EQ(Must(SetKey(clip_, track, {0, Float(3)})), 0);
  EXPECT_EQ(Must(SetKey(clip_, track, {0.7, Float(4)})), 1);  // The same time as a float.
  EXPECT_THAT(clip_.tracks[track].times, ElementsAre(0, 0.7F, 2.5));
  EXPECT_THAT(clip_.tracks[track].values, ElementsAre(3, 4, 2));
  EXPECT_EQ(clip_.duration, 2.5);
  EXPECT_EQ(Must(FindKey(clip_.tracks[track], 0.7)), 1);
  EXPECT_TRUE(Fails(FindKey(clip_.tracks[track], 0.8), kNotFound, "nearest is at 0.7 s"));
}

TEST_F(ClipEdit, AKeyMustFitItsTrack) {
  const size_t power = Power();
  const size_t curves = Add({"hand", Channel::kCurves});
  const size_t turn = Add({"arm", Channel::kRotation});
  const size_t tint = Add({"hand", Channel::kField, "Light", "tint"});
  const Clip before = clip_;
  EXPECT_TRUE(Fails(SetKey(clip_, power, {5, Vector(1)}), kInvalid, "'power'", "float, not vec3"));
  EXPECT_TRUE(Fails(SetKey(clip_, power, {5, Float(NAN)}), kInvalid, "not finite"));
  EXPECT_TRUE(Fails(SetKey(clip_, power, {-1, Float(1)}), kInvalid, "starts at 0"));
  EXPECT_TRUE(Fails(SetKey(clip_, power, {5, Float(1), {1}}), kInvalid, "not cubic"));
  EXPECT_TRUE(Fails(SetKey(clip_, curves, {5, CurveValues{1}}), kInvalid, "2 curves, not 1"));
  EXPECT_TRUE(Fails(SetKey(clip_, turn, {5, Rotation(0, 0)}), kInvalid, "all zeros"));
  EXPECT_EQ(clip_, before);
  Must(SetKey(clip_, tint, {0, Value::Integer(ValueType::kU32, 0xff)}));
  EXPECT_EQ(At(tint, 0), PropertyValue(Value::Integer(ValueType::kColor, 0xff)));
}

TEST_F(ClipEdit, AMovedKeyKeepsItsValueAndTheOrder) {
  const size_t track = Power({{0, 1}, {0.3F, 2}, {0.5, 3}});
  EXPECT_EQ(Must(MoveKey(clip_, track, 0, 0.75)), 2);
  EXPECT_THAT(clip_.tracks[track].values, ElementsAre(2, 3, 1));
  EXPECT_EQ(Must(MoveKey(clip_, track, 1, 0.1)), 0);
  EXPECT_EQ(Must(MoveKey(clip_, track, 1, 0.3)), 1);
  EXPECT_TRUE(Fails(MoveKey(clip_, track, 0, 0.3), kAlreadyExists, "key 1 is at 0.3 s"));
  EXPECT_TRUE(Fails(MoveKey(clip_, track, 0, 1.5), kOutOfRange, "past the end"));
  EXPECT_THAT(clip_.tracks[track].times, ElementsAre(0.1, 0.3F, 0.75));
  EXPECT_THAT(clip_.tracks[track].values, ElementsAre(3, 2, 1));
}

TEST_F(ClipEdit, EachModeSamplesInItsOwnWay) {
  const size_t track = Power();
  EXPECT_EQ(Must(SampleTrack(clip_.tracks[track], 0)), std::nullopt);
  Power({{0, 0}, {1, 1}, {2, 0}});
  const Clip linear = clip_;
  EXPECT_EQ(At(track, 0.5), PropertyValue(Float(0.5)));
  Must(SetInterpolation(clip_, track, Interpolation::kStep));
  EXPECT_EQ(At(track, 0.5), PropertyValue(Float(0)));
  Must(SetInterpolation(clip_, track, Interpolation::kCubic));
  EXPECT_THAT(clip_.tracks[track].values, ElementsAre(1, 0, 1, 0, 1, 0, -1, 0, -1));
  EXPECT_EQ(At(track, 0.5), PropertyValue(Float(0.625)));  // 1/2 + (1 - 0)/8.
  Must(SetInterpolation(clip_, track, Interpolation::kLinear));
  EXPECT_EQ(clip_, linear);

  const size_t text = Add({".", Channel::kField, "Tag", "text"});
  EXPECT_TRUE(Fails(SetInterpolation(clip_, text, Interpolation::kCubic), kInvalid, "string"));
}

TEST_F(ClipEdit, ANewSplineDoesNotOvershootItsKeys) {
  const size_t track = Power({{0, 0}, {1, 0.1F}, {2, 10}, {3, 10}});
  Must(SetInterpolation(clip_, track, Interpolation::kCubic));
  for (int step = 0; step < 30; ++step) {
    EXPECT_LE(SampleComponent(clip_.tracks[track], step / 10.0, 0),
              SampleComponent(clip_.tracks[track], (step + 1) / 10.0, 0) + 1e-6);
  }
}

TEST_F(ClipEdit, CubicKeysCarryTheirTangents) {
  const size_t track = Power({{0, 0}, {1, 2}});
  Must(SetInterpolation(clip_, track, Interpolation::kCubic));
  Must(SetKey(clip_, track, {0.5, Float(1), {7}}));
  EXPECT_EQ(KeyAt(clip_.tracks[track], 1), (Key{0.5, Float(1), {7}, {2}}));
  Must(SetKey(clip_, track, {0.5, Float(9)}));
  Must(MoveKey(clip_, track, 1, 0.25));
  EXPECT_EQ(KeyAt(clip_.tracks[track], 1), (Key{0.25, Float(9), {7}, {2}}));
  EXPECT_TRUE(Fails(SetKey(clip_, track, {0, Float(1), {1, 2}}), kInvalid, "1 numbers, not 2"));
}

TEST_F(ClipEdit, ACubicRotationStillTakesTheShorterArc) {
  const size_t track = Add({"arm", Channel::kRotation});
  Must(SetKey(clip_, track, {0, Rotation(0, 1)}));
  Must(SetKey(clip_, track, {1, Rotation(-0.6F, -0.8F)}));
  Must(SetInterpolation(clip_, track, Interpolation::kCubic));
  Must(SetKey(clip_, track, {2, Rotation(-0.8F, -0.6F)}));
  EXPECT_EQ(KeyValue(clip_.tracks[track], 1), Rotation(0.6F, 0.8F));
  EXPECT_EQ(KeyValue(clip_.tracks[track], 2), Rotation(0.8F, 0.6F));
}

TEST_F(ClipEdit, EventsAtOneTimeKeepTheOrderTheyWereMadeIn) {
  EXPECT_EQ(Must(AddEvent(clip_, {0.3F, 1})), 0);
  EXPECT_EQ(Must(AddEvent(clip_, {0.3, 2})), 1);  // As a double, it would come first.
  EXPECT_EQ(Must(AddEvent(clip_, {0.1, 3})), 0);
  EXPECT_EQ(Must(AddEvent(clip_, {2, 4})), 3);
  EXPECT_EQ(clip_.duration, 2);
  EXPECT_EQ(Must(MoveEvent(clip_, 1, 0.3)), 1);
  EXPECT_EQ(Must(MoveEvent(clip_, 0, 0.3)), 2);
  EXPECT_THAT(Payloads(), ElementsAre(1, 2, 3, 4));
  EXPECT_TRUE(Fails(MoveEvent(clip_, 0, 2.5), kOutOfRange, "past the end"));
  EXPECT_TRUE(Fails(MoveEvent(clip_, 0, 1, 2), kInvalid, "is a marker"));
}

TEST_F(ClipEdit, AMovedWindowKeepsItsLength) {
  EXPECT_TRUE(Fails(AddEvent(clip_, {0.5, 1, 0.25}), kInvalid, "before it starts"));
  Must(AddEvent(clip_, {0.1F, 1, 0.3F}));
  Must(MoveEvent(clip_, 0, 0.8));
  EXPECT_EQ(clip_.events[0], (ClipEvent{0.8, 1, 1}));
  EXPECT_TRUE(Fails(MoveEvent(clip_, 0, 0.9), kOutOfRange, "the window's end"));
  Must(MoveEvent(clip_, 0, 0.9, 0.95));
  EXPECT_EQ(clip_.events[0], (ClipEvent{0.9, 1, 0.95}));
}

TEST_F(ClipEdit, APayloadMayChangeItsKind) {
  Must(AddEvent(clip_, {0, 1}));
  Must(SetPayload(clip_, 0, "step"));
  const std::string too_long(limits::kPayloadBytes + 1, 'x');
  EXPECT_TRUE(Fails(SetPayload(clip_, 0, too_long), kOverLimit, "4096"));
  EXPECT_EQ(clip_.events[0].payload, Payload("step"));
}

TEST_F(ClipEdit, ClearingLeavesTheSettingsAndAnyCopy) {
  Power({{3, 1}});
  Must(AddEvent(clip_, {0, 1}));
  const Clip copy = clip_;
  Clear(clip_);
  EXPECT_EQ(clip_, (Clip{.name = "flicker", .duration = 3}));
  EXPECT_THAT(copy.tracks.at(0).values, ElementsAre(1));
}

// Edits with arguments that are mostly plausible, and often wrong.
class RandomEditor {
 public:
  RandomEditor(unsigned seed, Clip& clip, const Skeleton& skeleton)
      : random_(seed), clip_(clip), skeleton_(skeleton) {}

  bool Edit() {
    const size_t track = Index(clip_.tracks.size());
    const size_t event = Index(clip_.events.size());
    const bool real = track < clip_.tracks.size();
    const size_t key = Index(real ? clip_.tracks[track].times.size() : 0);
    const auto end = Index(2) == 0 ? std::optional(Time()) : std::nullopt;
    switch (Index(19)) {
      case 0:
        return SetDuration(clip_, Time()).has_value();
      case 1:
        return SetFrameRate(clip_, Time()).has_value();
      case 2:
        return SetMap(clip_, skeleton_, {{Node(), Node()}, {Node(), Node()}}).has_value();
      case 3:
        return SetRootMotion(clip_, skeleton_, {RootMotionSource::Kind::kJoint, Node(), Time()})
            .has_value();
      case 4:
      case 5:
        return AddTrack(clip_, skeleton_, Name()).has_value();
      case 6:
        return RemoveTrack(clip_, Index(4 * clip_.tracks.size())).has_value();
      case 7:
        return SetInterpolation(clip_, track, static_cast<Interpolation>(Index(3))).has_value();
      case 8:
      case 9:
        return MoveKey(clip_, track, key, Time()).has_value();
      case 10:
        return RemoveKey(clip_, track, key).has_value();
      case 11:
      case 12:
        return AddEvent(clip_, {Time(), 1, end}).has_value();
      case 13:
        return MoveEvent(clip_, event, Time(), end).has_value();
      case 14:
        return RemoveEvent(clip_, event).has_value();
      case 15:
        return SetPayload(clip_, event, std::string(Index(5000), 'x')).has_value();
      default:
        return SetKey(clip_, track, AnyKey(real ? &clip_.tracks[track] : nullptr)).has_value();
    }
  }

 private:
  size_t Index(size_t last) { return random_() % (last + 1); }
  template <typename T>
  T Pick(std::initializer_list<T> choices) {
    return choices.begin()[Index(choices.size() - 1)];
  }

  double Time() {
    const double tenths = static_cast<double>(Index(12)) / 10;
    if (Index(9) == 0)
      return Pick({-0.0, -1.0, 1e-320, 1e-40, 1e300, double{NAN}, double{INFINITY}});
    return Pick<double>({tenths, static_cast<float>(tenths), tenths * (1 + 1e-9)});
  }
  float Number() {
    return Index(19) == 0 ? Pick({NAN, 3e38F, -3e38F, 1e9F}) : Pick({0.F, 1.F, -2.F});
  }
  std::string Node() { return Pick({".", "root", "arm", "hand", "root/arm/hand", "leg", "tail"}); }

  PropertyName Name() {
    return {Node(), static_cast<Channel>(Index(4)), Pick({"Light", "Tag"}),
            Pick({"power", "tint", "text", "serial"})};
  }

  Key AnyKey(const Track* track) {
    std::optional<ValueType> type = static_cast<ValueType>(Index(11));
    if (track != nullptr && Index(9) > 0) type = TypeOf(*track);
    Key key{Time(), CurveValues{Number(), Number()}};
    if (type && FloatCount(*type) > 0) {
      key.value = Value::Floats(*type, std::array{Number(), Number(), Number(), Number()});
    } else if (type == ValueType::kString) {
      key.value = Value::Text(std::string(Index(300), 'x'));
    } else if (type) {
      key.value = Value::Integer(*type, Pick<int64_t>({0, 1, -1, int64_t{1} << 40}));
    }
    if (Index(5) == 0) key.in_tangent.assign(Index(4), Number());
    return key;
  }

  std::mt19937 random_;
  Clip& clip_;
  const Skeleton& skeleton_;
};

TEST_F(ClipEdit, AnySequenceLeavesAValidClipAndARefusalChangesNothing) {
  int made = 0;
  int refused = 0;
  for (unsigned seed = 0; seed < 60; ++seed) {
    Clip clip{"wreck"};
    RandomEditor editor(seed, clip, *skeleton_);
    for (int step = 0; step < 500; ++step) {
      const Clip before = clip;
      const bool done = editor.Edit();
      ++(done ? made : refused);
      const Status valid = Validate(clip);
      ASSERT_TRUE(valid) << "seed " << seed << ", step " << step << ": " << valid.error().message;
      ASSERT_TRUE(done || clip == before) << "seed " << seed << ", step " << step;
    }
  }
  EXPECT_GT(made, 5000);
  EXPECT_GT(refused, 5000);
}

}  // namespace
}  // namespace posed::test
