#include "engine/format/bvh.h"

#include <algorithm>
#include <cmath>

#include "engine/asset/limits.h"
#include "engine/core/text.h"
#include "engine/core/trig.h"
#include "engine/format/bvh_scanner.h"
#include "engine/format/encoding.h"
#include "engine/format/labels.h"

namespace posed::bvh {
namespace {

constexpr int kMaxChannels = 9;  // Of one joint.

// What one number of each row drives.
struct Column {
  int joint;  // kNoJoint for an End Site's.
  Channel channel;
  int axis;
};

struct Hierarchy {
  std::vector<Joint> joints;
  std::vector<Column> columns;
};

Result<Column> ReadColumn(Scanner& scanner, int joint) {
  constexpr std::pair<std::string_view, Channel> kChannels[] = {{"position", Channel::kTranslation},
                                                                {"rotation", Channel::kRotation},
                                                                {"scale", Channel::kScale}};
  const std::string_view word = scanner.Word();
  const std::string name = Lowercase(word);
  for (const auto& [ending, channel] : kChannels) {
    if (name[0] >= 'x' && name[0] <= 'z' && name.substr(1) == ending) {
      return Column{joint, channel, name[0] - 'x'};
    }
  }
  return scanner.Unexpected(word, "a channel such as Xposition or Zrotation");
}

Status ReadChannels(Scanner& scanner, int joint, std::vector<Column>& columns) {
  const double count = POSED_TRY(scanner.Number());
  if (count < 0 || count > kMaxChannels || count != std::floor(count)) {
    return scanner.Refuse(ErrorCode::kInvalid, scanner.line(),
                          "a joint has 0 to {} channels, not {}", kMaxChannels, count);
  }
  if (columns.size() >= limits::kJoints * kMaxChannels) {
    return scanner.Refuse(ErrorCode::kOverLimit, scanner.line(),
                          "there are more channels than the limit of {}", columns.size());
  }
  for (int i = 0; i < count; ++i) columns.push_back(POSED_TRY(ReadColumn(scanner, joint)));
  return {};
}

Status OpenJoint(Scanner& scanner, std::vector<int>& open, std::vector<Joint>& joints) {
  if (joints.size() == limits::kJoints) {
    return scanner.Refuse(ErrorCode::kOverLimit, scanner.line(),
                          "there are more joints than the limit of {}", limits::kJoints);
  }
  if (open.size() == limits::kJointDepth) {
    return scanner.Refuse(ErrorCode::kOverLimit, scanner.line(),
                          "joints are nested deeper than the limit of {}", limits::kJointDepth);
  }
  joints.push_back({format::FitLabel(scanner.Name()), open.empty() ? kNoJoint : open.back()});
  open.push_back(static_cast<int>(joints.size()) - 1);
  return scanner.Expect("{");
}

// Reads from after "ROOT" to the brace that closes it.
Status ReadTree(Scanner& scanner, Hierarchy& hierarchy) {
  std::vector<int> open;  // kNoJoint stands for an End Site.
  POSED_TRY(OpenJoint(scanner, open, hierarchy.joints));
  while (!open.empty()) {
    const int joint = open.back();
    if (scanner.Accept("}")) {
      open.pop_back();
    } else if (scanner.Accept("OFFSET")) {
      Vec3 offset;
      for (int i = 0; i < 3; ++i) offset[i] = static_cast<float>(POSED_TRY(scanner.Number()));
      if (joint != kNoJoint) hierarchy.joints[joint].rest.translation = offset;
    } else if (scanner.Accept("CHANNELS")) {
      POSED_TRY(ReadChannels(scanner, joint, hierarchy.columns));
    } else if (joint == kNoJoint) {
      return scanner.Unexpected(scanner.Word(), "the '}' that closes the End Site");
    } else if (scanner.Accept("JOINT")) {
      POSED_TRY(OpenJoint(scanner, open, hierarchy.joints));
    } else if (scanner.Accept("End") || scanner.Accept("EndSite") || scanner.Accept("End_Site")) {
      scanner.Name();
      POSED_TRY(scanner.Expect("{"));
      open.push_back(kNoJoint);
    } else {
      return scanner.Unexpected(scanner.Word(),
                                "OFFSET, CHANNELS, JOINT, End Site or the '}' that closes joint " +
                                    Quoted(hierarchy.joints[joint].name));
    }
  }
  return {};
}

Result<Hierarchy> ReadHierarchy(Scanner& scanner) {
  Hierarchy hierarchy;
  scanner.Accept("HIERARCHY");
  POSED_TRY(scanner.Expect("ROOT"));
  do {
    POSED_TRY(ReadTree(scanner, hierarchy));
    scanner.Accept("HIERARCHY");  // Some exporters repeat it for each root.
  } while (scanner.Accept("ROOT"));
  return hierarchy;
}

// Counts the rows that lie ahead. If the numbers are as many as the header says, they may be laid
// out in any way. Otherwise each row must end with a line, or a lost number would shift the rest.
Result<size_t> CountRows(Scanner scanner, size_t width, size_t stated) {
  size_t numbers = 0;
  for (Scanner ahead = scanner; !ahead.Word().empty();) ++numbers;
  if (numbers == stated * width) return width == 0 ? 0 : stated;

  size_t rows = 0;
  while (!scanner.Peek().empty()) {
    POSED_TRY(scanner.Number());
    const int first_line = scanner.line();
    size_t count = 1, on_first_line = 1;
    for (Scanner ahead = scanner; !ahead.Word().empty(); ahead = scanner) {
      if (count >= width && ahead.line() != scanner.line()) break;
      POSED_TRY(scanner.Number());
      ++count;
      if (scanner.line() == first_line) ++on_first_line;
    }
    if (count < width) {
      return scanner.Refuse(ErrorCode::kInvalid, scanner.line(),
                            "the file is truncated: its last row has {} of {} numbers", count,
                            width);
    }
    if (count > width) {
      return scanner.Refuse(ErrorCode::kInvalid, first_line,
                            "the row has {} numbers, but the hierarchy has {} channels",
                            on_first_line, width);
    }
    ++rows;
  }
  return rows;
}

// A joint's transform in one frame.
struct Local {
  Vec3 translation;
  DQuat rotation{1, 0, 0, 0};
  Vec3 scale{1};

