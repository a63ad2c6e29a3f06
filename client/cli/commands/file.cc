// The commands that read a file, and need no daemon.

#include "client/cli/commands/commands.h"
#include "client/cli/commands/file_arguments.h"
#include "client/cli/local_asset.h"
#include "client/cli/output/asset_view.h"
#include "client/cli/output/units.h"
#include "engine/asset/animation.h"
#include "engine/core/text.h"
#include "engine/pose/evaluator.h"
#include "proto/convert/assets.h"

namespace posed::cli {
namespace {

struct FileOptions : ClipChoice {
  std::string file;
  double scale = 1;
  std::vector<double> times;
};

std::vector<ClipEvents> ListEvents(std::span<const Clip> clips) {
  std::vector<ClipEvents> list;
  for (const Clip& clip : clips) {
    ClipEvents& entry = list.emplace_back(ClipEvents{clip.name});
    for (const ClipEvent& event : clip.events) convert::Write(event, entry.events.emplace_back());
  }
  return list;
}

Status Inspect(const Context& context, const FileOptions& arguments) {
  SourceAsset source = POSED_TRY(ImportFile(arguments.file, arguments.scale));
  const float size = RigSize(source.skeleton->rest_model());
  const std::vector<ClipEvents> events = ListEvents(source.clips);
  const v1::GetAssetResponse asset = POSED_TRY(Describe(arguments.file, std::move(source)));
  if (context.json) {
    Print(AssetJson(asset).Set("events", EventsJson(events)).Set("file", arguments.file));
    return {};
  }
  fmt::print("{}\n", Printable(arguments.file));
  PrintAsset(asset, events);
  if (size > 50) {
    fmt::print("\nThe rig spans {:.0f} m. If the file is in centimetres, add --scale 0.01.\n",
               size);
  }
  return {};
}

Json SampleJson(const Skeleton& skeleton, double seconds, const Pose& pose) {
  Json model = Json::Array();
  Json weights = Json::Object();
  for (int joint = 0; joint < skeleton.joint_count(); ++joint) {
    const Affine& matrix = pose.model[joint];
    Json numbers = Json::Array();
    for (const Vec3 column : {matrix.x, matrix.y, matrix.z, matrix.origin}) {
      numbers.Append(column.x).Append(column.y).Append(column.z);
    }
    model.Append(numbers);

    const auto [first, count] = skeleton.curves_of(joint);
    if (count == 0) continue;
    weights.Set(std::to_string(skeleton.joints()[joint].node.value_or(joint)),
                Json::Array(std::span(pose.curves).subspan(first, count)));
  }
  return Json::Object({{"time", seconds}, {"model", model}, {"weights", weights}});
}

std::vector<client::Matrix> Widen(std::span<const Affine> model) {
  const auto widen = [](Vec3 v) { return client::Vector{v.x, v.y, v.z}; };
  std::vector<client::Matrix> matrices;
  for (const Affine& m : model) {
    matrices.push_back({widen(m.x), widen(m.y), widen(m.z), widen(m.origin)});
  }
  return matrices;
}

Status SampleClip(const Context& context, const FileOptions& arguments) {
  const SourceAsset source = POSED_TRY(ImportFile(arguments.file, arguments.scale));
  for (const std::string& warning : source.warnings) PrintWarning(warning);
  const Skeleton& skeleton = *source.skeleton;
  const std::shared_ptr<const Animation> animation =
      POSED_TRY(Within(arguments.file, BakeChosenClip(source, arguments)));

  v1::Skeleton message;
  convert::Write(skeleton, message);
  const double duration = animation->source().duration;
  if (context.json) {
    Json samples = Json::Array();
    for (const double seconds : arguments.times) {
      samples.Append(SampleJson(skeleton, seconds, ClipPoseAt(skeleton, *animation, seconds)));
    }
    Print(Json::Object({{"clip", animation->name()},
                        {"duration", duration},
                        {"joints", JointsJson(message)},
                        {"samples", samples}}));
    return {};
  }
  fmt::print("Clip {}, {:g} s long\n", Quoted(animation->name()), duration);
  for (const double seconds : arguments.times) {
    const Pose pose = ClipPoseAt(skeleton, *animation, seconds);
    fmt::print("\nAt {:g} s\n", seconds);
    PrintPose(message, Widen(pose.model), pose.curves);
  }
  return {};
}

FileOptions& RunsOnFile(Command& command, Status (*run)(const Context&, const FileOptions&)) {
  FileOptions& arguments = command.Runs(run);
  command.Required("FILE", Text(arguments.file), "A glTF, GLB, BVH, TML or character file");
  command.Optional("--scale S", Scale(arguments.scale), "Multiply lengths: 0.01 for centimetres");
  return arguments;
}

}  // namespace

void AddFileCommands(Command program) {
  Command inspect = program.Subcommand(
      "inspect", "Check a file and show its joints, fields, clips and graph, with no daemon",
      "posectl inspect hero.yaml\nposectl inspect take_12.bvh --scale 0.01 --json");
  RunsOnFile(inspect, Inspect);

  Command sample = program.Subcommand("sample", "Print poses of a file's clip, with no daemon",
                                      "posectl sample hero.glb --clip Walk --time 0.5\n"
                                      "posectl sample hero.glb --clip-index 0 --time 0,0.1 --json");
  FileOptions& arguments = RunsOnFile(sample, SampleClip);
  sample.Optional("--clip NAME", Text(arguments.clip), "The clip, by name");
  sample.Optional("--clip-index N", Whole(arguments.clip_index, 0, UINT32_MAX),
                  "The clip, counting from 0 in file order");
  sample.Required("--time T,...", List(Number(arguments.times, -kMaxSeconds, kMaxSeconds)),
                  "Seconds; outside the clip, its ends are held");
  sample.Rule([&] { return arguments.clip.has_value() != arguments.clip_index.has_value(); },
              "give either --clip or --clip-index");
}

}  // namespace posed::cli
