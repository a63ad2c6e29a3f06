#include "client/cli/local_asset.h"

#include <filesystem>

#include "client/cli/output/progress.h"
#include "engine/core/text.h"
#include "engine/format/import.h"
#include "proto/convert/assets.h"

namespace posed::cli {

Result<SourceAsset> ImportFile(const std::string& path, double scale) {
  Progress progress;
  progress.Show("Reading " + path);
  return Import(POSED_TRY(ReadFileSet(path)), {.scale = scale});
}

Result<v1::GetAssetResponse> Describe(const std::string& path, SourceAsset source) {
  std::vector<std::string> order;
  order.reserve(source.clips.size());
  for (const Clip& clip : source.clips) order.push_back(clip.name);

  Progress progress;
  const auto show = [&](std::string_view task, double part) {
    constexpr uint64_t kSteps = 100;
    progress.Show(fmt::format("Preparing {}", task), static_cast<uint64_t>(part * kSteps), kSteps);
  };
  const std::filesystem::path file(path);
  auto made = Character::Create(MakeName(file.stem().string()), std::move(source), show);
  // The graph's errors name their file already, and the baker's do not.
  const bool placed = made || made.error().message.starts_with(file.filename().string());
  const auto character = POSED_TRY(placed ? made : Within(path, made));

  v1::GetAssetResponse asset;
  convert::Write(*character, asset);
  asset.clear_clips();
  for (const std::string& clip : order) {
    convert::Write(*POSED_TRY(character->Find(clip)), *asset.add_clips());
  }
  return asset;
}

}  // namespace posed::cli
