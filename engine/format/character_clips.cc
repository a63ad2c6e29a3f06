#include "engine/format/character_clips.h"

#include <algorithm>
#include <deque>
#include <map>

#include "engine/asset/actor_binding.h"
#include "engine/asset/additive.h"
#include "engine/asset/limits.h"
#include "engine/asset/trim.h"
#include "engine/core/text.h"
#include "engine/format/character_maps.h"
#include "engine/format/character_plan.h"
#include "engine/format/character_settings.h"

namespace posed::character {
namespace {

// One line can copy a whole clip, so text and bookkeeping count too, as the floats that would fill
// their room.
size_t Room(const Clip& clip) {
  size_t bytes = 0;
  for (const Track& track : clip.tracks) bytes += sizeof(track) + track.target.path.size();
  for (const MapEntry& entry : clip.map)
    bytes += sizeof(entry) + entry.from.size() + entry.to.size();
  for (const ClipEvent& event : clip.events) {
    const auto* text = std::get_if<std::string>(&event.payload);
    bytes += sizeof(event) + (text != nullptr ? text->size() : 0);
  }
  return CountNumbers(clip) + bytes / sizeof(float);
}

// For each track, the field that it drives, if any. Fails if the clip's map makes writes collide.
Result<std::vector<const Field*>> BindFields(const Clip& clip, const Skeleton& skeleton) {
  const std::shared_ptr<const Clip> borrowed(std::shared_ptr<void>(), &clip);
  const Binding binding = POSED_TRY(BindToActor(skeleton, borrowed));
  std::vector<const Field*> fields(clip.tracks.size());
  for (const Binding::Write& write : binding.writes(kToComponents)) {
    fields[write.track - clip.tracks.data()] = &skeleton.fields()[write.slot];
  }
  return fields;
}

class ClipReader {
 public:
  explicit ClipReader(const Rig& rig) : rig_(&rig) {}

  Result<std::vector<Clip>> Run(const Yaml& root, Files& files) && {
    root_motion_ = POSED_TRY(ReadRootMotion(root["root_motion"], *rig_->skeleton, {}));
    for (const Yaml& map : POSED_TRY(root["maps"].Map())) {
      named_maps_.emplace(map.key(), POSED_TRY(AddMap(map)));
    }
    for (ClipPlan& plan : POSED_TRY(PlanClips(root, *rig_, files))) {
      drafts_.push_back({std::move(plan)});
      POSED_TRY(Shape(drafts_.back()));
    }
    for (const JointMap& map : maps_) POSED_TRY(map.CheckSources());

    // A reference counts as it was before any clip became additive, so their order is free.
    std::map<const Draft*, Clip> additive;
    for (const Draft& draft : drafts_) {
      const Yaml how = draft.plan.Setting("additive");
      if (!how.present() || how.Flag() == false) continue;
      Clip clip = POSED_TRY(Subtract(draft, how));
      room_ -= Room(draft.clip);
      POSED_TRY(Admit(clip, how));
      additive.emplace(&draft, std::move(clip));
    }
    std::vector<Clip> clips;
    for (Draft& draft : drafts_) {
      const auto found = additive.find(&draft);
      clips.push_back(std::move(found != additive.end() ? found->second : draft.clip));
    }
    return clips;
  }

 private:
  struct Draft {
    ClipPlan plan;
    Basis basis{};
    JointMap* map = nullptr;
    Clip clip{};  // With every setting applied but "additive".
  };

  Result<JointMap*> AddMap(const Yaml& map) {
    return &maps_.emplace_back(POSED_TRY(JointMap::Read(map, *rig_->skeleton)));
  }

  Result<JointMap*> FindMap(const Yaml& map) {
    if (!map.present()) return nullptr;
    if (map.is_scalar()) {
      const std::string_view name = *map.Text();
      if (const auto found = named_maps_.find(name); found != named_maps_.end()) {
        return found->second;
      }
      return NotFound("{}: 'maps' has no map {}{}", map.place(), Quoted(name),
                      SuggestKey(name, named_maps_));
    }
    // The clips of a group share its map, as they would a named one.
    JointMap*& shared = inline_maps_[map.identity()];
    if (shared == nullptr) shared = POSED_TRY(AddMap(map));
    return shared;
  }

  Status Admit(const Clip& clip, const Yaml& entry) {
    room_ += Room(clip);
    POSED_TRY(Within(entry.place(),
                     CheckCount(room_, "numbers in the character's clips", limits::kAssetNumbers)));
    return Within(entry.place(), Validate(clip));
  }

