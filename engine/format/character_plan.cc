#include "engine/format/character_plan.h"

#include <algorithm>
#include <map>

#include "engine/asset/limits.h"
#include "engine/core/text.h"
#include "engine/format/labels.h"

namespace posed::character {
namespace {

// `own` is the one key that entries of "clips" and "clip_files" do not share.
Status CheckEntry(const Yaml& entry, std::string_view own) {
  if (entry.is_scalar()) return {};
  return entry.CheckKeys({"file", own, "scale", "up", "forward", "map", "trim", "loop",
                          "root_motion", "additive", "markers", "windows"});
}

// An entry of "clips" that is only text names a file if it looks like one, and otherwise a clip.
Yaml ClipFileOf(const Yaml& entry) {
  if (!entry.is_scalar()) return entry["file"];
  return HoldsClips(*entry.Text()) ? entry : Yaml();
}

Yaml ClipNameOf(const Yaml& entry) {
  if (!entry.is_scalar()) return entry["clip"];
  return HoldsClips(*entry.Text()) ? Yaml() : entry;
}

Result<std::string> NameInGroup(const Yaml& group, const File& file, const Clip& clip) {
  if (!group.is_map() || !group["name"].present()) return clip.name;
  const Yaml pattern = group["name"];
  if (!pattern.is_scalar()) return pattern.Mismatch("text in quotes, such as \"{file}\"");
  std::string name;
  for (std::string_view rest = *pattern.Text(); !rest.empty();) {
    constexpr std::string_view kFile = "{file}";
    constexpr std::string_view kClip = "{clip}";
    if (rest.starts_with(kFile)) {
      name += format::StemLabel(file.path);
      rest.remove_prefix(kFile.size());
    } else if (rest.starts_with(kClip)) {
      name += clip.name;
      rest.remove_prefix(kClip.size());
    } else if (rest.starts_with('{')) {
      return pattern.Refuse("a name may hold {} and {}, but not {}", kFile, kClip, Quoted(rest));
    } else {
      name += rest.front();
      rest.remove_prefix(1);
    }
    if (name.size() > limits::kLabelBytes) break;
  }
  if (name.empty() || name.size() > limits::kLabelBytes) {
    return pattern.Refuse("a clip's name must have 1 to {} bytes", limits::kLabelBytes);
  }
  return name;
}

// A near miss if there is one, and otherwise a few names to choose from.
std::string Hint(std::string_view wanted, std::span<const std::string_view> names) {
  constexpr size_t kListed = 5;
  std::string hint = Suggestion(wanted, names);
  if (!hint.empty() || names.empty()) return hint;
  for (const std::string_view name : names.first(std::min(names.size(), kListed))) {
    hint += (hint.empty() ? "; there is " : ", ") + Quoted(name);
  }
  return names.size() > kListed ? fmt::format("{} and {} more", hint, names.size() - kListed)
                                : hint;
}

std::vector<std::string_view> ClipNames(const File* file) {
  std::vector<std::string_view> names;
  if (file == nullptr) return names;
  for (const Clip& clip : file->clips) names.emplace_back(clip.name);
  return names;
}

class Planner {
 public:
  Planner(const Rig& rig, Files& files) : rig_(&rig), files_(&files) {}

  Result<std::vector<ClipPlan>> Run(const Yaml& root) && {
    for (const Yaml& group : root["clip_files"].OneOrMany()) {
      POSED_TRY(CheckEntry(group, "name"));
      for (const File* file : POSED_TRY(files_->OpenAll(FileOf(group)))) {
        POSED_TRY(AddFile(group, *file));
      }
    }
    const bool listed = std::ranges::count(plans_, rig_->file, &ClipPlan::file) > 0;
    if (!root["clips"].present() && rig_->file != nullptr && !listed) {
      POSED_TRY(AddFile(FileOf(root["skeleton"]), *rig_->file));
    }

    // Entries see the groups' clips as the groups made them, whatever their order.
    std::vector<ClipPlan> named;
    for (const Yaml& entry : POSED_TRY(root["clips"].Map())) {
      POSED_TRY(Within(entry.place(), CheckCount(named.size() + 1, "clips", limits::kClips)));
      named.push_back(POSED_TRY(PlanEntry(entry)));
    }
    for (ClipPlan& plan : named) {
      if (const auto found = indices_.find(plan.name); found != indices_.end()) {
        plans_[found->second] = std::move(plan);
      } else {
        POSED_TRY(Add(std::move(plan)));
      }
    }
    return std::move(plans_);
  }

