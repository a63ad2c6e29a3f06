#include "engine/record/asset_file.h"

#include <optional>

namespace posed::record {

Status AppendAsset(const Character& character, PartWriter& parts, std::string& file) {
  const PartId id = POSED_TRY(parts.Add(character, file));
  return AppendBlock(Block::Kind::kAsset, static_cast<uint64_t>(id), {}, file);
}

Result<std::shared_ptr<const Character>> ReadAsset(std::string_view file) {
  PartReader parts;
  std::optional<PartId> last;
  for (size_t offset = 0; offset < file.size();) {
    const Block block = BlockAt(file, offset);
    if (block.kind == Block::Kind::kPart) parts.Index(block);
    if (block.kind == Block::Kind::kAsset) last = PartId{block.key};
    offset = block.end;
  }
  if (!last) return Fail(ErrorCode::kDamaged, "it holds no whole asset");
  return parts.ReadCharacter(*last);
}

}  // namespace posed::record
