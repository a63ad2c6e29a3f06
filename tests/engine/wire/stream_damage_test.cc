#include <algorithm>
#include <cmath>

#include <gtest/gtest.h>

#include "engine/wire/bits.h"
#include "tests/engine/wire/pose_link.h"
#include "tests/engine/wire/worked_example.h"
#include "tests/support/results.h"
#include "tests/support/rigs.h"

namespace posed::test {
namespace {

using wire::BitWriter;

// The worked example with `from` changed to `to` in whichever frame has it first.
::testing::AssertionResult Refused(std::string_view from, std::string_view to, std::string_view why,
                                   ErrorCode code = ErrorCode::kInvalid) {
  wire::StreamDecoder decoder;
  for (std::string frame : {std::string(kFirstFrame), std::string(kSecondFrame)}) {
    const size_t at = frame.find(from);
    if (at != std::string::npos) {
      return Fails(decoder.Decode(Hex(frame.replace(at, from.size(), to))), code, why);
    }
    Must(decoder.Decode(Hex(frame)));
  }
  return ::testing::AssertionFailure() << "neither frame holds " << from;
}

// The same with another body in the update.
template <typename Write>
::testing::AssertionResult BodyRefused(std::string_view why, Write write) {
  Bytes body;
  BitWriter out(body);
  write(out);
  out.Align();
  std::string hex;
  for (const uint8_t byte : body) hex += fmt::format("{:02x}", byte);
  return Refused("6863607085080d", hex + std::string(128, 'f'), why);
}

TEST(StreamDamage, BadFramesAreNamed) {
  EXPECT_TRUE(Refused("01 03", "02 03", "format version 2"));
  EXPECT_TRUE(Refused("01 04", "01 02", "before that of tick 3"));
  EXPECT_TRUE(
      Refused("01 04", "01 05", "actor 5: its base is 1 ticks old, but its last state is 2"));
  EXPECT_TRUE(Refused("16 01 00", "16 01 03", "actor 5: schema 3 has not been defined"));
  EXPECT_TRUE(Refused("00 14", "00 18", "actor 6: it has not entered"));
  EXPECT_TRUE(Refused("080d 00", "080d 03 00 00", "ids do not rise"));
  EXPECT_TRUE(Refused("080d 00", "080d fc ffffffffffffffff07 00", "ids do not rise"));
  EXPECT_TRUE(Refused("080d 00", "080d 00 00", "1 bytes follow its end"));
  EXPECT_TRUE(Refused("14 6863607085080d", "17 02", "unknown reason 2"));
  EXPECT_TRUE(Refused("01 0178", "ffffff7f 0178", "tags", ErrorCode::kOverLimit));
}

TEST(StreamDamage, BadSchemasAreNamed) {
  EXPECT_TRUE(Refused("01 016a", "ffffffff7f 016a", "joints", ErrorCode::kOverLimit));
  EXPECT_TRUE(Refused("01 016a", "8020 016a", "cut short"));
  EXPECT_TRUE(Refused("016a 00", "016a 01", "cycle"));
  EXPECT_TRUE(Refused("016a 00", "016a 09", "parent 8 does not exist"));
  EXPECT_TRUE(Refused("016a 00 00000000", "016a 00 0000c07f", "NaN"));
  EXPECT_TRUE(Refused("0166 00", "0166 0c", "unknown type 12"));
  EXPECT_TRUE(Refused("01 00 0000803c", "01 01 0000803c", "joint 1 does not exist"));
  EXPECT_TRUE(Refused("0000803c", "0000c07f", "a step of joint 0"));
  EXPECT_TRUE(Refused("803b 10", "803b 20", "a step of joint 0"));
}

TEST(StreamDamage, BadBodiesAreNamed) {
  EXPECT_TRUE(BodyRefused("unknown form 17", [](BitWriter& out) { out.Write(17 << 2 | 3, 7); }));
  EXPECT_TRUE(BodyRefused("its scale of nan", [](BitWriter& out) {
    out.Write(0b1001, 4);
    out.WriteFloat(NAN);
  }));
  EXPECT_TRUE(BodyRefused("position is not finite", [](BitWriter& out) { out.Write(0b10001, 5); }));
  EXPECT_TRUE(BodyRefused("rotation is zero", [](BitWriter& out) { out.Write(15 << 2 | 3, 11); }));
  EXPECT_TRUE(BodyRefused("slot 1 is not among", [](BitWriter& out) {
    out.Write(0b1000, 8);
    out.WriteExpGolomb(UINT32_MAX, 4);
    out.WriteExpGolomb(1);
  }));
  EXPECT_TRUE(BodyRefused("scale of joint 0 is not finite", [](BitWriter& out) {
    out.Write(0b1000, 8);
    out.WriteExpGolomb(0, 4);
    for (const uint32_t number : {0, 1, 0}) out.WriteExpGolomb(number);
    out.WriteSignedExpGolomb(0x7F80 - 0x3F80);
  }));
  EXPECT_TRUE(BodyRefused("curve 0: it is not finite", [](BitWriter& out) {
    out.Write(0, 4);
    for (const uint32_t number : {1, 0}) out.WriteExpGolomb(number);
    out.WriteExpGolomb(0, 3);
  }));
}

TEST(StreamDamage, AFailureEndsTheStream) {
  wire::StreamDecoder decoder;
  Must(decoder.Decode(Hex(kFirstFrame)));
  EXPECT_FALSE(decoder.Decode({}));
  EXPECT_TRUE(decoder.actors().empty());
  EXPECT_TRUE(Fails(decoder.Decode(Hex(kSecondFrame)), ErrorCode::kWrongState, "failed already"));
}

TEST(StreamDamage, SmallRecordsCannotTakeUnboundedMemory) {
  std::mt19937 random(1);
  const auto skeleton = Must(Skeleton::Create(RandomRig(random, 500, 50, 1)));
  const auto schema = Must(wire::Schema::Create(skeleton, {}));
  const Bytes body = Body(*schema, schema->origin());
  wire::FrameWriter writer;
  writer.Begin(0, Time());
  writer.Define(0, *schema);
  for (uint64_t id = 1; id <= 1000; ++id) writer.Enter(id, 1, 0, {}, body);
  wire::StreamDecoder decoder(size_t{4} << 20);
  EXPECT_TRUE(Fails(decoder.Decode(writer.Finish()[0]), ErrorCode::kOverLimit, "more memory"));
}

// Frames with every form of pose, curves and fields.
std::vector<Bytes> VariedFrames() {
  const auto skeleton = StickWithFields();
  const auto character = Must(Character::Create(
      "stick", {skeleton, {MakeClip("wave", {Turns(kArm, {{0, Rx(0)}, {1, Rx(90)}})})}}));
  std::mt19937 random(1);
  PoseLink link(skeleton, {});
  std::vector<Value> fields = link.schema().origin().fields;
  for (uint32_t tick = 0; tick < 8; ++tick) {
    std::vector<Transform> local = RestPose(*skeleton);
    for (Transform& joint : local) joint.rotation = RandomRotation(random);
    local[kArm].scale.y = std::array{1.0F, 1.5F, 40.0F, 1e9F}[tick % 4];
    const std::array curves = {Uniform(random, 0, 1), tick % 2 == 0 ? 1e20F : 0};
    fields[5] = Value::Floats(ValueType::kFloat, curves);
    fields[11] = Value::Text(std::string(tick, 'a'));
    const wire::ActorInput input{.root = {{tick * tick * 1e5, 0, 1}, RandomRotation(random)},
                                 .teleports = tick / 3,
                                 .local = local,
                                 .curves = curves,
                                 .fields = fields};
    RecipeBook book;
    book.AddAlone(*skeleton, Must(character->Find("wave"))->baked(), kSecond * tick / 30);
    if (tick == 5 || tick == 6) {
      link.Send(input, book[0]);
    } else {
      link.Send(input);
    }
  }
  return link.frames();
}

TEST(StreamDamage, EveryTruncationIsRefused) {
  const std::vector<Bytes> frames = VariedFrames();
  for (size_t cut = 0; cut < frames.size(); ++cut) {
    for (ptrdiff_t size = 0; size < std::ssize(frames[cut]); ++size) {
      wire::StreamDecoder decoder;
      for (size_t i = 0; i < cut; ++i) Must(decoder.Decode(frames[i]));
      const Bytes part(frames[cut].begin(), frames[cut].begin() + size);
      ASSERT_TRUE(Fails(decoder.Decode(part), ErrorCode::kInvalid, "cut short")) << size;
    }
  }
}

bool IsFinite(const wire::StreamActor& actor) {
  std::vector<Transform> local(actor.schema->skeleton().joints().size());
  actor.LocalPose(local);
  const Placement root = actor.root();
  const auto finite = [](double number) { return std::isfinite(number); };
  return finite(root.position.x) && finite(root.position.y) && finite(root.position.z) &&
         posed::IsFinite(root.rotation) && finite(root.scale) &&
         std::ranges::all_of(actor.state.curves, finite) &&
         std::ranges::all_of(local, [](const Transform& t) {
           return posed::IsFinite(t.translation) && posed::IsFinite(t.rotation) &&
                  posed::IsFinite(t.scale);
         });
}

TEST(StreamDamage, AMutatedStreamIsRefusedOrGivesFinitePoses) {
  const std::vector<Bytes> good = VariedFrames();
  std::mt19937 random(1);
  int refused = 0;
  constexpr int kRounds = 5000;
  for (int round = 0; round < kRounds; ++round) {
    std::vector<Bytes> frames = good;
    Bytes& frame = frames[random() % frames.size()];
    for (auto edits = 1 + random() % 3; edits != 0; --edits) {
      const auto at = frame.begin() + static_cast<ptrdiff_t>(random() % frame.size());
      const auto how = random() % 8;
      if (how < 4) *at ^= static_cast<uint8_t>(1 << random() % 8);
      if (how == 4) *at = static_cast<uint8_t>(random());
      if (how == 5) std::fill(at, at + std::min<ptrdiff_t>(frame.end() - at, 5), 0xFF);
      if (how == 6) frame.erase(at);
      if (how == 7) frame.insert(at, static_cast<uint8_t>(random()));
    }
    wire::StreamDecoder decoder(size_t{1} << 20);
    for (const Bytes& each : frames) {
      if (!decoder.Decode(each)) {
        ++refused;
        break;
      }
      for (const auto& [id, actor] : decoder.actors()) ASSERT_TRUE(IsFinite(actor)) << round;
    }
  }
  EXPECT_GT(refused, kRounds / 2);
  EXPECT_LT(refused, kRounds);
}

}  // namespace
}  // namespace posed::test