 private:
  Status Add(ClipPlan plan) {
    POSED_TRY(Within(plan.entry.place(), CheckCount(plans_.size() + 1, "clips", limits::kClips)));
    if (const auto [taken, fresh] = indices_.emplace(plan.name, plans_.size()); !fresh) {
      return plan.entry.Refuse(
          "{} and {} both give a clip called {}; tell them apart in 'clip_files' with "
          "name: \"{{file}}_{{clip}}\"",
          Quoted(plans_[taken->second].file->path), Quoted(plan.file->path), Quoted(plan.name));
    }
    plans_.push_back(std::move(plan));
    return {};
  }

  Status AddFile(const Yaml& group, const File& file) {
    for (const Clip& clip : file.clips) {
      POSED_TRY(Add({POSED_TRY(NameInGroup(group, file, clip)), &file, &clip, group}));
    }
    return {};
  }

  Result<ClipPlan> PlanEntry(const Yaml& entry) {
    POSED_TRY(CheckLabel(entry));
    POSED_TRY(CheckEntry(entry, "clip"));
    const Yaml clip_name = ClipNameOf(entry);
    const std::string_view wanted = POSED_TRY(clip_name.Text(entry.key()));
    const std::string place = (clip_name.present() ? clip_name : entry).place();
    ClipPlan plan{.name = std::string(entry.key()), .file = rig_->file, .entry = entry};

    if (const Yaml path = ClipFileOf(entry); path.present()) {
      plan.file = POSED_TRY(files_->Open(path));
      const bool only = !clip_name.present() && plan.file->clips.size() == 1;
      plan.source = only ? &plan.file->clips.front() : FindClip(*plan.file, wanted);
      if (plan.source != nullptr) return plan;
      return NotFound("{}: {} has no clip {}{}", place, Quoted(plan.file->path), Quoted(wanted),
                      Hint(wanted, ClipNames(plan.file)));
    }
    if (const auto found = indices_.find(wanted); found != indices_.end()) {
      const ClipPlan& grouped = plans_[found->second];
      return ClipPlan{plan.name, grouped.file, grouped.source, entry, grouped.entry};
    }
    if (plan.file != nullptr) plan.source = FindClip(*plan.file, wanted);
    if (plan.source != nullptr) return plan;
    std::vector<std::string_view> names = ClipNames(plan.file);
    for (const ClipPlan& grouped : plans_) names.emplace_back(grouped.name);
    return NotFound("{}: neither the skeleton's file nor 'clip_files' has a clip {}{}", place,
                    Quoted(wanted), Hint(wanted, names));
  }

  const Rig* rig_;
  Files* files_;
  std::vector<ClipPlan> plans_;
  std::map<std::string, size_t, std::less<>> indices_;
};

}  // namespace

Yaml ClipPlan::Setting(std::string_view key) const {
  if (entry.is_map() && entry[key].present()) return entry[key];
  return group.is_map() ? group[key] : Yaml();
}

Result<std::vector<ClipPlan>> PlanClips(const Yaml& root, const Rig& rig, Files& files) {
  return Planner(rig, files).Run(root);
}

std::vector<Yaml> NamedClipFiles(const Yaml& root) {
  std::vector<Yaml> paths;
  for (const Yaml& group : root["clip_files"].OneOrMany()) paths.push_back(FileOf(group));
  for (const Yaml& entry : root["clips"].Map().value_or(std::vector<Yaml>())) {
    paths.push_back(ClipFileOf(entry));
  }
  return paths;
}

const Clip* FindClip(const File& file, std::string_view name) {
  const auto found = std::ranges::find(file.clips, name, &Clip::name);
  return found == file.clips.end() ? nullptr : &*found;
}

}  // namespace posed::character
