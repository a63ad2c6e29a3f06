#include "engine/record/parts.h"

#include "engine/core/hash.h"
#include "engine/core/text.h"
#include "engine/record/graph_check.h"
#include "engine/record/packing.h"

namespace posed::record {
namespace {

// The part that stands for a whole character.
struct Manifest {
  std::string name;
  uint64_t version = 0;
  PartId skeleton{};
  std::optional<PartId> graph{};
  std::vector<PartId> clips{};
  std::vector<std::string> warnings{};
};

}  // namespace

Result<PartId> PartWriter::Add(const Character& character, std::string& file) {
  Manifest manifest{character.name(), character.version()};
  manifest.skeleton = POSED_TRY(AddBytes(Pack(character.skeleton().definition()), file));
  if (const auto& graph = character.graph_source()) {
    manifest.graph = POSED_TRY(AddBytes(Pack(*graph), file));
  }
  for (const auto& [name, animation] : character.animations()) {
    manifest.clips.push_back(POSED_TRY(Add(*animation, file)));
  }
  manifest.warnings.assign(character.file_warnings().begin(), character.file_warnings().end());
  return AddBytes(Pack(manifest), file);
}

Result<PartId> PartWriter::Add(const Animation& animation, std::string& file) {
  if (const auto found = clips_.find(animation.hash()); found != clips_.end()) return found->second;
  const PartId id = POSED_TRY(AddBytes(Pack(animation.source()), file));
  return clips_[animation.hash()] = id;
}

Result<PartId> PartWriter::AddBytes(const std::string& content, std::string& file) {
  const uint64_t hash = Hasher().AddText(content).value();
  if (!written_.contains(PartId{hash})) {
    POSED_TRY(AppendBlock(Block::Kind::kPart, hash, content, file));
    written_.insert(PartId{hash});
  }
  return PartId{hash};
}

template <typename T>
Result<T> PartReader::Read(PartId id) const {
  const auto found = blocks_.find(id);
  if (found == blocks_.end()) {
    return Fail(ErrorCode::kDamaged, "part {:016x} of an asset is missing",
                static_cast<uint64_t>(id));
  }
  const Result<std::string> content = found->second.Content();
  Result<T> part = content ? Unpack<T>(*content) : Failure(content.error());
  if (!part) return DamageIn(found->second, part.error());
  return part;
}

Result<std::shared_ptr<const Character>> PartReader::ReadCharacter(PartId id) {
  if (auto known = characters_[id].lock()) return known;
  auto manifest = POSED_TRY(Read<Manifest>(id));
  if (const auto& library = at_hand_.library) {
    const auto found = library->find(manifest.name);
    if (found != library->end() && found->second->version() == manifest.version) {
      characters_[id] = found->second;
      return found->second;
    }
  }

  const std::string place = "asset " + Quoted(manifest.name);
  auto skeleton = POSED_TRY(Read<SkeletonDefinition>(manifest.skeleton));
  SourceAsset source{.skeleton = POSED_TRY(Within(place, Skeleton::Create(std::move(skeleton)))),
                     .warnings = std::move(manifest.warnings)};
  if (manifest.graph) {
    source.graph = std::make_shared<GraphSource>(POSED_TRY(Read<GraphSource>(*manifest.graph)));
    POSED_TRY(Within(place, CheckGraph(*source.graph)));
  }
  std::shared_ptr<const Character> kin;
  for (const auto& [other, known] : characters_) {
    auto alive = known.lock();
    if (!alive || alive->skeleton().hash() != source.skeleton->hash()) continue;
    if (alive->name() == manifest.name) kin = std::move(alive);
  }
  Character::Animations animations;
  for (const PartId clip : manifest.clips) {
    auto animation = POSED_TRY(Within(place, ReadClip(clip, *source.skeleton)));
    animations[animation->name()] = animation;
  }
  auto character = POSED_TRY(
      Within(place, Character::Assemble(manifest.name, source, std::move(animations), kin.get())));
  characters_[id] = character;
  if (at_hand_.on_baked) at_hand_.on_baked(character);
  return character;
}

Result<std::shared_ptr<const Animation>> PartReader::ReadClip(PartId id, const Skeleton& skeleton) {
  std::weak_ptr<const Animation>& known = clips_[{id, skeleton.hash()}];
  if (auto alive = known.lock()) return alive;
  auto animation = POSED_TRY(Animation::Create(skeleton, POSED_TRY(Read<Clip>(id))));
  known = animation;
  return animation;
}

}  // namespace posed::record
