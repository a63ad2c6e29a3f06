#include "engine/graph/character.h"

#include "engine/asset/limits.h"
#include "engine/core/hash.h"
#include "engine/core/text.h"
#include "engine/graph/compile.h"
#include "engine/graph/fit_hitboxes.h"
#include "engine/graph/motion_set.h"

namespace posed {

Character::Character(std::string name, const SourceAsset& source)
    : name_(std::move(name)),
      skeleton_(source.skeleton),
      graph_source_(source.graph),
      warnings_(source.warnings),
      file_warnings_(warnings_.size()) {}

Result<std::shared_ptr<const Character>> Character::Create(std::string name, SourceAsset source,
                                                           const Progress& progress) {
  POSED_TRY(CheckName("asset", name));
  std::shared_ptr<Character> character(new Character(std::move(name), source));
  for (double done = 0; Clip & clip : source.clips) {
    POSED_TRY(character->Put(std::move(clip)));
    if (progress) progress("clips", ++done / static_cast<double>(source.clips.size()));
  }
  POSED_TRY(character->Compile(progress));
  POSED_TRY(character->Seal());
  return character;
}

Result<std::shared_ptr<const Character>> Character::Assemble(std::string name,
                                                             const SourceAsset& rest,
                                                             Animations animations,
                                                             const Character* kin) {
  POSED_TRY(CheckName("asset", name));
  POSED_TRY(CheckCount(animations.size(), "clips", limits::kClips));
  std::shared_ptr<Character> character(new Character(std::move(name), rest));
  character->animations_ = std::move(animations);
  if (kin != nullptr) character->graph_ = kin->graph_;
  POSED_TRY(character->Compile());
  POSED_TRY(character->Seal());
  return character;
}

Result<std::shared_ptr<const Character>> Character::WithClip(Clip clip) const {
  auto next = std::make_shared<Character>(*this);
  const std::string misfit = fmt::format("clip {} would break the graph", Quoted(clip.name));
  POSED_TRY(next->Put(std::move(clip)));
  POSED_TRY(Within(misfit, next->Compile()));
  POSED_TRY(next->Seal());
  return next;
}

Result<std::shared_ptr<const Character>> Character::WithoutClip(std::string_view clip) const {
  if (const auto line = graph_source_ ? FindMention(*graph_source_, clip) : std::nullopt) {
    return Fail(ErrorCode::kWrongState,
                "the graph of asset {} names clip {} at {}; change the graph first", Quoted(name_),
                Quoted(clip), graph_source_->Place(*line));
  }
  auto next = std::make_shared<Character>(*this);
  next->animations_.erase(POSED_TRY(Find(clip))->name());
  POSED_TRY(Within(fmt::format("the graph needs clip {}", Quoted(clip)), next->Compile()));
  POSED_TRY(next->Seal());
  return next;
}

Result<std::shared_ptr<const Character>> Character::WithGraph(
    std::shared_ptr<const GraphSource> graph, const Progress& progress) const {
  auto next = std::make_shared<Character>(*this);
  next->graph_source_ = std::move(graph);
  POSED_TRY(next->Compile(progress));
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

Status Character::Compile(const Progress& progress) {
  CompiledGraph compiled{std::make_shared<Graph>(), {}};
  if (graph_source_) {
    compiled =
        POSED_TRY(CompileGraph({*graph_source_, *skeleton_, animations_, *graph_, progress}));
  }
  graph_ = std::move(compiled.graph);
  const bool fitted = compiled.hitboxes.empty();
  if (fitted) compiled.hitboxes = FitHitboxes(*skeleton_, graph_->garments.items());
  hitboxes_ = std::make_shared<const HitboxSet>(*skeleton_, std::move(compiled.hitboxes), fitted);
  warnings_.resize(file_warnings_);
  warnings_.insert(warnings_.end(), compiled.warnings.begin(), compiled.warnings.end());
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
  if (graph_->hash != 0) hasher.Add(graph_->hash);
  version_ = hasher.Add(skeleton_->hash()).value();
  return {};
}

size_t Character::baked_bytes() const {
  size_t bytes = 0;
  for (const auto& [name, animation] : animations_) bytes += animation->baked_bytes();
  for (const auto& set : graph_->motion_sets) bytes += set->mirror_bytes + set->database->bytes();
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
