#include <typeindex>
#include <unordered_map>

#include "engine/record/checkpoint.h"
#include "engine/record/checkpoint_links.h"
#include "engine/record/packing.h"

namespace posed::record {
namespace {

std::vector<std::shared_ptr<const Animation>> ClipsOf(const BlendSpace& space) {
  std::vector<std::shared_ptr<const Animation>> clips;
  clips.reserve(space.samples.size());
  for (const BlendSpace::Sample& sample : space.samples) clips.push_back(sample.animation);
  return clips;
}

// A take comes before its mirror image.
std::vector<std::shared_ptr<const Animation>> ClipsOf(const MotionSet& set) {
  std::vector<std::shared_ptr<const Animation>> clips;
  std::set<int> takes;
  for (const matching::Stretch& clip : set.database->clips()) {
    if (takes.insert(clip.take()).second) clips.push_back(clip.animation());
  }
  return clips;
}

class LinkWriter {
 public:
  using Out = Packer<LinkWriter>;

  LinkWriter(PartWriter& parts, std::string& file) : parts_(parts), file_(file) {}

  const Status& status() const { return status_; }

  template <Shareable T>
  void PutLink(Out& out, const std::shared_ptr<const T>& shared) {
    if (!shared) return out.PutCount(kNull);
    if constexpr (std::is_same_v<T, Character>) scope_ = &scopes_[shared.get()];
    // Each character has places of its own, but for those of the characters themselves.
    auto& places = (std::is_same_v<T, Character> ? scopes_[nullptr] : *scope_).places[typeid(T)];
    const auto [known, is_first] = places.try_emplace(shared.get(), places.size());
    if (!is_first) return out.PutCount(kFirstPlace + known->second);
    out.PutCount(kFirst);
    Define(out, *shared);
  }

  void PutLink(Out& out, const std::shared_ptr<const Animation>& animation) {
    auto [link, is_new] = scope_->clips.try_emplace(animation->hash());
    if (is_new) link->second = Keep(parts_.Add(*animation, file_));
    out.Put(link->second);
  }

  // It is that of the motion set just before it.
  static void PutLink(Out& /*out*/, const std::shared_ptr<const matching::Database>& /*database*/) {
  }
  static void PutLink(Out& /*out*/, const Character* const& /*the actor's*/) {}

  static void PutLink(Out& out, const char* const& declined) {
    const auto* reason = std::ranges::find_if(kReasonsToDecline, [&](std::string_view each) {
      return declined != nullptr && each == declined;
    });
    out.PutCount(declined == nullptr ? 0 : 1 + (reason - kReasonsToDecline.begin()));
  }

  template <typename T>
  static void PutLink(Out& out, const Result<T>& result) {
    out.Put(result.has_value());
    result ? out.Put(*result) : out.Put(result.error());
  }

  template <typename Key, typename T, typename Less>
  void PutLink(Out& out, const std::map<Key, T, Less>& map) {
    out.PutCount(map.size());
    for (const auto& [key, each] : map) out.Put(each);  // Each knows its own key.
    scope_ = &scopes_[nullptr];
  }

  static void PutLink(Out& out, const BatchLog& log) {
    out.PutCount(log.oldest_first().size());
    for (const auto& result : log.oldest_first()) out.Put(*result);
  }

  static void PutLink(Out& out, const PendingBatches& pending) {
    out.PutCount(pending.by_tick().size());
    for (const auto& [tick, each] : pending.by_tick()) out.Put(*each);
  }

 private:
  struct Scope {
    const Character* character = nullptr;
    std::unordered_map<uint64_t, ClipLink> clips;  // By Animation::hash.
    std::map<std::type_index, std::unordered_map<const void*, size_t>> places;
  };

  PartId Keep(const Result<PartId>& part) {
    if (!part) status_ = Failure(part.error());
    return part.value_or(PartId{});
  }

  template <typename T>
  static void Define(Out& out, const T& plain) {
    out.Put(plain);
  }

  static void Define(Out& out, const Gap& gap) { out.PutList(gap.parts()); }

  void Define(Out& out, const BlendSpace& space) {
    DefineSource(out, space, scope_->character->graph().blend_spaces);
  }

  void Define(Out& out, const MotionSet& set) {
    DefineSource(out, set, scope_->character->graph().motion_sets);
  }

  template <typename T>
  static void DefineSource(Out& out, const T& source,
                           const Catalogue<std::shared_ptr<const T>>& present) {
    SourceLink link{source.name};
    if (std::ranges::none_of(present, [&](const auto& each) { return each.get() == &source; })) {
      link.earlier_clips = ClipsOf(source);
    }
    out.Put(link);
  }

  void Define(Out& out, const Character& character) {
    out.Put(Keep(parts_.Add(character, file_)));
    scope_->character = &character;
    for (const auto& [name, animation] : character.animations()) {
      scope_->clips.emplace(animation->hash(), name);
    }
    for (int set = 0; set < character.graph().motion_sets.size(); ++set) {
      const auto clips = character.graph().motion_sets[set]->database->clips();
      for (int clip = 0; clip < std::ssize(clips); ++clip) {
        scope_->clips.emplace(clips[clip].animation()->hash(), MirrorImage{set, clip});
      }
    }
  }

  PartWriter& parts_;
  std::string& file_;
  Status status_;
  std::map<const Character*, Scope> scopes_;  // Null for what belongs to no actor.
  Scope* scope_ = &scopes_[nullptr];
};

}  // namespace

Result<std::string> PackCheckpoint(const Checkpoint& checkpoint, PartWriter& parts,
                                   std::string& file) {
  Packer<LinkWriter> out(parts, file);
  out.Put(checkpoint);
  POSED_TRY(out.status());
  return out.Take();
}

}  // namespace posed::record
