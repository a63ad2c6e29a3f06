// What the import tests share.

#pragma once

#include <string>
#include <string_view>

#include <gmock/gmock.h>

#include "engine/format/import.h"
#include "tests/support/results.h"

namespace posed::test {

// The rows are on lines 19 and 20.
inline constexpr std::string_view kBvh = R"(HIERARCHY
ROOT Hips
{
  OFFSET 7.0 8.0 9.0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT Left Leg
  {
    OFFSET 0.5 -2.0 0.0
    CHANNELS 3 Zrotation Xrotation Yrotation
    End Site
    {
      OFFSET 0.0 -1.0 0.0
    }
  }
}
MOTION
Frames: 2
Frame Time: 0.25
1.0 2.0 3.0 0.0 0.0 0.0 0.0 0.0 0.0
4.0 5.0 6.5 90.0 0.0 0.0 0.0 45.0 -10.0
)";

inline Result<SourceAsset> ImportBytes(const std::string& name, std::string_view bytes) {
  return Import({name, {{name, std::string(bytes)}}});
}

// Every `from` becomes `to`. There must be one.
inline std::string Replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string out(text);
  if (out.find(from) == std::string::npos) throw std::logic_error("no " + std::string(from));
  for (size_t at = 0; (at = out.find(from, at)) != std::string::npos; at += to.size()) {
    out.replace(at, from.size(), to);
  }
  return out;
}

template <typename... Parts>
::testing::AssertionResult IsInvalid(const Result<SourceAsset>& result, const Parts&... parts) {
  return Fails(result, ErrorCode::kInvalid, parts...);
}

template <typename... Parts>
::testing::AssertionResult IsOverLimit(const Result<SourceAsset>& result, const Parts&... parts) {
  return Fails(result, ErrorCode::kOverLimit, parts...);
}

// EXPECT_THAT(asset.warnings, WarnsOnce("part of the message")).
inline auto WarnsOnce(const std::string& part) {
  return ::testing::ElementsAre(::testing::HasSubstr(part));
}

}  // namespace posed::test
