#include <typeindex>

#include "engine/core/overloaded.h"
#include "engine/core/text.h"
#include "engine/graph/compile.h"
#include "engine/record/checkpoint.h"
#include "engine/record/checkpoint_links.h"
#include "engine/record/packing.h"

namespace posed::record {
namespace {

// The graph of `character` cut down to one blend space or motion set, and compiled on other clips.
Result<std::shared_ptr<const Graph>> CompileAlone(const Character& character, bool motion_set,
                                                  const SourceLink& link) {
  if (!character.graph_source()) return Invalid("its asset has no graph");
  const GraphSource& whole = *character.graph_source();
  GraphSource source{.file = whole.file, .parameters = whole.parameters, .chains = whole.chains};
  const auto named = [&](const auto& each) { return each.name.text == link.name; };
  if (motion_set) {
    std::ranges::copy_if(whole.motion_sets, std::back_inserter(source.motion_sets), named);
  } else {
    std::ranges::copy_if(whole.blend_spaces, std::back_inserter(source.blend_spaces), named);
  }
  Character::Animations clips;
  for (const auto& clip : link.earlier_clips) clips[clip->name()] = clip;
  return POSED_TRY(CompileGraph({source, character.skeleton(), clips, character.graph(), {}}))
      .graph;
}

class LinkReader {
 public:
  using In = Unpacker<LinkReader>;

  explicit LinkReader(PartReader& parts) : parts_(parts) {}

  template <Shareable T>
  void GetLink(In& in, std::shared_ptr<const T>& shared) {
    constexpr bool kIsCharacter = std::is_same_v<T, Character>;
    auto& known = scopes_[kIsCharacter ? kNull : scope_][typeid(T)];
    size_t mention = in.GetCount(kFirstPlace + known.size() - 1);
    if (mention == kFirst) {
      Define(in, shared);
      mention = kFirstPlace + known.size();
      known.push_back(shared);
    } else if (mention != kNull) {
      shared = std::static_pointer_cast<const T>(known[mention - kFirstPlace]);
    }
    if constexpr (kIsCharacter) {
      character_ = shared.get();
      scope_ = mention;
    }
    if constexpr (std::is_same_v<T, MotionSet>) last_set_ = shared.get();
  }

  void GetLink(In& in, std::shared_ptr<const Animation>& animation) {
    const auto link = in.Get<ClipLink>();
    if (!HasCharacter(in)) return;
    animation = Keep(
        in, std::visit(
                Overloaded{[&](const std::string& name) { return character_->Find(name); },
                           [&](MirrorImage image) { return Find(image); },
                           [&](PartId id) { return parts_.ReadClip(id, character_->skeleton()); }},
                link));
  }

  void GetLink(In& /*in*/, std::shared_ptr<const matching::Database>& database) const {
    if (last_set_ != nullptr) database = last_set_->database;
  }

  void GetLink(In& /*in*/, const Character*& character) const { character = character_; }

  static void GetLink(In& in, const char*& declined) {
    const size_t reason = in.GetCount(kReasonsToDecline.size());
    if (reason > 0) declined = kReasonsToDecline[reason - 1];
  }

  template <typename T>
  static void GetLink(In& in, Result<T>& result) {
    result = in.Get<bool>() ? Result<T>(in.Get<T>()) : Failure(in.Get<Error>());
  }

  void GetLink(In& in, std::map<ActorId, Actor>& actors) {
    for (size_t left = in.GetLength(sizeof(Actor)); left > 0 && in.ok(); --left) {
      auto actor = in.Get<Actor>();
      const ActorId id = actor.view().id;
      if (!actors.try_emplace(id, std::move(actor)).second) in.Refuse("an actor is there twice");
    }
    character_ = nullptr;
    scope_ = kNull;
  }

  void GetLink(In& in, Library& library) {
    for (size_t left = in.GetLength(1); left > 0; --left) {
      const auto character = in.Get<std::shared_ptr<const Character>>();
      if (!HasCharacter(in)) return;
      library[character->name()] = character;
    }
    character_ = nullptr;
    scope_ = kNull;
  }

