// A real daemon, a client of it, and a rig small enough to work out by hand.

#pragma once

#include <string>
#include <type_traits>
#include <vector>

#include <gmock/gmock.h>

#include "engine/format/file_set.h"
#include "posed/client/client.h"
#include "tests/support/process.h"
#include "tests/support/results.h"

namespace posed::test {

using Code = client::ErrorCode;

// Protobuf's text format, which becomes whichever message is wanted.
class Text {
 public:
  template <typename... Args>
  explicit Text(const std::string& text, const Args&... args) : text_(text) {
    (Fill(fmt::format("{}", args)), ...);
  }

  template <std::derived_from<google::protobuf::Message> Message>
  operator Message() const {  // NOLINT(google-explicit-constructor)
    std::remove_const_t<Message> message;
    Parse(message);
    return message;
  }

 private:
  void Fill(const std::string& value);  // In place of the first '$'.
  void Parse(google::protobuf::Message& message) const;

  std::string text_;
};

// EXPECT_THAT(pose.model(), Numbers({...})).
inline auto Numbers(const std::vector<double>& want, double tolerance = 1e-3) {
  return ::testing::Pointwise(::testing::DoubleNear(tolerance), want);
}

// The numbers of one joint, out of an array that has `width` for each.
template <typename Array>
std::vector<double> OfJoint(const Array& numbers, int joint, int width = 12) {
  const std::vector<double> all(numbers.begin(), numbers.end());
  if (std::ssize(all) < (joint + 1) * width) return {};
  return {all.begin() + joint * width, all.begin() + (joint + 1) * width};
}

inline client::WatchFrame NextFrame(client::Watcher& watcher) {
  return Must(watcher.Next()).value();
}

// A glTF of three joints, whose clip "bend" takes 1 s and "sway" 0.75 s. "sway" moves the root from
// the origin to (3, 0, 0). Its keys lie in leg.bin, behind `mesh_bytes` that nothing reads.
FileSet LegFiles(size_t mesh_bytes = 0);

class DaemonTest : public ::testing::Test {
 protected:
  explicit DaemonTest(const std::vector<std::string>& arguments = {}) : daemon_(arguments) {}

  client::Result<v1::UploadAssetResponse> Upload(const std::string& name, const FileSet& set,
                                                 const std::string& header = "") const;

  // The asset "arm": joints root, elbow and hand, each 1 m above the last. The hand has a curve
  // that rests at 0.25. In a second, "slide" takes the root to x = 1, and "rise" to y = 1.
  void CreateArm() const;

  // The world "w", stepped at ten ticks a second.
  void CreateWorld() const;

  // Actors 1 to `count` in "w".
  void SpawnCrowd(int count, const std::string& asset) const;

  // One command in "w", such as "play { clip: 'slide' }".
  client::Result<v1::CommandResult> Do(uint64_t actor, const std::string& action) const;

  uint64_t Step(int ticks = 1) const;

  Daemon daemon_;
  client::Client client_{daemon_.address()};
};

// A command's result as a Result, so that Must and Fails take it.
client::Result<v1::CommandResult> AsResult(const v1::CommandResult& result);

}  // namespace posed::test
