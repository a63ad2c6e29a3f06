#include "engine/format/character_graph_matching.h"

#include <algorithm>

#include "engine/core/text.h"
#include "engine/format/character_graph_values.h"
#include "engine/format/character_settings.h"

namespace posed::character {
namespace {

constexpr Range kPositive{1e-6, 1e6};
constexpr Range kMoment{0.001, 10};  // Seconds.

Result<written::Takes> ReadTakes(const Yaml& entry) {
  if (entry.is_scalar()) return written::Takes{*ReadName(entry, "clip")};
  POSED_TRY(entry.CheckKeys({"clip", "trim", "loop", "tags", "mirror"}));
  written::Takes takes{POSED_TRY(ReadName(entry["clip"], "clip"))};
  const Yaml trim = entry["trim"];
  POSED_TRY(trim.CheckKeys({"from", "to"}));
  if (trim["from"].present()) takes.from = POSED_TRY(ReadClipTime(trim["from"]));
  if (trim["to"].present()) takes.to = POSED_TRY(ReadClipTime(trim["to"]));
  if (entry["loop"].present()) takes.loops = POSED_TRY(entry["loop"].Flag());
  takes.tags = POSED_TRY(ReadNames(entry["tags"], "tag"));
  takes.mirrored = POSED_TRY(entry["mirror"].Flag(true));
  return takes;
}

Result<written::NamePair> ReadPair(const Yaml& entry) {
  if (!entry.is_scalar()) return entry.Mismatch("the name of its partner");
  return written::NamePair{NameOf(entry), {std::string(*entry.Text()), LineOf(entry)}};
}

Result<std::optional<written::Mirror>> ReadMirror(const Yaml& entry) {
  if (!entry.present()) return std::nullopt;
  POSED_TRY(entry.CheckKeys({"joints", "words"}));
  written::Mirror mirror{LineOf(entry)};
  mirror.joints = POSED_TRY(ReadEach(entry["joints"], ReadPair));
  mirror.words = POSED_TRY(ReadEach(entry["words"], ReadPair));
  if (mirror.joints.empty()) return entry["joints"].Mismatch("a map of at least one pair");
  for (const auto& [one, other] : mirror.joints) {
    const auto stars = std::ranges::count(one.text, '*');
    if (stars <= 1 && std::ranges::count(other.text, '*') == stars) continue;
    return entry["joints"][one.text].Refuse("{} and {} must each have one '*', or none",
                                            Quoted(one.text), Quoted(other.text));
  }
  return mirror;
}

Result<written::Feature> ReadFeature(const Yaml& entry) {
  POSED_TRY(entry.CheckKeys({"positions", "velocities", "future", "weight"}));
  const Yaml positions = entry["positions"];
  const Yaml velocities = entry["velocities"];
  const Yaml future = entry["future"];
  if (std::ranges::count_if(std::array{positions, velocities, future}, &Yaml::present) != 1) {
    return entry.Refuse("feature {} needs one of 'positions', 'velocities' and 'future'",
                        Quoted(entry.key()));
  }
  written::Feature feature{NameOf(entry)};
  feature.weight = static_cast<float>(POSED_TRY(ReadNumber(entry["weight"], {0, 1000}, 1)));
  if (future.present()) {
    feature.kind = POSED_TRY(future.Choice<FeatureKind>(
        {{"positions", FeatureKind::kFuturePositions}, {"facings", FeatureKind::kFutureFacings}}));
    return feature;
  }
  const Yaml& joints = positions.present() ? positions : velocities;
  feature.kind = positions.present() ? FeatureKind::kPositions : FeatureKind::kVelocities;
  feature.joints = POSED_TRY(ReadNames(joints, "joint"));
  if (feature.joints.empty()) return joints.Mismatch("at least one joint");
  return feature;
}

Result<written::Foot> ReadFoot(const Yaml& entry) {
  written::Foot foot{NameOf(entry)};
  const Yaml joints = entry.is_map() ? entry["joints"] : entry;
  if (entry.is_map()) {
    POSED_TRY(entry.CheckKeys({"joints", "chain"}));
    if (entry["chain"].present()) foot.chain = POSED_TRY(ReadName(entry["chain"], "chain"));
  }
  foot.joints = POSED_TRY(ReadNames(joints, "joint"));
  if (foot.joints.empty()) return joints.Mismatch("at least one joint");
  return foot;
}

Status ReadTuning(const Yaml& entry, written::MotionSet& set) {
  const Yaml contacts = entry["contacts"];
  POSED_TRY(contacts.CheckKeys({"speed", "height"}));
  set.contact_speed = POSED_TRY(ReadSetting(contacts["speed"], kPositive));
  set.contact_height = POSED_TRY(ReadSetting(contacts["height"], kPositive));

  const Yaml search = entry["search"];
  POSED_TRY(search.CheckKeys({"interval", "margin", "settle_time"}));
  set.interval = POSED_TRY(ReadSetting(search["interval"], kMoment));
  set.margin = POSED_TRY(ReadSetting(search["margin"], {0, 1e6}));
  set.settle_time = POSED_TRY(ReadSetting(search["settle_time"], kMoment));

  const Yaml steering = entry["steering"];
  POSED_TRY(steering.CheckKeys({"velocity_half_life", "facing_half_life", "turn_rate", "pace"}));
  set.velocity_half_life = POSED_TRY(ReadSetting(steering["velocity_half_life"], kMoment));
  set.facing_half_life = POSED_TRY(ReadSetting(steering["facing_half_life"], kMoment));
  set.turn_rate = POSED_TRY(ReadSetting(steering["turn_rate"], {0, 3600}));
  set.pace = POSED_TRY(ReadSetting(steering["pace"], {0, 0.9}));
  return {};
}

}  // namespace

Result<written::MotionSet> ReadMotionSet(const Yaml& entry) {
  POSED_TRY(entry.CheckKeys({"clips", "mirror", "rate", "features", "future", "feet", "lock_feet",
                             "contacts", "search", "steering"}));
  written::MotionSet set{NameOf(entry)};
  for (const Yaml& takes : entry["clips"].OneOrMany()) {
    set.takes.push_back(POSED_TRY(ReadTakes(takes)));
  }
  if (set.takes.empty()) return entry.Refuse("motion set {} has no clips", Quoted(entry.key()));
  set.mirror = POSED_TRY(ReadMirror(entry["mirror"]));
  set.rate = POSED_TRY(ReadSetting(entry["rate"], {1, 240}));
  set.features = POSED_TRY(ReadEach(entry["features"], ReadFeature));
  for (const Yaml& time : entry["future"].OneOrMany()) {
    set.future_times.push_back(POSED_TRY(ReadNumber(time, kMoment)));
  }
  set.feet = POSED_TRY(ReadEach(entry["feet"], ReadFoot));
  if (set.features.empty() && set.feet.empty()) {
    return entry.Refuse("motion set {} needs 'feet' or 'features'", Quoted(entry.key()));
  }
  set.locks_feet = POSED_TRY(entry["lock_feet"].Flag(false));
  if (set.locks_feet && std::ranges::none_of(set.feet, [](const written::Foot& foot) {
        return foot.chain.has_value();
      })) {
    return entry["lock_feet"].Refuse("'lock_feet' needs a foot with a 'chain'");
  }
  POSED_TRY(ReadTuning(entry, set));
  return set;
}

}  // namespace posed::character
