#include "engine/graph/character.h"

#include "engine/asset/limits.h"
#include "engine/core/hash.h"
#include "engine/core/text.h"

namespace posed {

Result<std::shared_ptr<const Character>> Character::Create(std::string name, SourceAsset source) {
  POSED_TRY(CheckName("asset", name));
  std::shared_ptr<Character> character(new Character());
  character->name_ = std::move(name);
  character->skeleton_ = std::move(source.skeleton);
  character->warnings_ = std::move(source.warnings);
  for (Clip& clip : source.clips) POSED_TRY(character->Put(std::move(clip)));
  POSED_TRY(character->Seal());
  return character;
}

Result<std::shared_ptr<const Character>> Character::WithClip(Clip clip) const {
  auto next = std::make_shared<Character>(*this);
  POSED_TRY(next->Put(std::move(clip)));
  POSED_TRY(next->Seal());
  return next;
}

Result<std::shared_ptr<const Character>> Character::WithoutClip(std::string_view clip) const {
  auto next = std::make_shared<Character>(*this);
  next->animations_.erase(POSED_TRY(Find(clip))->name());
  POSED_TRY(next->Seal());
  return next;
}

Status Character::Put(Clip clip) {
  if (animations_.size() >= limits::kClips && !animations_.contains(clip.name)) {
    return OverLimit("asset {} has reached the limit of {} clips", Quoted(name_), limits::kClips);
  }
  const auto animation = POSED_TRY(Animation::Create(*skeleton_, std::move(clip)));
  animations_[animation->name()] = animation;
  return {};
}

Status Character::Seal() {
  Hasher hasher;
  size_t numbers = 0;
  for (const auto& [name, animation] : animations_) {
    hasher.Add(animation->hash());
    numbers += CountNumbers(animation->source());
  }
  if (numbers > limits::kAssetNumbers) {
    return OverLimit("the clips of asset {} would hold {} numbers, more than the limit of {}",
                     Quoted(name_), numbers, limits::kAssetNumbers);
  }
  version_ = hasher.Add(skeleton_->hash()).value();
  return {};
}

size_t Character::baked_bytes() const {
  size_t bytes = 0;
  for (const auto& [name, animation] : animations_) bytes += animation->baked_bytes();
  return bytes;
}

Result<std::shared_ptr<const Animation>> Character::Find(std::string_view clip) const {
  if (const auto found = animations_.find(clip); found != animations_.end()) return found->second;
  return NotFound("asset {} has no clip {}{}", Quoted(name_), Quoted(clip),
                  SuggestKey(clip, animations_));
}

Result<std::shared_ptr<const Character>> FindCharacter(const Library& library,
                                                       std::string_view name) {
  if (const auto found = library.find(name); found != library.end()) return found->second;
  return NotFound("there is no asset {}{}", Quoted(name), SuggestKey(name, library));
}

}  // namespace posed
