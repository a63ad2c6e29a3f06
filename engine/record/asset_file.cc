#include "engine/record/asset_file.h"

#include <map>

#include "engine/core/hash.h"
#include "engine/record/packing.h"

namespace posed::record {
namespace {

struct AssetBlocks {
  std::map<uint64_t, Block> parts;
  Block last;  // Of those that name a version.
};

Result<AssetBlocks> FindAssetBlocks(std::string_view file) {
  AssetBlocks found;
  for (size_t offset = 0; offset < file.size();) {
    const Block block = BlockAt(file, offset);
    if (block.kind == Block::Kind::kPart) found.parts.emplace(block.key, block);
    if (block.kind == Block::Kind::kAsset) found.last = block;
    offset = block.end;
  }
  if (found.last.end == 0) return Fail(ErrorCode::kDamaged, "it holds no whole asset");
  return found;
}

Result<std::shared_ptr<const Appearance>> UnpackAppearance(const AssetBlocks& blocks,
                                                           const Skeleton& skeleton) {
  const auto part =
      blocks.parts.find(POSED_TRY(Unpack<uint64_t>(POSED_TRY(blocks.last.Content()))));
  if (part == blocks.parts.end()) return Invalid("the meshes that it names are not in the file");
  Appearance appearance = POSED_TRY(Unpack<Appearance>(POSED_TRY(part->second.Content())));
  POSED_TRY(CheckAppearance(appearance, skeleton));
  return std::make_shared<const Appearance>(std::move(appearance));
}

}  // namespace

Status AppendAsset(const Character& character, PartWriter& parts, std::string& file,
                   std::optional<PartId> appearance) {
  const PartId id = POSED_TRY(parts.Add(character, file));
  return AppendBlock(Block::Kind::kAsset, static_cast<uint64_t>(id),
                     appearance ? Pack(static_cast<uint64_t>(*appearance)) : "", file);
}

Result<PartId> AppendAppearance(const Appearance& appearance, std::string& file) {
  const std::string content = Pack(appearance);
  const uint64_t hash = Hasher().AddText(content).value();
  POSED_TRY(AppendBlock(Block::Kind::kPart, hash, content, file));
  return PartId{hash};
}

Result<std::shared_ptr<const Character>> ReadAsset(std::string_view file) {
  const AssetBlocks blocks = POSED_TRY(FindAssetBlocks(file));
  PartReader parts;
  for (const auto& [key, block] : blocks.parts) parts.Index(block);
  return parts.ReadCharacter(PartId{blocks.last.key});
}

Result<std::shared_ptr<const Appearance>> ReadAppearance(std::string_view file,
                                                         const Skeleton& skeleton) {
  const AssetBlocks blocks = POSED_TRY(FindAssetBlocks(file));
  if (blocks.last.content_bytes == 0) return nullptr;
  auto appearance = UnpackAppearance(blocks, skeleton);
  if (!appearance) return DamageIn(blocks.last, appearance.error());
  return appearance;
}

}  // namespace posed::record