  // One of the clips of the draft's file, converted and mapped as the draft's own.
  static Clip Adopt(Clip clip, const Draft& draft) {
    Convert(clip, draft.basis);
    if (draft.map != nullptr) clip.map = draft.map->Apply(clip, *draft.plan.file);
    return clip;
  }

  Status Shape(Draft& draft) {
    const ClipPlan& plan = draft.plan;
    draft.basis = POSED_TRY(ReadBasis(plan.entry, POSED_TRY(ReadBasis(plan.group, rig_->basis))));
    const Yaml map = plan.Setting("map");
    draft.map = POSED_TRY(FindMap(map));
    Clip& clip = draft.clip = Adopt(*plan.source, draft);
    clip.name = plan.name;
    POSED_TRY(Within(plan.entry.place(), Validate(clip)));
    const std::vector<const Field*> fields = POSED_TRY(Within(
        fmt::format("{}: clip {}", (map.present() ? map : plan.entry).place(), Quoted(clip.name)),
        BindFields(clip, *rig_->skeleton)));

    if (const Yaml trim = plan.Setting("trim"); trim.present()) {
      if (!trim.is_map()) return trim.Mismatch("a map with 'from' and 'to'");
      POSED_TRY(trim.CheckKeys({"from", "to"}));
      const auto [from, to] = POSED_TRY(ReadInterval(trim, clip));
      clip = POSED_TRY(Within(trim.place(), Trim(std::move(clip), from, to, fields)));
    }
    if (const std::optional<Loop> loop = POSED_TRY(ReadLoop(plan.Setting("loop"))))
      clip.loop = loop;
    clip.root_motion =
        POSED_TRY(ReadRootMotion(plan.Setting("root_motion"), *rig_->skeleton, root_motion_));
    POSED_TRY(AddEvents(plan.Setting("markers"), plan.Setting("windows"), clip));
    return Admit(clip, plan.entry);
  }

  // One of the character's clips, or else another in the same file.
  Result<Draft> FindReference(const Yaml& name, const Draft& user) const {
    const std::string_view wanted = POSED_TRY(name.Text());
    std::vector<std::string_view> known;
    for (const Draft& draft : drafts_) {
      if (draft.clip.name == wanted) return draft;
      known.emplace_back(draft.clip.name);
    }
    for (const Clip& clip : user.plan.file->clips) {
      if (clip.name == wanted) return Draft{user.plan, user.basis, user.map, Adopt(clip, user)};
      known.emplace_back(clip.name);
    }
    return NotFound("{}: there is no clip {}{}", name.place(), Quoted(wanted),
                    Suggestion(wanted, known));
  }

  Result<Clip> Subtract(const Draft& draft, const Yaml& how) const {
    if (draft.clip.additive) return draft.clip;
    AdditiveReference reference;
    std::optional<Draft> other;
    if (how.is_map()) {
      POSED_TRY(how.CheckKeys({"clip", "at"}));
      if (!how["clip"].present() && !how["at"].present()) {
        return how.Refuse("'additive' needs 'clip', 'at' or both");
      }
      other = how["clip"].present() ? POSED_TRY(FindReference(how["clip"], draft)) : draft;
      reference.clip = &other->clip;
      if (how["at"].present()) reference.time = POSED_TRY(ReadTime(how["at"], other->clip));
    } else if (!how.Flag()) {
      reference.stored_deltas = POSED_TRY(how.Choice<bool>({{"rest", false}, {"deltas", true}}));
    }

    // Differences are from the rest pose that the clip was made on. TML has none, clips of
    // different rigs meet only on the character's, and a rest pose that it names overrides theirs.
    const File& file = *draft.plan.file;
    const bool one_rig = !other || other->plan.file == &file || other->map == draft.map;
    Clip clip = draft.clip;
    std::shared_ptr<const Skeleton> skeleton = rig_->skeleton;
    if (file.skeleton && one_rig && !rig_->reposed) {
      skeleton = POSED_TRY(Within(how.place(), Convert(*file.skeleton, draft.basis)));
      clip.map.clear();
      if (other) other->clip.map.clear();
    }
    clip = POSED_TRY(Within(how.place(), MakeAdditive(std::move(clip), *skeleton, reference)));
    clip.map = draft.clip.map;
    return clip;
  }

  const Rig* rig_;
  RootMotionSource root_motion_;
  std::deque<JointMap> maps_;
  std::map<std::string, JointMap*, std::less<>> named_maps_;
  std::map<const void*, JointMap*> inline_maps_;
  std::vector<Draft> drafts_;
  size_t room_ = 0;
};

}  // namespace

Result<std::vector<Clip>> ReadClips(const Yaml& root, const Rig& rig, Files& files) {
  return ClipReader(rig).Run(root, files);
}

}  // namespace posed::character
