#include "engine/graph/compile_takes.h"

#include <algorithm>
#include <map>

#include "engine/core/wildcard.h"
#include "engine/matching/mirror.h"

namespace posed::compile {
namespace {

using Animations = std::vector<std::shared_ptr<const Animation>>;

// A pattern passes over additive clips, which could never be meant.
Result<Animations> FindClips(const Context& context, const written::Name& name) {
  if (!HasWildcard(name.text)) return Animations{POSED_TRY(context.FindClip(name))};
  Animations found;
  for (const auto& [clip, animation] : context.animations()) {
    if (MatchesPattern(name.text, clip) && !animation->additive()) found.push_back(animation);
  }
  if (found.empty()) return context.Refuse(name.line, "no clip matches {}", Quoted(name.text));
  return found;
}

Result<matching::MotionClip> Trimmed(const written::Takes& line,
                                     const std::shared_ptr<const Animation>& animation) {
  const Clip& source = animation->source();
  matching::MotionClip clip{animation};
  if (line.from) clip.begin = POSED_TRY(SecondsInto(source, *line.from));
  if (line.to) clip.end = POSED_TRY(SecondsInto(source, *line.to));
  clip.loops = line.loops.value_or(!line.from && !line.to && source.loop == Loop::kRepeat);
  return clip;
}

// "Left*" and "Right*" pair every joint whose name fits the first with its like.
Status AddPairs(const Context& context, const written::NamePair& pair,
                matching::MirrorSettings::Pairs& pairs) {
  const Skeleton& skeleton = context.skeleton();
  const auto& [one, other] = pair;
  const size_t star = one.text.find('*');
  if (star == std::string::npos) {
    const int joint = POSED_TRY(context.FindJoint(one));
    pairs.emplace_back(skeleton.path(joint), skeleton.path(POSED_TRY(context.FindJoint(other))));
    return {};
  }
  const size_t before = pairs.size();
  const std::string_view start = std::string_view(one.text).substr(0, star);
  const std::string_view end = std::string_view(one.text).substr(star + 1);
  for (int joint = 0; joint < skeleton.joint_count(); ++joint) {
    const std::string& name = skeleton.joints()[joint].name;
    if (name.size() < one.text.size() - 1 || !name.starts_with(start) || !name.ends_with(end)) {
      continue;
    }
    written::Name partner = other;
    partner.text.replace(other.text.find('*'), 1, name, star, name.size() - star - end.size());
    pairs.emplace_back(skeleton.path(joint), skeleton.path(POSED_TRY(context.FindJoint(partner))));
  }
  if (pairs.size() > before) return {};
  return context.Refuse(one.line, "no joint matches {}", Quoted(one.text));
}

Result<matching::Mirror> MakeMirror(const Context& context, const written::Mirror& source) {
  matching::MirrorSettings settings;
  for (const written::NamePair& pair : source.joints) {
    POSED_TRY(AddPairs(context, pair, settings.joints));
  }
  for (const auto& [one, other] : source.words) settings.events.emplace_back(one.text, other.text);
  return context.At(source.line, matching::Mirror::Create(context.skeleton(), settings));
}

Result<std::shared_ptr<const Animation>> Reflect(const matching::Mirror& mirror,
                                                 const Skeleton& skeleton, const Clip& clip) {
  Clip image = POSED_TRY(mirror.Reflect(clip));
  image.name += MotionSet::kMirrorSuffix;
  return Animation::Create(skeleton, std::move(image));
}

std::string_view Opposite(const written::Mirror& mirror, std::string_view word) {
  for (const auto& [one, other] : mirror.words) {
    if (one.text == word) return other.text;
    if (other.text == word) return one.text;
  }
  return word;
}

Result<matching::Tags> BitOf(std::string_view tag, std::vector<std::string>& tags) {
  const size_t bit = std::ranges::find(tags, tag) - tags.begin();
  POSED_TRY(CheckCount(bit + 1, "tags in a motion set", limits::kMatchTags));
  if (bit == tags.size()) tags.emplace_back(tag);
  return matching::Tags{1} << bit;
}

}  // namespace

Result<std::vector<Take>> FindTakes(const Context& context, const written::MotionSet& source) {
  std::vector<Take> takes;
  for (const written::Takes& line : source.takes) {
    for (const auto& animation : POSED_TRY(FindClips(context, line.clips))) {
      const std::string place = "clip " + Quoted(animation->name());
      matching::MotionClip clip = POSED_TRY(context.At(line.clips.line, Trimmed(line, animation)));
      POSED_TRY(context.At(line.clips.line, Within(place, Validate(clip, context.skeleton()))));
      clip.take = static_cast<int>(takes.size());
      takes.push_back({&line, std::move(clip)});
    }
    POSED_TRY(context.At(line.clips.line,
                         CheckCount(takes.size(), "clips in a motion set", limits::kMatchClips)));
  }
  return takes;
}

Result<std::vector<matching::MotionClip>> ExpandTakes(const Context& context,
                                                      const written::MotionSet& source,
                                                      std::span<const Take> takes, MotionSet& set,
                                                      const std::function<void(double)>& progress) {
  std::vector<matching::MotionClip> clips;
  for (const auto& [line, clip] : takes) {
    clips.push_back(clip);
    for (const written::Name& tag : line->tags) {
      clips.back().tags |= POSED_TRY(context.At(tag.line, BitOf(tag.text, set.tags)));
    }
  }
  if (!source.mirror) return clips;

  const matching::Mirror mirror = POSED_TRY(MakeMirror(context, *source.mirror));
  std::map<std::string_view, std::shared_ptr<const Animation>> images;
  for (size_t done = 0; const auto& [line, clip] : takes) {
    progress(static_cast<double>(done++) / static_cast<double>(takes.size()));
    if (!line->mirrored) continue;
    std::shared_ptr<const Animation>& image = images[clip.animation->name()];
    if (!image) {
      image = POSED_TRY(context.At(line->clips.line,
                                   Reflect(mirror, context.skeleton(), clip.animation->source())));
      set.mirror_bytes += image->baked_bytes();
    }
    matching::MotionClip& added = clips.emplace_back(clip);
    added.animation = image;
    added.tags = POSED_TRY(context.At(line->clips.line, BitOf(MotionSet::kMirrorTag, set.tags)));
    for (const written::Name& tag : line->tags) {
      added.tags |=
          POSED_TRY(context.At(tag.line, BitOf(Opposite(*source.mirror, tag.text), set.tags)));
    }
  }
  return clips;
}

}  // namespace posed::compile
