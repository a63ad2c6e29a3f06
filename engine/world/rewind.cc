#include "engine/world/rewind.h"

#include <algorithm>
#include <cmath>

#include <glm/gtc/quaternion.hpp>

#include "engine/core/rate.h"
#include "engine/graph/hitbox.h"

namespace posed {
namespace {

// Whether a stream takes this tick: it is the first of its slot.
bool Carried(uint64_t tick, uint32_t tick_rate, uint32_t stream_rate) {
  if (stream_rate == 0 || tick == 0) return true;
  const auto slot = [&](uint64_t number) {
    const auto ticks = static_cast<int64_t>(number);
    return SlotOf(kSecond * (ticks / tick_rate) + kSecond * (ticks % tick_rate) / tick_rate,
                  stream_rate);
  };
  return slot(tick) != slot(tick - 1);
}

std::string Kept(const Archive& archive) {
  std::string kept =
      fmt::format("the history holds ticks {} to {}", archive.oldest(), archive.latest());
  if (!archive.cut_short()) return kept;
  return fmt::format("{}, which is all that fits in its {} MiB", kept, archive.max_bytes() >> 20);
}

bool HasAny(std::span<const std::string> tags, const std::vector<std::string>& sorted) {
  return !sorted.empty() && std::ranges::any_of(tags, [&](const std::string& tag) {
    return std::ranges::binary_search(sorted, tag);
  });
}

std::span<const std::string> TagsOf(const Member& actor) {
  return actor.tags ? std::span(*actor.tags) : std::span<const std::string>();
}

// A search's memory. A row has been given if its mark is the current one.
struct Scratch {
  std::vector<uint32_t> marks;
  uint32_t mark = 0;
  std::vector<Sighting> found;
};
thread_local Scratch scratch;

template <typename Value, typename Number>
Value Lerp(const Value& a, const Value& b, Number fraction) {
  return a + (b - a) * fraction;
}

}  // namespace

Status Spend(QueryBudget& budget, int64_t work) {
  budget.left -= work;
  if (budget.left >= 0) return {};
  return OverLimit(
      "the queries of this call reach too many actors; use smaller shapes, shorter rays or fewer "
      "queries");
}

Result<Stage> Stage::At(const Archive& archive, double tick, uint32_t stream_rate, bool onward) {
  if (archive.empty()) return Fail(ErrorCode::kOutOfRange, "the history holds no tick yet");
  if (tick > static_cast<double>(archive.latest())) {
    return Fail(ErrorCode::kOutOfRange, "tick {} has not come yet; {}", tick, Kept(archive));
  }
  if (!(tick >= static_cast<double>(archive.oldest()))) {
    return Fail(ErrorCode::kOutOfRange, "tick {} has expired; {}", tick, Kept(archive));
  }
  const auto carried = [&](uint64_t n) { return Carried(n, archive.tick_rate(), stream_rate); };
  const uint64_t whole =
      std::clamp(static_cast<uint64_t>(tick), archive.oldest(), archive.latest());
  uint64_t earlier = whole;
  while (!carried(earlier)) --earlier;
  if (earlier < archive.oldest()) {
    return Fail(ErrorCode::kOutOfRange,
                "a stream at {} frames a second draws tick {} from tick {}, which has expired; {}",
                stream_rate, tick, earlier, Kept(archive));
  }
  if (!onward && tick == static_cast<double>(earlier)) return Stage(archive, earlier, earlier);
  uint64_t later = whole + 1;
  while (!carried(later)) ++later;
  return Stage(archive, earlier, later <= archive.latest() ? later : earlier);
}

double Stage::FractionOf(double tick) const {
  if (later_ == earlier_) return 0;
  return (tick - static_cast<double>(earlier_)) / static_cast<double>(later_ - earlier_);
}

Sighting Stage::See(uint32_t row) const {
  const Member& member = archive_->member(earlier(), row);
  const DVec3 position = earlier().rows[row].position;
  Sighting sighting{&member, row, std::nullopt, position, position, member.radius};
  if (later_ == earlier_) return sighting;
  const std::optional<uint32_t> later_row = archive_->Find(later(), member.id, row);
  if (!later_row) return sighting;
  const Member& next = archive_->member(later(), *later_row);
  if (!member.ContinuesAs(next)) return sighting;
  sighting.later_row = later_row;
  sighting.to = later().rows[*later_row].position;
  if (!member.allowance.Covers(next.allowance)) {
    const Allowance both = Union(member.allowance, next.allowance);
    sighting.radius = member.character->hitboxes().Radius(both.strain) * both.scale;
  }
  return sighting;
}

Result<Sighting> Stage::Find(ActorId id) const {
  if (const std::optional<uint32_t> row = archive_->Find(earlier(), id)) return See(*row);
  return NotFound("there was no actor {} on tick {}", Number(id), earlier_);
}

Search::Search(const Stage& stage, const query::Filter& filter, QueryBudget& budget)
    : stage_(&stage), filter_(&filter), budget_(&budget), margin_(stage.earlier().radius) {
  for (uint64_t tick = stage.earlier_tick() + 1; tick <= stage.later_tick(); ++tick) {
    margin_ += stage.archive().at(tick).stride;
  }
  scratch.marks.resize(std::max(scratch.marks.size(), stage.earlier().rows.size()));
  if (++scratch.mark == 0) {
    std::ranges::fill(scratch.marks, 0);
    scratch.mark = 1;
  }
}

bool Search::Claim(uint32_t row) const {
  return std::exchange(scratch.marks[row], scratch.mark) != scratch.mark;
}

void Search::Give(uint32_t row) {
  const Member& member = stage_->archive().member(stage_->earlier(), row);
  if (member.character->hitboxes().all.empty() || !Admits(*filter_, member)) return;
  scratch.found.push_back(stage_->See(row));
}

int64_t Search::GiveOutliers() {
  const Slice& slice = stage_->earlier();
  int64_t work = std::ssize(slice.giants);
  for (const uint32_t row : slice.giants) {
    if (Claim(row)) Give(row);
  }
  for (uint64_t tick = stage_->earlier_tick() + 1; tick <= stage_->later_tick(); ++tick) {
    for (const ActorId id : stage_->archive().at(tick).leapt) {
      const std::optional<uint32_t> row = stage_->archive().Find(slice, id);
      if (row && Claim(*row)) Give(*row);
      ++work;
    }
    if (work > budget_->left) break;
  }
  return work;
}

Result<std::span<const Sighting>> Search::Near(const Shape& probe, DVec3 low, DVec3 high) {
  scratch.found.clear();
  int64_t work = std::exchange(started_, true) ? 0 : GiveOutliers();
  const Slice& slice = stage_->earlier();
  const Grid& grid = slice.grid;
  low = glm::max(low - margin_, slice.low);
  high = glm::min(high + margin_, slice.high);
  if (low.x <= high.x && low.y <= high.y && low.z <= high.z) {
    const int64_t first_x = grid.Line(low.x);
    const int64_t first_z = grid.Line(low.z);
    const int64_t across = std::min(grid.Line(high.x) - first_x + 1, int64_t{1} << grid.x_bits);
    const int64_t along = std::min(grid.Line(high.z) - first_z + 1, int64_t{1} << grid.z_bits);
    exhausted_ = across * along == std::ssize(grid.first_rows);
    int64_t looked = across * along;
    for (int64_t z = first_z; z < first_z + along; ++z) {
      for (int64_t x = first_x; x < first_x + across; ++x) {
        for (uint32_t row = grid.first_rows[grid.Cell(x, z)]; row != Grid::kNoRow;
             row = slice.rows[row].next_in_cell) {
          ++looked;
          if (Claim(row) && Closest(slice.rows[row].position, probe).distance <= margin_) Give(row);
        }
      }
    }
    work += looked / 4;
  }
  POSED_TRY(Spend(*budget_, 1 + work + std::ssize(scratch.found)));
  return scratch.found;
}

Result<std::span<const Sighting>> Search::Near(const Shape& probe) {
  if (const auto* capsule = std::get_if<shape::Capsule>(&probe)) {
    return Near(probe, glm::min(capsule->from, capsule->to) - capsule->radius,
                glm::max(capsule->from, capsule->to) + capsule->radius);
  }
  const Ball around = BallAround(probe);
  return Near(probe, around.center - around.radius, around.center + around.radius);
}

Result<std::span<const Sighting>> Search::Everybody() {
  scratch.found.clear();
  POSED_TRY(Spend(*budget_, 2 * std::ssize(stage_->earlier().rows)));
  for (uint32_t row = 0; row < stage_->earlier().rows.size(); ++row) {
    if (Claim(row)) Give(row);
  }
  exhausted_ = true;
  return scratch.found;
}

bool Admits(const query::Filter& filter, const Member& actor) {
  return !std::ranges::binary_search(filter.ignore, actor.id) &&
         (filter.actor_tags.empty() || HasAny(TagsOf(actor), filter.actor_tags)) &&
         !HasAny(TagsOf(actor), filter.without_actor_tags);
}

bool Admits(const query::Filter& filter, const Hitbox& hitbox) {
  return (filter.hitbox_tags.empty() || HasAny(hitbox.tags, filter.hitbox_tags)) &&
         !HasAny(hitbox.tags, filter.without_hitbox_tags);
}

Status Figure::Load(const Stage& stage, const Sighting& sighting, QueryBudget& budget) {
  member_ = sighting.member;
  moves_ = sighting.later_row.has_value();
  POSED_TRY(Spend(budget, work() * (moves_ ? 4 : 2)));
  Evaluate(stage, stage.earlier(), sighting.row, true, from_);
  if (moves_) Evaluate(stage, stage.later(), *sighting.later_row, false, to_);
  MoveTo(0);
  return {};
}

void Figure::Evaluate(const Stage& stage, const Slice& slice, uint32_t row, bool to_model,
                      Key& key) {
  const Skeleton& skeleton = member_->character->skeleton();
  key.placement = slice.PlacementOf(row);
  key.pose.local.resize(skeleton.joint_count());
  key.pose.model.resize(to_model ? skeleton.joint_count() : 0);
  key.pose.curves.resize(skeleton.curve_count());
  evaluator_.Evaluate(unpacker_.Unpack(slice.RecipeOf(row), skeleton, stage.archive().keepsakes()),
                      {key.pose.local, key.pose.model, key.pose.curves});
}

void Figure::MoveTo(double fraction) {
  if (!moves_ || fraction == 0) {
    placement_ = from_.placement;
    shown_ = &from_.pose;
    return;
  }
  const auto narrow = static_cast<float>(fraction);
  placement_ = {Lerp(from_.placement.position, to_.placement.position, fraction),
                Nlerp(from_.placement.rotation, to_.placement.rotation, narrow),
                Lerp(from_.placement.scale, to_.placement.scale, narrow)};
  const Pose& a = from_.pose;
  const Pose& b = to_.pose;
  between_.local.resize(a.local.size());
  between_.model.resize(a.local.size());
  between_.curves.resize(a.curves.size());
  for (size_t i = 0; i < a.local.size(); ++i) {
    between_.local[i] = {Lerp(a.local[i].translation, b.local[i].translation, narrow),
                         Nlerp(a.local[i].rotation, b.local[i].rotation, narrow),
                         Lerp(a.local[i].scale, b.local[i].scale, narrow)};
  }
  for (size_t i = 0; i < a.curves.size(); ++i) {
    between_.curves[i] = Lerp(a.curves[i], b.curves[i], narrow);
  }
  member_->character->skeleton().ToModel(between_.local, between_.model);
  shown_ = &between_;
}

int64_t Figure::work() const {
  const Character& character = *member_->character;
  return 8 + character.skeleton().joint_count() + character.skeleton().curve_count() / 8 +
         std::ssize(character.hitboxes().all);
}

RewoundActor Figure::Who() const {
  return {member_->id, member_->generation, member_->character, placement_, TagsOf(*member_)};
}

std::span<const PlacedHitbox> Figure::PlaceHitboxes() {
  placed_.clear();
  for (const Hitbox& hitbox : member_->character->hitboxes().all) {
    placed_.push_back({&hitbox, hitbox.Place(shown_->model[hitbox.joint], placement_)});
  }
  return placed_;
}

std::span<const PlacedHitbox> Figure::PlaceHitboxes(const query::Filter& filter) {
  PlaceHitboxes();
  std::erase_if(placed_, [&](const PlacedHitbox& placed) {
    return !Admits(filter, *placed.hitbox) || !HasSubstance(placed.shape);
  });
  return placed_;
}

WorldTransform Figure::Locate(int joint, const Transform& offset) const {
  const Affine model = shown_->model[joint] * ToAffine(offset);
  const Transform parts = Decompose(model);
  return {placement_.Point(model.origin), placement_.rotation * parts.rotation,
          parts.scale * placement_.scale};
}

}  // namespace posed
