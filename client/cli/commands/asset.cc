#include <filesystem>

#include "client/cli/commands/clip_arguments.h"
#include "client/cli/commands/commands.h"
#include "client/cli/output/asset_view.h"
#include "client/cli/output/message_json.h"
#include "client/cli/output/table.h"
#include "client/cli/output/units.h"
#include "client/cli/remote.h"
#include "engine/core/text.h"

namespace posed::cli {
namespace {

struct AssetOptions {
  std::string name;
  std::string file;
  std::optional<double> scale;
};

Status Upload(const Context& context, const AssetOptions& arguments) {
  const std::string name = arguments.name.empty()
                               ? MakeName(std::filesystem::path(arguments.file).stem().string())
                               : arguments.name;
  const v1::UploadAssetResponse reply =
      POSED_TRY(UploadFile(Connect(context), arguments.file, name, arguments.scale));
  for (const std::string& warning : reply.warnings()) PrintWarning(warning);
  if (context.json) {
    Print(ToJson(reply));
    return {};
  }
  const v1::AssetInfo& asset = reply.asset();
  fmt::print("Uploaded asset {}, version {}: {}, {}, {} baked\n", Quoted(asset.name()),
             Printable(asset.version()), Counted(asset.joint_count(), "joint"),
             Counted(asset.clip_count(), "clip"), Bytes(asset.baked_bytes()));
  return {};
}

Status PutGraph(const Context& context, const AssetOptions& arguments) {
  v1::PutGraphRequest request;
  request.set_asset(arguments.name);
  request.set_file_name(InputName(arguments.file));
  request.set_document(POSED_TRY(ReadInput(arguments.file)));
  const v1::PutGraphResponse reply = POSED_TRY(Answer(Connect(context).PutGraph(request)));
  for (const std::string& warning : reply.warnings()) PrintWarning(warning);
  if (context.json) {
    Print(ToJson(reply));
  } else {
    PrintChange("Put the graph", reply.asset(), {});
  }
  return {};
}

Status ListAssets(const Context& context, const AssetOptions& /*arguments*/) {
  const v1::ListAssetsResponse reply = POSED_TRY(Answer(Connect(context).ListAssets()));
  if (context.json) {
    Print(ToJson(reply));
    return {};
  }
  Table table{"NAME", "VERSION", ">JOINTS", ">CLIPS", ">BAKED"};
  for (const v1::AssetInfo& asset : reply.assets()) {
    table.Add({asset.name(), asset.version(), std::to_string(asset.joint_count()),
               std::to_string(asset.clip_count()), Bytes(asset.baked_bytes())});
  }
  Print(table);
  return {};
}

Status ShowAsset(const Context& context, const AssetOptions& arguments) {
  const v1::GetAssetResponse reply = POSED_TRY(GetAsset(Connect(context), arguments.name));
  if (context.json) {
    Print(AssetJson(reply).Set("asset", ToJson(reply.asset())));
    return {};
  }
  fmt::print("Asset {}, version {}\n", Quoted(reply.asset().name()),
             Printable(reply.asset().version()));
  PrintAsset(reply);
  return {};
}

Status Delete(const Context& context, const AssetOptions& arguments) {
  v1::DeleteAssetRequest request;
  request.set_name(arguments.name);
  POSED_TRY(Answer(Connect(context).DeleteAsset(request)));
  if (context.json) {
    Print(Json::Object({{"name", arguments.name}}));
  } else {
    fmt::print("Deleted asset {}\n", Quoted(arguments.name));
  }
  return {};
}

void AddUpload(Command parent) {
  Command command = parent.Subcommand(
      "upload", "Make or replace an asset from a glTF, GLB, BVH, TML or character file",
      "posectl upload hero.glb\nposectl upload take_12.bvh --name dancer --scale 0.01");
  AssetOptions& arguments = command.Runs(Upload);
  command.Required("FILE", Text(arguments.file), "The files that it refers to are sent too");
  command.Optional("--name NAME", Name(arguments.name), "The asset's name (default: the file's)");
  command.Optional("--scale S", Scale(arguments.scale), "Multiply lengths: 0.01 for centimetres");
}

}  // namespace

void AddAssetCommands(Command program) {
  AddUpload(program);
  Command asset = program.Subcommand("asset", "Upload, list, show and delete assets",
                                     "posectl asset list\nposectl asset show mannequin");
  AddUpload(asset);
  Command put = asset.Subcommand("put-graph", "Give an asset a graph, or replace its graph",
                                 "posectl asset put-graph hero hero_graph.yaml");
  AssetOptions& arguments = put.Runs(PutGraph);
  put.Required("NAME", Name(arguments.name), "The asset");
  put.Required("FILE", Text(arguments.file),
               "YAML with only a graph's keys, or - for standard input");
  asset.Subcommand("list", "List the assets").Runs(ListAssets);
  Command show = asset.Subcommand("show", "Show an asset's joints, curves, clips and graph");
  show.Required("NAME", Name(show.Runs(ShowAsset).name), "The asset");
  Command remove = asset.Subcommand("delete", "Delete an asset; actors that use it keep it");
  remove.Required("NAME", Name(remove.Runs(Delete).name), "The asset");
}

}  // namespace posed::cli
