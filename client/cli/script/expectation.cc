#include "client/cli/script/expectation.h"

#include <algorithm>

#include <fmt/format.h>

#include "client/cli/fields.h"
#include "client/cli/output/event_text.h"
#include "engine/core/text.h"
#include "posed/client/pose.h"
#include "proto/convert/types.h"

namespace posed::cli {
namespace {

constexpr size_t kEventsShown = 8;

// `read` fills in a new message of type Wanted.
template <typename Wanted>
Result<Pattern> MakePattern(const Handles& handles, const auto& read) {
  MessageReader reader(handles);
  auto wanted = std::make_unique<Wanted>();
  POSED_TRY(read(reader, *wanted));
  return Pattern(std::move(wanted), reader.TakeMentions());
}

template <typename Wanted>
Result<Pattern> PatternOf(const Yaml& yaml, const Handles& handles) {
  return MakePattern<Wanted>(
      handles, [&](MessageReader& reader, Message& out) { return reader.Read(yaml, out); });
}

template <typename Wanted>
Result<Pattern> PatternOfEntries(std::span<const Yaml> entries, const Handles& handles) {
  return MakePattern<Wanted>(handles, [&](MessageReader& reader, Message& out) -> Status {
    for (const Yaml& entry : entries) POSED_TRY(reader.ReadEntry(entry, out));
    return {};
  });
}

Result<double> ReadTolerance(const Yaml& yaml, double fallback) {
  const double tolerance = POSED_TRY(yaml.Number(fallback));
  if (tolerance < 0) return yaml.Mismatch("zero or more");
  return tolerance;
}

Status Judge(const Scene& scene, const Yaml& yaml, const Reading& reading) {
  if (!reading.agrees) {
    return yaml.Refuse("{}: wanted {}, found {}", reading.what, reading.wanted, reading.found);
  }
  scene.agreed(reading);
  return {};
}

Status Judge(const Scene& scene, const Yaml& yaml, std::vector<Reading> readings,
             const std::string& prefix = "") {
  if (readings.empty()) return yaml.Refuse("{} expects nothing", Quoted(yaml.key()));
  for (Reading& reading : readings) {
    reading.what.insert(0, prefix);
    POSED_TRY(Judge(scene, yaml, reading));
  }
  return {};
}

template <typename Item>
std::string ListText(std::span<const Item> items, const auto& text_of) {
  std::vector<std::string> texts;
  for (const Item& item : items.first(std::min(items.size(), kEventsShown)))
    texts.push_back(text_of(item));
  if (items.size() > kEventsShown)
    texts.push_back(fmt::format("{} more", items.size() - kEventsShown));
  return items.empty() ? "none" : fmt::format("[{}]", fmt::join(texts, "; "));
}

Result<v1::Transform> TransformOf(const v1::Pose& pose, v1::Space space, int joint) {
  const std::optional<client::Matrix> matrix = client::JointMatrix(pose, space, joint);
  if (!matrix) return Invalid("the pose lacks joint {}", joint);
  const auto vector = [](const client::Vector& v) { return DVec3(v[0], v[1], v[2]); };
  Transform transform =
      Decompose({Vec3(vector(matrix->x)), Vec3(vector(matrix->y)), Vec3(vector(matrix->z))});
  if (space == v1::SPACE_LOCAL) {  // A matrix forgets which axis was mirrored.
    const float* local = pose.local().data() + joint * client::kLocalNumbers;
    transform.rotation = QuatXyzw(local[3], local[4], local[5], local[6]);
    transform.scale = {local[7], local[8], local[9]};
  }
  v1::Transform message;
  convert::Write(transform, message);
  convert::Write(vector(matrix->origin), *message.mutable_translation());  // In double precision.
  return message;
}

// By its name, or as JOINT:NAME.
Result<int> FindCurve(const Skeleton& skeleton, std::string_view label) {
  std::vector<std::string_view> names;
  std::optional<int> found;
  for (const Curve& curve : skeleton.curves()) {
    names.push_back(curve.name);
    if (label != curve.name && label != skeleton.joints()[curve.joint].name + ":" + curve.name &&
        label != skeleton.path(curve.joint) + ":" + curve.name) {
      continue;
    }
    if (found) return Invalid("several curves are called {}; write JOINT:NAME", Quoted(label));
    found = static_cast<int>(names.size()) - 1;
  }
  if (found) return *found;
  return NotFound("there is no curve {}{}", Quoted(label), Suggestion(label, names));
}

}  // namespace

Result<Expectation> Expectation::Read(const Yaml& yaml, const Handles& handles) {
  POSED_TRY(
      yaml.CheckKeys({"state", "actor", "position", "rotation", "yaw", "local", "model", "world",
                      "curves", "fields", "events", "so_far", "tolerance", "angle_tolerance"}));
  Expectation expectation;
  Tolerance& tolerance = expectation.tolerance_;
  tolerance.number = POSED_TRY(ReadTolerance(yaml["tolerance"], tolerance.number));
  tolerance.degrees = POSED_TRY(ReadTolerance(yaml["angle_tolerance"], tolerance.degrees));
  bool empty = true;
  for (const Yaml& entry : POSED_TRY(yaml.Map())) {
    if (entry.key().ends_with("tolerance")) continue;
    POSED_TRY(expectation.Add(entry, handles));
    empty = false;
  }
  if (empty) return yaml.Refuse("this expects nothing");
  return expectation;
}

Status Expectation::Add(const Yaml& entry, const Handles& handles) {
  const std::string_view key = entry.key();
  // A slip of the indentation must not leave a check that cannot fail.
  if (!entry.present() || (entry.is_map() && entry.Map()->empty()) ||
      (key != "events" && entry.OneOrMany().empty())) {
    return entry.Refuse("{} expects nothing", Quoted(key));
  }
  if (key == "actor" && !entry.is_map())
    return entry.Refuse("an actor's id goes beside 'expect', and not in it");

  if (key == "state" || key == "actor") {
    auto pattern = POSED_TRY(PatternOfEntries<v1::GetActorResponse>({&entry, 1}, handles));
    replies_.push_back({entry, std::move(pattern)});
  } else if (key == "position" || key == "rotation" || key == "yaw") {
    auto pattern = POSED_TRY(PatternOfEntries<v1::Placement>({&entry, 1}, handles));
    placements_.push_back({entry, std::move(pattern)});
  } else if (key == "curves") {
    curves_ = POSED_TRY(entry.Map());
    for (const Yaml& curve : curves_) POSED_TRY(curve.Number());
  } else if (key == "fields") {
    fields_ = POSED_TRY(entry.Map());
  } else if (key == "events") {
    event_list_ = entry;
    for (const Yaml& event : entry.OneOrMany())
      events_.push_back(POSED_TRY(PatternOf<v1::Event>(event, handles)));
  } else if (key == "so_far") {
    for (const Yaml& item : entry.OneOrMany()) {
      const int64_t count = POSED_TRY(item["count"].Integer());
      std::vector<Yaml> entries = POSED_TRY(item.Map());
      std::erase_if(entries, [](const Yaml& one) { return one.key() == "count"; });
      Pattern pattern = POSED_TRY(PatternOfEntries<v1::Event>(entries, handles));
      counts_.push_back({{item, std::move(pattern)}, count});
    }
  } else {
    const v1::Space space = key == "local"   ? v1::SPACE_LOCAL
                            : key == "model" ? v1::SPACE_MODEL
                                             : v1::SPACE_WORLD;
    for (const Yaml& joint : POSED_TRY(entry.Map())) {
      Pattern pattern = POSED_TRY(PatternOf<v1::Transform>(joint, handles));
      joints_.push_back({{joint, std::move(pattern)}, space});
    }
  }
  return {};
}

Status Expectation::Check(const Scene& scene, std::vector<EventCursor>& cursors) const {
  if (event_list_) POSED_TRY(CheckEvents(scene));
  cursors.resize(counts_.size());
  for (size_t i = 0; i < counts_.size(); ++i) POSED_TRY(CheckCount(scene, counts_[i], cursors[i]));
  // Events alone ask nothing of the actor, which may have been despawned.
  if (!replies_.empty() || !placements_.empty() || !fields_.empty()) POSED_TRY(CheckActor(scene));
  if (!joints_.empty() || !curves_.empty()) POSED_TRY(CheckPose(scene));
  return {};
}

Status Expectation::CheckEvents(const Scene& scene) const {
  const std::span<const v1::Event> found(
      std::ranges::lower_bound(scene.events, scene.tick, {}, &v1::Event::tick), scene.events.end());
  const bool agrees =
      std::ranges::equal(events_, found, [&](const Pattern& pattern, const v1::Event& event) {
        return pattern.Matches(event, tolerance_);
      });
  return Judge(
      scene, *event_list_,
      Reading{"events", ListText<Pattern>(events_, std::mem_fn(&Pattern::ToText)),
              ListText(found, [](const v1::Event& event) { return ToText(event); }), agrees});
}

Status Expectation::CheckCount(const Scene& scene, const CountPart& part,
                               EventCursor& cursor) const {
  for (; cursor.read < scene.events.size(); ++cursor.read) {
    if (part.pattern.Matches(scene.events[cursor.read], tolerance_)) ++cursor.matches;
  }
  return Judge(scene, part.yaml,
               Reading{"events so far like " + part.pattern.ToText(), std::to_string(part.count),
                       std::to_string(cursor.matches), cursor.matches == part.count});
}

Status Expectation::CheckActor(const Scene& scene) const {
  const v1::GetActorResponse reply = POSED_TRY(scene.backend.GetActor(scene.actor));
  for (const Part& part : replies_)
    POSED_TRY(Judge(scene, part.yaml, part.pattern.Compare(reply, tolerance_)));
  for (const Part& part : placements_) {
    POSED_TRY(Judge(scene, part.yaml, part.pattern.Compare(reply.actor().placement(), tolerance_)));
  }
  if (fields_.empty()) return {};

  const Skeleton& skeleton = *POSED_TRY(scene.skeleton());
  const auto& values = reply.state().fields();
  for (const Yaml& entry : fields_) {
    const int index = POSED_TRY(Within(entry.place(), FindField(skeleton, entry.key())));
    const v1::Value wanted = POSED_TRY(ReadValue(entry, skeleton.fields()[index].type()));
    const auto found =
        std::ranges::find(values, static_cast<uint32_t>(index), &v1::FieldValue::field);
    POSED_TRY(
        Judge(scene, entry,
              CompareValues(Printable(entry.key()), wanted,
                            found == values.end() ? v1::Value() : found->value(), tolerance_)));
  }
  return {};
}

Status Expectation::CheckPose(const Scene& scene) const {
  const Skeleton& skeleton = *POSED_TRY(scene.skeleton());
  const v1::Pose pose = POSED_TRY(scene.backend.GetPose(scene.actor)).pose();
  for (const JointPart& part : joints_) {
    const int joint = POSED_TRY(Within(part.yaml.place(), skeleton.Find(part.yaml.key())));
    const v1::Transform found = POSED_TRY(TransformOf(pose, part.space, joint));
    const std::string prefix =
        fmt::format("{}.{}.", ShortName(*v1::Space_descriptor()->FindValueByNumber(part.space)),
                    Printable(part.yaml.key()));
    POSED_TRY(Judge(scene, part.yaml, part.pattern.Compare(found, tolerance_), prefix));
  }
  for (const Yaml& entry : curves_) {
    const int curve = POSED_TRY(Within(entry.place(), FindCurve(skeleton, entry.key())));
    if (curve >= pose.curves_size()) return Invalid("the pose lacks curve {}", curve);
    POSED_TRY(Judge(scene, entry,
                    CompareNumbers("curves." + Printable(entry.key()), POSED_TRY(entry.Number()),
                                   pose.curves(curve), tolerance_.number)));
  }
  return {};
}

}  // namespace posed::cli