  void Apply(const Column& column, double number) {
    if (column.channel == Channel::kRotation) {
      DQuat turn(Cos(Radians(number) / 2), 0, 0, 0);
      turn[column.axis] = Sin(Radians(number) / 2);
      rotation = rotation * turn;
    } else {
      (column.channel == Channel::kScale ? scale : translation)[column.axis] =
          static_cast<float>(number);
    }
  }
};

Result<std::vector<Track>> ReadTracks(Scanner& scanner, const Skeleton& skeleton,
                                      std::span<const Column> columns, size_t rows,
                                      double frame_time) {
  std::vector<std::pair<int, Channel>> driven;
  for (const Column& column : columns) {
    if (column.joint != kNoJoint) driven.emplace_back(column.joint, column.channel);
  }
  std::ranges::sort(driven);
  driven.erase(std::unique(driven.begin(), driven.end()), driven.end());

  const size_t keys = frame_time == 0 ? 1 : rows;
  std::vector<Track> tracks;
  size_t numbers = 0;
  for (const auto& [joint, channel] : driven) {
    numbers +=
        keys * (1 + tracks.emplace_back(MakeTrack(TargetOf(skeleton, joint), channel)).width);
  }
  if (numbers > limits::kAssetNumbers) {
    return scanner.Refuse(ErrorCode::kOverLimit, scanner.line(),
                          "{} frames make {} key times and values, more than the limit of {}", rows,
                          numbers, limits::kAssetNumbers);
  }
  for (Track& track : tracks) {
    track.times.reserve(keys);
    track.values.reserve(keys * track.width);
  }

  std::vector<Local> pose(skeleton.joints().size());
  for (size_t row = 0; row < rows; ++row) {
    for (const auto& [joint, channel] : driven) {
      pose[joint] = {skeleton.joints()[joint].rest.translation};
    }
    for (const Column& column : columns) {
      const double number = POSED_TRY(scanner.Number());
      if (column.joint != kNoJoint) pose[column.joint].Apply(column, number);
    }
    const double seconds = static_cast<double>(row) * frame_time;
    for (size_t i = 0; row < keys && i < tracks.size(); ++i) {
      const auto [joint, channel] = driven[i];
      const Local& local = pose[joint];
      if (channel == Channel::kRotation) {
        AppendKey(tracks[i], seconds, Quat(local.rotation));
      } else {
        AppendKey(tracks[i], seconds, channel == Channel::kScale ? local.scale : local.translation);
      }
    }
  }
  return tracks;
}

struct MotionHeader {
  size_t frames;
  double frame_time;  // Seconds.
};

Result<MotionHeader> ReadMotionHeader(Scanner& scanner) {
  POSED_TRY(scanner.Expect("MOTION"));
  POSED_TRY(scanner.Expect("Frames"));
  scanner.Accept(":");
  const double frames = POSED_TRY(scanner.Number());
  if (frames < 0 || frames != std::floor(frames)) {
    return scanner.Refuse(ErrorCode::kInvalid, scanner.line(), "{} is not a number of frames",
                          frames);
  }
  if (!scanner.Accept("FrameTime")) {
    POSED_TRY(scanner.Expect("Frame"));
    POSED_TRY(scanner.Expect("Time"));
  }
  scanner.Accept(":");
  const double frame_time = POSED_TRY(scanner.Number());
  if (frame_time < 0) {
    return scanner.Refuse(ErrorCode::kInvalid, scanner.line(), "the Frame Time, {} s, is negative",
                          frame_time);
  }
  if (frame_time > 0 && 1 / frame_time > limits::kFrameRate) {
    return scanner.Refuse(ErrorCode::kOverLimit, scanner.line(),
                          "a Frame Time of {} s is more frames a second than the limit of {}",
                          frame_time, limits::kFrameRate);
  }
  return MotionHeader{static_cast<size_t>(frames), frame_time};
}

Status ReadMotion(Scanner& scanner, std::span<const Column> columns, SourceAsset& asset) {
  if (scanner.Peek().empty()) {
    asset.warnings.emplace_back("there is no MOTION section, so there is no clip");
    return {};
  }
  const MotionHeader header = POSED_TRY(ReadMotionHeader(scanner));
  const size_t rows = POSED_TRY(CountRows(scanner, columns.size(), header.frames));
  if (rows != header.frames) {
    asset.warnings.push_back(
        fmt::format("the header says {} frames, but there are {} rows; the rows are used",
                    header.frames, rows));
  }
  if (rows == 0) return {};
  if (header.frame_time == 0 && rows > 1) {
    asset.warnings.emplace_back("the Frame Time is 0, so the clip holds its first pose");
  }
  const double duration = static_cast<double>(rows - 1) * header.frame_time;
  if (duration > limits::kClipSeconds) {
    return scanner.Refuse(ErrorCode::kOverLimit, scanner.line(),
                          "{} frames of {} s last longer than the limit of {} s", rows,
                          header.frame_time, limits::kClipSeconds);
  }
  const Skeleton& skeleton = *asset.skeleton;
  auto tracks = POSED_TRY(ReadTracks(scanner, skeleton, columns, rows, header.frame_time));
  asset.clips.push_back({.name = skeleton.name(),
                         .skeleton = skeleton.name(),
                         .duration = duration,
                         .frame_rate = header.frame_time == 0 ? 0 : 1 / header.frame_time,
                         .tracks = std::move(tracks)});
  return {};
}

}  // namespace

Result<SourceAsset> Read(std::string_view path, std::string_view bytes) {
  const std::string file = Printable(path);
  const std::string text = format::DecodeText(bytes);
  Scanner scanner(file, text);
  Hierarchy hierarchy = POSED_TRY(ReadHierarchy(scanner));
  SourceAsset asset{POSED_TRY(
      Within(file, Skeleton::Create({format::StemLabel(path), std::move(hierarchy.joints)})))};
  POSED_TRY(ReadMotion(scanner, hierarchy.columns, asset));
  POSED_TRY(scanner.CheckCommas());
  return asset;
}

}  // namespace posed::bvh
