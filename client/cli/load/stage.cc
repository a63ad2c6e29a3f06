#include "client/cli/load/stage.h"

#include <algorithm>
#include <utility>

#include "client/cli/asset_messages.h"
#include "client/cli/load/plain_graph.h"
#include "client/cli/load/skirmish.h"
#include "client/cli/output/asset_view.h"
#include "client/cli/remote.h"
#include "engine/core/text.h"
#include "engine/demo/mannequin.h"

namespace posed::cli {
namespace {

constexpr size_t kDefaultClips = 3;

}  // namespace

Stage::Stage(const Context& context, const LoadPlan& plan)
    : context_(context), client_(Connect(context)), plan_(plan), sandbox_(client_, "load") {}

Stage::~Stage() {
  if (!plan_.keep || !sandbox_.Keep()) return;
  std::fputs(fmt::format("Kept the world and the asset {}\n", Quoted(name())).c_str(), stderr);
}

client::Client Stage::NewClient(const std::filesystem::path& pack_folder) const {
  client::Options options = context_.options;
  options.pack_folder = pack_folder;
  return client::Client(context_.server, options);
}

Status Stage::Build() {
  v1::CreateWorldRequest world;
  if (plan_.shooter()) {
    world.set_stepped(true);
    world.set_tick_rate(Skirmish::kTickRate);
  }
  const v1::World made = POSED_TRY(sandbox_.CreateWorld(world));
  tick_rate_ = made.tick_rate();
  if (made.epoch() != 0) owner_ = client::Client(made.owner(), context_.options);
  sandbox_.Claim(name());
  if (plan_.asset_file) {
    POSED_TRY(UploadFile(client_, *plan_.asset_file, name(), plan_.scale));
  } else {
    POSED_TRY(SendAsset(client_, name(), MakeMannequin()));
  }
  const v1::GetAssetResponse asset = POSED_TRY(GetAsset(client_, name()));
  for (const std::string& warning : asset.warnings()) PrintWarning(warning);
  skeleton_ = asset.skeleton();
  graph_ = asset.graph();
  const std::string place = plan_.asset_file.value_or("the mannequin");
  POSED_TRY(Within(place, ChooseClips(asset)));
  return Within(place, ChooseGraph());
}

// The asset's own, unless it lacks what the scenario runs or the plan names clips.
Status Stage::ChooseGraph() {
  const bool matches = plan_.scenario == "matching";
  if (!matches && plan_.scenario != "graph") return {};
  const bool fits = matches ? !graph_.motion_sets().empty() : !graph_.parameters().empty();
  if (fits && plan_.clips.empty()) return {};
  v1::PutGraphRequest request;
  request.set_asset(name());
  request.set_document(matches ? PlainMotionSet(clips_, skeleton_) : PlainMachine(clips_));
  POSED_TRY(Answer(client_.PutGraph(request)));
  graph_ = POSED_TRY(GetAsset(client_, name())).graph();
  return {};
}

Status Stage::ChooseClips(const v1::GetAssetResponse& asset) {
  std::vector<std::string_view> known;
  for (const v1::ClipInfo& clip : asset.clips()) known.push_back(clip.name());
  if (known.empty()) return NotFound("it has no clips to play");

  std::vector<std::string_view> wanted(plan_.clips.begin(), plan_.clips.end());
  if (wanted.empty() && !plan_.asset_file) {
    wanted = {"walk", "run"};
    if (plan_.scenario != "plaza") wanted.insert(wanted.begin(), "idle");
  }
  if (wanted.empty())
    std::copy_n(known.begin(), std::min(known.size(), kDefaultClips), std::back_inserter(wanted));
  for (const std::string_view name : wanted) {
    const auto clip = std::ranges::find(asset.clips(), name, &v1::ClipInfo::name);
    if (clip == asset.clips().end()) {
      return NotFound("there is no clip {}{}", Quoted(name), Suggestion(name, known));
    }
    clips_.push_back(*clip);
  }
  return {};
}

}  // namespace posed::cli
