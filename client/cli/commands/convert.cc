// posectl convert, which needs no daemon.

#include "client/cli/commands/commands.h"
#include "client/cli/commands/file_arguments.h"
#include "client/cli/output/asset_view.h"
#include "client/cli/output/progress.h"
#include "client/cli/output/units.h"
#include "client/cli/replace_file.h"
#include "engine/core/text.h"
#include "engine/format/export.h"
#include "engine/format/import.h"

namespace posed::cli {
namespace {

struct ConvertOptions {
  std::string in;
  std::string out;
  std::optional<std::string> clip;
  std::optional<std::string> skeleton;
  double scale = 1;
  bool force = false;
};

Result<SourceAsset> Load(const std::string& file, const ConvertOptions& arguments) {
  const FileSet set = POSED_TRY(ReadInputsFor(arguments.out, file));
  return Import(set, {.scale = arguments.scale});
}

// Its warnings are those of reading, then those of writing.
Result<ExportedFile> Translate(const ConvertOptions& arguments) {
  Progress progress;
  progress.Show("Reading " + arguments.in);
  SourceAsset asset = POSED_TRY(Load(arguments.in, arguments));
  if (arguments.skeleton) asset.skeleton = POSED_TRY(Load(*arguments.skeleton, arguments)).skeleton;
  progress.Show("Writing " + arguments.out);
  ExportedFile file = POSED_TRY(Export(asset, arguments.out, {.clip = arguments.clip}));
  file.warnings.insert(file.warnings.begin(), asset.warnings.begin(), asset.warnings.end());
  return file;
}

Status Convert(const Context& context, const ConvertOptions& arguments) {
  const ExportedFile file = POSED_TRY(Translate(arguments));
  POSED_TRY(ReplaceFile(arguments.out, file.bytes, arguments.force));
  if (context.json) {
    Print(Json::Object({{"file", arguments.out},
                        {"bytes", file.bytes.size()},
                        {"clips", Json::Array(file.clips)},
                        {"warnings", Json::Array(file.warnings)}}));
    return {};
  }
  for (const std::string& warning : file.warnings) PrintWarning(warning);
  fmt::print("Wrote {}: {}, {}\n", Printable(arguments.out), Counted(file.clips.size(), "clip"),
             Bytes(file.bytes.size()));
  return {};
}

}  // namespace

void AddConvertCommand(Command program) {
  Command convert = program.Subcommand(
      "convert", "Write a file's skeleton and clips in another format, with no daemon",
      "posectl convert take_12.bvh take_12.glb --scale 0.01\n"
      "posectl convert hero.glb walk.anim --clip Walk\n"
      "posectl convert walk.anim walk.bvh --skeleton hero.glb");
  ConvertOptions& arguments = convert.Runs(Convert);
  convert.Required("IN", Text(arguments.in), "Any file that `inspect` reads");
  convert.Required("OUT", Text(arguments.out),
                   "A .gltf, .glb, .bvh or .anim file to make or replace");
  convert.Optional("--clip NAME", Text(arguments.clip),
                   "Only this clip; BVH and TML hold just one");
  convert.Optional("--scale S", Scale(arguments.scale), "Multiply lengths: 0.01 for centimetres");
  convert.Optional("--skeleton FILE", Text(arguments.skeleton),
                   "Put the clips on this file's skeleton, which names a TML clip's targets");
  convert.Switch("--force", arguments.force, "Replace OUT even if it is read-only");
}

}  // namespace posed::cli
