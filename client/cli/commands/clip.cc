// The commands that make, remove, load and save whole clips.

#include "client/cli/commands/clip_arguments.h"
#include "client/cli/commands/commands.h"
#include "client/cli/output/asset_view.h"
#include "client/cli/output/message_json.h"
#include "client/cli/output/units.h"
#include "client/cli/remote.h"
#include "client/cli/replace_file.h"
#include "engine/core/text.h"
#include "engine/format/detect.h"

namespace posed::cli {
namespace {

struct ClipOptions : ClipArguments {
  std::string to_asset;
  std::string to_clip;
  std::string file = "-";
  bool replace = false;
  bool force = false;
};

template <typename Response>
Status Announce(const Context& context, std::string_view verb, client::Result<Response> result) {
  const Response reply = POSED_TRY(Answer(std::move(result)));
  if constexpr (requires { reply.warnings(); }) {
    for (const std::string& warning : reply.warnings()) PrintWarning(warning);
  }
  if (context.json) {
    Print(ToJson(reply));
  } else {
    PrintChange(fmt::format("{} clip {}", verb, Quoted(reply.clip().name())), reply.asset(),
                reply.clip());
  }
  return {};
}

Status Create(const Context& context, const ClipOptions& arguments) {
  const auto request = arguments.Make<v1::CreateClipRequest>();
  return Announce(context, "Made", Connect(context).CreateClip(request));
}

Status Copy(const Context& context, const ClipOptions& arguments) {
  auto request = arguments.Make<v1::CopyClipRequest>();
  request.set_to_asset(arguments.to_asset);
  request.set_to_clip(arguments.to_clip);
  request.set_replace(arguments.replace);
  return Announce(context, "Copied to", Connect(context).CopyClip(request));
}

Status Delete(const Context& context, const ClipOptions& arguments) {
  const auto request = arguments.Make<v1::DeleteClipRequest>();
  const auto reply = POSED_TRY(Answer(Connect(context).DeleteClip(request)));
  if (context.json) {
    Print(ToJson(reply));
  } else {
    PrintChange("Deleted clip " + Quoted(arguments.clip), reply.asset(), {});
  }
  return {};
}

Status Load(const Context& context, const ClipOptions& arguments) {
  auto request = arguments.Make<v1::LoadClipRequest>();
  request.set_text(POSED_TRY(ReadInput(arguments.file)));
  request.set_file_name(InputName(arguments.file));
  request.set_replace(arguments.replace);
  return Announce(context, "Loaded", Connect(context).LoadClip(request));
}

Status Validate(const Context& context, const ClipOptions& arguments) {
  v1::ValidateClipRequest request;
  request.set_text(POSED_TRY(ReadInput(arguments.file)));
  request.set_file_name(InputName(arguments.file));
  const auto reply = POSED_TRY(Answer(Connect(context).ValidateClip(request)));
  for (const std::string& warning : reply.warnings()) PrintWarning(warning);
  if (context.json) {
    Print(ToJson(reply));
  } else {
    fmt::print("Valid: {} s, {}, {}\n", Short(reply.duration()),
               Counted(reply.track_count(), "track"), Counted(reply.event_count(), "event"));
  }
  return {};
}

Status Save(const Context& context, const ClipOptions& arguments) {
  if (format::KindByExtension(arguments.file).value_or(format::Kind::kTml) != format::Kind::kTml) {
    return Invalid(
        "{}: a clip is saved as TML; name a .anim file, which `posectl convert` can turn into "
        "other formats",
        Printable(arguments.file));
  }
  const auto request = arguments.Make<v1::SaveClipRequest>();
  const auto reply = POSED_TRY(Answer(Connect(context).SaveClip(request)));
  for (const std::string& warning : reply.warnings()) PrintWarning(warning);
  Json json = Json::Object({{"warnings", Json::Array(reply.warnings())}});
  if (arguments.file == "-") {
    if (context.json) {
      Print(json.Set("text", reply.text()));
    } else {
      fmt::print("{}", reply.text());
    }
    return {};
  }
  POSED_TRY(ReplaceFile(arguments.file, reply.text(), arguments.force));
  if (context.json) {
    Print(json.Set("file", arguments.file));
  } else {
    fmt::print("Saved clip {} to {}\n", Quoted(arguments.clip), Quoted(arguments.file));
  }
  return {};
}

void AddCopy(Command clip) {
  Command command = clip.Subcommand(
      "copy", "Copy a clip within its asset, or into another",
      "posectl clip copy hero walk limp\nposectl clip copy hero walk --to-asset villain");
  ClipOptions& arguments = command.Runs(Copy);
  NameClipToChange(command, arguments);
  command.Optional("NAME", Name(arguments.to_clip), "The copy's name (default: the same)");
  command.Optional("--to-asset ASSET", Name(arguments.to_asset), "Where it goes");
  command.Switch("--replace", arguments.replace, "Replace a clip of that name");
  command.Rule([&] { return !arguments.to_clip.empty() || !arguments.to_asset.empty(); },
               "give the copy's name, or --to-asset");
}

void AddFiles(Command clip) {
  const std::string input = "A TML file (default: standard input)";
  Command load = clip.Subcommand("load", "Make a clip of a TML file",
                                 "posectl clip load door open door_open.anim --replace");
  ClipOptions& loading = load.Runs(Load);
  NameClipToChange(load, loading);
  load.Optional("FILE", Text(loading.file), input);
  load.Switch("--replace", loading.replace, "Replace a clip of that name");

  Command save = clip.Subcommand("save", "Write a clip as TML");
  ClipOptions& saving = save.Runs(Save);
  NameClip(save, saving);
  save.Optional("FILE", Text(saving.file), "Where to write it (default: standard output)");
  save.Switch("--force", saving.force, "Replace FILE even if it is read-only");

  Command validate = clip.Subcommand("validate", "Have the daemon check a TML file");
  validate.Optional("FILE", Text(validate.Runs(Validate).file), input);
}

}  // namespace

void AddClipCommands(Command program) {
  Command clip =
      program.Subcommand("clip", "Make, edit and read the clips of an asset",
                         "posectl clip new mannequin hop\n"
                         "posectl clip set-key mannequin hop translation --at 0.5 --value 0,1,0\n"
                         "posectl clip add-event mannequin hop --at 1 --text land\n"
                         "posectl clip show mannequin hop");
  Command create = clip.Subcommand("new", "Add a clip that is empty and one second long");
  NameClipToChange(create, create.Runs(Create));
  AddCopy(clip);
  Command remove = clip.Subcommand("delete", "Delete a clip; what is playing it carries on");
  NameClipToChange(remove, remove.Runs(Delete));
  AddFiles(clip);
  AddClipReadCommands(clip);
  AddClipEditCommands(clip);
}

}  // namespace posed::cli
