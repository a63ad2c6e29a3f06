// BVH and TML. An input is the file.

#include "engine/format/export.h"
#include "engine/format/tml.h"
#include "tests/engine/format/character_fixture.h"
#include "tests/engine/format/samples.h"
#include "tests/fuzz/checks.h"
#include "tests/fuzz/input.h"
#include "tests/fuzz/subjects.h"
#include "tests/fuzz/target.h"

namespace posed::fuzz {
namespace {

std::string ExportedWave(std::string_view file) {
  return test::Must(Export(SmallAsset(), file, {"wave"})).bytes;
}

std::string AsUtf16(std::string_view ascii) {
  std::string wide = "\xff\xfe";
  for (const char c : ascii) wide += {c, '\0'};
  return wide;
}

Status RunBvh(std::string_view input) { return Load({"a.bvh", {{"a.bvh", std::string(input)}}}); }

std::vector<Seed> BvhSeeds() {
  return {{"exported", ExportedWave("a.bvh")},
          {"two_joints", std::string(test::kBvh)},
          {"on_few_lines", test::Bvh()},
          {"utf_16", AsUtf16(test::Bvh())}};
}

Status RunTml(std::string_view input) {
  std::vector<std::string> warnings;
  const Clip clip = POSED_TRY(ReadTml("a.anim", input, warnings));
  std::vector<std::string> changes;
  const std::string written = test::Must(WriteTml(clip, changes));
  Require(test::Must(ReadTml("a.anim", written, warnings)) == clip || !changes.empty(),
          "a clip reads back equal, unless the writer has warned");
  return Load({"a.anim", {{"a.anim", std::string(input)}}});
}

std::vector<Seed> TmlSeeds() {
  const auto field = [](int type, std::string_view first, std::string_view last) {
    return test::Tml(PathHash::kRoot, HashComponent("lamp"), "a", type, first, last);
  };
  return {{"exported", ExportedWave("a.anim")},
          {"bool", field(0, "true", "false")},
          {"i32", field(1, "-5", "0x7f")},
          {"u32", field(2, "0", "4294967295")},
          {"vec2", field(4, "0.0, 1.0", ".5, 2")},
          {"quat", field(7, "0.0, 0.0, 0.0, 1.0", "0.6, 0.0, 0.0, 0.8")},
          {"enum", field(9, "-1", "3")},
          {"string", field(17, R"("a\n")", R"("\"b\"")")},
          {"u64", field(21, R"("1")", R"("0xffffffffffffffff")")},
          {"utf_16", AsUtf16(field(3, "0.0", "1.0"))}};
}

}  // namespace

const Target kBvh = {"bvh", RunBvh, BvhSeeds, MutateText};
const Target kTml = {"tml", RunTml, TmlSeeds, MutateText};

}  // namespace posed::fuzz
