// posectl verify and posectl take, which need no daemon.

#include "client/cli/commands/commands.h"
#include "client/cli/local_recording.h"
#include "client/cli/output/asset_view.h"
#include "client/cli/output/progress.h"
#include "client/cli/output/units.h"
#include "client/cli/replace_file.h"
#include "engine/core/text.h"
#include "engine/format/export.h"
#include "engine/pose/vector_target.h"
#include "engine/record/asset_file.h"
#include "engine/record/data_folder.h"
#include "engine/record/replay.h"
#include "engine/record/take.h"

namespace posed::cli {
namespace {

namespace fs = std::filesystem;

struct VerifyArguments {
  std::string path;
  std::optional<std::string> vector_target;
};

// Tells of each thing as it is checked, and goes on after one that fails.
class Verifier {
 public:
  explicit Verifier(bool json) : json_(json) {}

  void CheckRecording(const fs::path& path) {
    Progress progress;
    progress.Show("Running " + path.string());
    const auto recording = OpenRecording(path);
    const auto verified = recording ? Within(Printable(path.string()), record::Verify(*recording))
                                    : Failure(recording.error());
    progress.Show("");
    if (!verified) return Fault(path, verified.error());
    const std::string& world = (*recording)->header().name;
    items_.push_back(Json::Object({{"path", path.string()},
                                   {"ok", true},
                                   {"world", world},
                                   {"first_tick", Number(verified->first_tick)},
                                   {"last_tick", Number(verified->last_tick)},
                                   {"checkpoints", verified->checkpoints}}));
    if (json_) return;
    fmt::print("World {}: ticks {} to {} and {} are as recorded\n", Quoted(world),
               Number(verified->first_tick), Number(verified->last_tick),
               Counted(verified->checkpoints, "checkpoint"));
  }

  void CheckAsset(const fs::path& path) {
    const auto file = record::ReadStoredFile(path);
    const auto asset = file ? Within(Printable(path.string()), record::ReadAsset(file->bytes))
                            : Failure(file.error());
    if (!asset) return Fault(path, asset.error());
    const auto meshes =
        Within(Printable(path.string()), record::ReadAppearance(file->bytes, (*asset)->skeleton()));
    if (!meshes) return Fault(path, meshes.error());
    if (file->torn_bytes > 0) PrintWarning(file->TornWarning());
    items_.push_back(
        Json::Object({{"path", path.string()}, {"ok", true}, {"asset", (*asset)->name()}}));
    if (!json_) fmt::print("Asset {} is whole\n", Quoted((*asset)->name()));
  }

  Status Finish() const {
    if (json_) Print(Json::Object({{"ok", faults_.empty()}, {"checked", Json::Array(items_)}}));
    if (!json_ && items_.empty()) fmt::print("Nothing is stored there\n");
    if (faults_.empty()) return {};
    return Invalid("{}", faults_);
  }

 private:
  void Fault(const fs::path& path, const Error& error) {
    items_.push_back(
        Json::Object({{"path", path.string()}, {"ok", false}, {"error", error.message}}));
    faults_ += (faults_.empty() ? "" : "; ") + error.message;
  }

  bool json_;
  std::vector<Json> items_;
  std::string faults_;
};

Status Verify(const Context& context, const VerifyArguments& arguments) {
  if (arguments.vector_target) POSED_TRY(UseVectorTarget(*arguments.vector_target));
  Verifier verifier(context.json);
  const record::DataFolder folder(arguments.path);
  std::error_code error;
  if (fs::is_directory(folder.worlds(), error) || fs::is_directory(folder.assets(), error)) {
    for (const std::string& name : POSED_TRY(folder.ListAssets())) {
      verifier.CheckAsset(folder.AssetFile(name));
    }
    for (const std::string& name : POSED_TRY(folder.ListWorlds())) {
      verifier.CheckRecording(folder.worlds() / name);
    }
  } else {
    verifier.CheckRecording(arguments.path);
  }
  return verifier.Finish();
}

struct TakeArguments {
  std::string recording;
  uint64_t actor = 0;
  std::string out;
  std::optional<Tick> from;
  std::optional<Tick> to;
  bool in_place = false;
  bool force = false;
};

Status Take(const Context& context, const TakeArguments& arguments) {
  std::error_code error;
  if (fs::equivalent(arguments.recording, arguments.out, error)) {
    return Invalid("the take would replace the recording");
  }
  const auto recording = POSED_TRY(OpenRecording(arguments.recording));
  const SourceAsset take = POSED_TRY(record::ExtractTake(
      recording, {posed::ActorId{arguments.actor}, arguments.from.value_or(recording->first_tick()),
                  arguments.to.value_or(recording->last_tick()), arguments.in_place}));
  const ExportedFile file = POSED_TRY(Export(take, arguments.out));
  POSED_TRY(ReplaceFile(arguments.out, file.bytes, arguments.force));
  const double seconds = take.clips.front().duration;
  if (context.json) {
    Print(Json::Object({{"file", arguments.out},
                        {"bytes", file.bytes.size()},
                        {"seconds", seconds},
                        {"warnings", Json::Array(file.warnings)}}));
    return {};
  }
  for (const std::string& warning : file.warnings) PrintWarning(warning);
  fmt::print("Wrote {}: {:.2f} s, {}\n", Printable(arguments.out), seconds,
             Bytes(file.bytes.size()));
  return {};
}

}  // namespace

void AddRecordingCommands(Command program) {
  Command verify = program.Subcommand(
      "verify", "Run a recording again, and name the first tick that differs, with no daemon",
      "posectl verify match.rec\n"
      "posectl verify /var/lib/posed");
  VerifyArguments& checked = verify.Runs(Verify);
  verify.Required("PATH", Text(checked.path), "A recording, a snapshot or a data folder");
  verify.Optional("--vector-target NAME", Text(checked.vector_target),
                  "Run the kernels on a lesser instruction set, such as SSE4");

  Command take = program.Subcommand(
      "take", "Write what an actor did in a recording as glTF or BVH, with no daemon",
      "posectl take match.rec 7 winner.glb\n"
      "posectl take match.rec 7 dodge.bvh --from 1200 --to 1400 --in-place");
  TakeArguments& taken = take.Runs(Take);
  take.Required("RECORDING", Text(taken.recording), "A file, or a world's folder in a data folder");
  take.Required("ACTOR", ActorNumber(taken.actor), "The actor's id");
  take.Required("OUT", Text(taken.out), "A .gltf, .glb, .bvh or .anim file to make or replace");
  take.Optional("--from TICK", Whole(taken.from, 0, UINT64_MAX), "By default, the first");
  take.Optional("--to TICK", Whole(taken.to, 0, UINT64_MAX), "By default, the last");
  take.Switch("--in-place", taken.in_place, "Leave out the actor's way through the world");
  take.Switch("--force", taken.force, "Replace OUT even if it is read-only");
}

}  // namespace posed::cli