  static void GetLink(In& in, BatchLog& log) {
    for (auto& result : in.Get<std::vector<BatchResult>>()) {
      if (result.id.empty() || log.Find(result.id) != nullptr) {
        return in.Refuse("a batch is there twice");
      }
      log.Add(std::move(result));
    }
  }

  static void GetLink(In& in, PendingBatches& pending) {
    for (auto& [batch, received] : in.Get<std::vector<PendingBatches::Pending>>()) {
      if (!batch.tick || pending.Find(batch.id) || !pending.Add(std::move(batch), received)) {
        return in.Refuse("a pending batch is out of place");
      }
    }
  }

 private:
  using Scope = std::map<std::type_index, std::vector<std::shared_ptr<const void>>>;

  template <typename T>
  static std::shared_ptr<const T> Keep(In& in, Result<std::shared_ptr<const T>> found) {
    if (!found) in.Refuse(found.error().message);
    return std::move(found).value_or(nullptr);
  }

  bool HasCharacter(In& in) const {
    if (character_ == nullptr) in.Refuse("an asset is missing");
    return in.ok();
  }

  Result<std::shared_ptr<const Animation>> Find(MirrorImage image) const {
    const auto& sets = character_->graph().motion_sets;
    if (image.set < 0 || image.set >= sets.size() || image.clip < 0 ||
        image.clip >= std::ssize(sets[image.set]->database->clips())) {
      return Invalid("a mirrored clip is missing");
    }
    return sets[image.set]->database->clips()[image.clip].animation();
  }

  template <typename T>
  Result<std::shared_ptr<const T>> Find(const SourceLink& link,
                                        Catalogue<std::shared_ptr<const T>> Graph::* list) const {
    constexpr bool kIsSet = std::is_same_v<T, MotionSet>;
    std::shared_ptr<const Graph> earlier;
    if (!link.earlier_clips.empty()) earlier = POSED_TRY(CompileAlone(*character_, kIsSet, link));
    const auto& sources = (earlier ? *earlier : character_->graph()).*list;
    return sources[POSED_TRY(sources.Find(kIsSet ? "motion set" : "blend space", link.name))];
  }

  template <typename T>
  static void Define(In& in, std::shared_ptr<const T>& plain) {
    plain = std::make_shared<T>(in.Get<T>());
  }

  static void Define(In& in, std::shared_ptr<const Gap>& gap) {
    const auto parts = in.Get<std::vector<Gap::Part>>();
    gap = std::make_shared<Gap>(std::span(parts));
  }

  void Define(In& in, std::shared_ptr<const BlendSpace>& space) const {
    const auto link = in.Get<SourceLink>();
    if (HasCharacter(in)) space = Keep(in, Find(link, &Graph::blend_spaces));
  }

  void Define(In& in, std::shared_ptr<const MotionSet>& set) const {
    const auto link = in.Get<SourceLink>();
    if (HasCharacter(in)) set = Keep(in, Find(link, &Graph::motion_sets));
  }

  void Define(In& in, std::shared_ptr<const Character>& character) {
    const auto id = in.Get<PartId>();
    if (in.ok()) character = Keep(in, parts_.ReadCharacter(id));
  }

  PartReader& parts_;
  std::map<size_t, Scope> scopes_;  // By the mention of a character, or kNull for no actor's.
  size_t scope_ = kNull;
  const Character* character_ = nullptr;
  const MotionSet* last_set_ = nullptr;
};

}  // namespace

Result<Checkpoint> UnpackCheckpoint(std::string_view content, PartReader& parts) {
  Unpacker<LinkReader> in(content, parts);
  auto checkpoint = in.Get<Checkpoint>();
  POSED_TRY(in.Finish());
  POSED_TRY(CheckState(checkpoint.state));
  return checkpoint;
}

}  // namespace posed::record
