#include "engine/format/mesh_import.h"

#include <new>
#include <string>

#include "engine/core/text.h"
#include "engine/format/character_files.h"
#include "engine/format/detect.h"
#include "engine/format/gltf_mesh.h"

namespace posed {
namespace {

// The file that an asset's skeleton came from.
struct Model {
  std::string path;   // In the set.
  std::string place;  // For messages.
  Basis basis{};
};

Result<Model> FindModel(const FileSet& set) {
  Model model{set.main, Printable(set.main)};
  const std::string& bytes = set.files.at(set.main);
  if (format::Detect(set.main, bytes) != format::Kind::kCharacter) return model;
  const format::Yaml root = POSED_TRY(format::Yaml::Parse(set.main, bytes));
  const format::Yaml entry = root["skeleton"];
  if (!entry.present()) return model;

  character::Files files(set);
  const std::string& path = POSED_TRY(files.Open(character::FileOf(entry)))->path;
  model.path = set.main.substr(0, set.main.rfind('/') + 1) + path;
  model.place += ": " + Printable(path);
  model.basis = POSED_TRY(character::ReadBasis(entry, {}));
  return model;
}

}  // namespace

Result<std::vector<std::shared_ptr<const Mesh>>> ImportMeshes(
    const FileSet& set, const ImportOptions& options,
    const std::shared_ptr<const Skeleton>& skeleton, std::vector<std::string>& warnings) try {
  Model model = POSED_TRY(FindModel(set));
  if (format::Detect(model.path, set.files.at(model.path)) != format::Kind::kGltf) return {};
  model.basis.scale *= options.scale;
  format::Warnings found;
  auto meshes = POSED_TRY(
      Within(model.place, gltf::ReadMeshes(set, model.path, skeleton, model.basis, found)));
  for (const std::string& line : found.Lines()) {
    warnings.push_back(fmt::format("{}: {}", model.place, line));
  }
  return meshes;
} catch (const std::bad_alloc&) {
  return OverLimit("{}: there is not enough memory for its meshes", Printable(set.main));
}

Result<MeshedAsset> ImportWithMeshes(const FileSet& set, const ImportOptions& options) {
  MeshedAsset asset{POSED_TRY(Import(set, options))};
  asset.meshes =
      POSED_TRY(ImportMeshes(set, options, asset.source.skeleton, asset.source.warnings));
  return asset;
}

}  // namespace posed
