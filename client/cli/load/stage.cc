#include "client/cli/load/stage.h"

#include <algorithm>
#include <random>
#include <utility>

#include "client/cli/asset_messages.h"
#include "client/cli/output/asset_view.h"
#include "client/cli/remote.h"
#include "engine/core/text.h"
#include "engine/demo/mannequin.h"

namespace posed::cli {
namespace {

constexpr size_t kDefaultClips = 3;

// Not from the plan's seed: runs with the same one may overlap.
std::string UniqueName() {
  std::random_device random;
  return fmt::format("load-{:08x}{:04x}", random(), random() & 0xffff);
}

template <typename Reply>
void WarnIfLeft(std::string_view kind, const std::string& name,
                const client::Result<Reply>& reply) {
  if (reply || reply.error().code == client::ErrorCode::kNotFound) return;
  PrintWarning(fmt::format("cannot remove {} {}: {}", kind, Quoted(name), reply.error().message));
}

}  // namespace

Stage::Stage(client::Client client, const LoadPlan& plan)
    : client_(std::move(client)), plan_(plan), name_(UniqueName()) {}

Stage::~Stage() {
  if (!reached_daemon_) return;
  if (plan_.keep) {
    std::fputs(fmt::format("Kept the world and the asset {}\n", Quoted(name_)).c_str(), stderr);
    return;
  }
  v1::DeleteWorldRequest world;
  world.set_name(name_);
  WarnIfLeft("world", name_, client_.DeleteWorld(world));
  v1::DeleteAssetRequest asset;
  asset.set_name(name_);
  WarnIfLeft("asset", name_, client_.DeleteAsset(asset));
}

Status Stage::Build() {
  v1::CreateWorldRequest request;
  request.set_name(name_);
  tick_rate_ = POSED_TRY(Answer(client_.CreateWorld(request))).world().tick_rate();
  reached_daemon_ = true;

  if (plan_.asset_file) {
    POSED_TRY(UploadFile(client_, *plan_.asset_file, name_, plan_.scale));
  } else {
    POSED_TRY(SendMannequin());
  }
  const v1::GetAssetResponse asset = POSED_TRY(GetAsset(client_, name_));
  for (const std::string& warning : asset.warnings()) PrintWarning(warning);
  skeleton_ = asset.skeleton();
  return Within(plan_.asset_file.value_or("the mannequin"), ChooseClips(asset));
}

Status Stage::SendMannequin() const {
  const SourceAsset mannequin = MakeMannequin();
  v1::CreateAssetRequest create;
  create.set_name(name_);
  *create.mutable_skeleton() = ToMessage(*mannequin.skeleton);
  POSED_TRY(Answer(client_.CreateAsset(create)));
  for (const Clip& clip : mannequin.clips) {
    v1::PutClipRequest put = ToMessage(clip);
    put.set_asset(name_);
    POSED_TRY(Answer(client_.PutClip(put)));
  }
  return {};
}

Status Stage::ChooseClips(const v1::GetAssetResponse& asset) {
  std::vector<std::string_view> known;
  for (const v1::ClipInfo& clip : asset.clips()) known.push_back(clip.name());
  if (known.empty()) return NotFound("it has no clips to play");

  std::vector<std::string_view> wanted(plan_.clips.begin(), plan_.clips.end());
  if (wanted.empty() && !plan_.asset_file) wanted = {"idle", "walk", "run"};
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
