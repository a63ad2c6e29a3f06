#include "engine/world/archive.h"

#include <bit>
#include <cmath>
#include <cstring>

#include "engine/core/prefetch.h"
#include "engine/graph/hitbox.h"
#include "engine/world/packed_recipe.h"
#include "engine/world/world.h"

namespace posed {
namespace {

static_assert(World::kMaxActors < Grid::kNoRow);

// An allowance is cut down to size on one tick in so many, if it has become this much too large.
constexpr uint64_t kReviewTicks = 64;
constexpr float kTooLoose = 1.3F;

// Of a grid, and of an actor in it, in typical radii.
constexpr double kCellSize = 2;
constexpr float kLargestRadius = 2;
constexpr double kLongestStride = 1;

constexpr size_t kRowsAhead = 4;

// With room to spare, so that the next tick that is like this one finds enough.
size_t Roomy(size_t count) { return count + count / 24; }

// `items` is left empty. It gives memory back once a crowd has gone.
template <typename T>
void MakeRoom(std::vector<T>& items, size_t count) {
  if (items.capacity() < count || items.capacity() > 2 * count + 64) {
    items = std::vector<T>();
    items.reserve(Roomy(count));
  }
  items.clear();
}

float RadiusOf(const Character& character, const Allowance& allowance) {
  return character.hitboxes().Radius(allowance.strain) * allowance.scale;
}

// A little more than is needed, so that it seldom has to grow.
Allowance Granted(Allowance needed, const Character& character) {
  needed.strain.slide += 0.08F * (character.hitboxes().radius_at_rest + needed.strain.slide);
  needed.strain.swell += needed.strain.swell > 1e-3F ? 0.05F : 1e-3F;
  return needed;
}

}  // namespace

Allowance Union(const Allowance& a, const Allowance& b) {
  return {std::max(a.scale, b.scale),
          {std::max(a.strain.slide, b.strain.slide), std::max(a.strain.swell, b.strain.swell)}};
}

Placement Slice::PlacementOf(uint32_t row) const {
  std::array<std::byte, sizeof(Quat)> rotation;
  std::memcpy(rotation.data(), &packed[rows[row].first_byte], sizeof(Quat));
  return {rows[row].position, std::bit_cast<Quat>(rotation), rows[row].scale};
}

std::span<const std::byte> Slice::RecipeOf(uint32_t row) const {
  const size_t end = row + 1 < rows.size() ? rows[row + 1].first_byte : packed_size;
  return std::span(packed.get(), end).subspan(rows[row].first_byte + sizeof(Quat));
}

size_t Slice::bytes() const {
  return sizeof(*this) + rows.capacity() * sizeof(Row) + packed_room +
         (grid.first_rows.capacity() + giants.capacity()) * sizeof(uint32_t) +
         leapt.capacity() * sizeof(ActorId);
}

// Fills one slice, walking beside the rows of the tick before.
class Archive::Recorder {
 public:
  Recorder(Archive& archive, const Frame& frame, Slice& slice)
      : archive_(&archive), slice_(&slice), tick_(Number(frame.tick())), actors_(frame.size()) {
    if (!archive.empty()) before_ = archive.at(archive.latest()).rows;
    MakeRoom(slice.rows, actors_);
    slice.packed_size = 0;
    if (slice.packed_room < archive.most_packed_ ||
        slice.packed_room > 2 * archive.most_packed_ + 4096) {
      Reallocate(Roomy(archive.most_packed_));
    }

    const int bits = static_cast<int>(std::bit_width(actors_ * 2 / 3));
    slice.grid.x_bits = (bits + 1) / 2;
    slice.grid.z_bits = bits / 2;
    MakeRoom(slice.grid.first_rows, size_t{1} << bits);
    slice.grid.first_rows.resize(size_t{1} << bits, Grid::kNoRow);
    if (before_.empty() && actors_ > 0) {
      const ActorView& first = frame.actor(0);
      archive.typical_radius_ = RadiusOf(*first.character, {first.placement.scale});
    }
    typical_ = std::clamp(archive.typical_radius_, 1e-3F, 1e12F);
    slice.grid.cells_per_metre = 1 / (kCellSize * typical_);
    slice.giants.clear();
    slice.leapt.clear();
    slice.leapt.reserve(std::max(actors_ / 8, std::min<size_t>(actors_, 16)));
  }

  void Add(const ActorView& actor, const Recipe& recipe) {
    Slice& slice = *slice_;
    const auto index = static_cast<uint32_t>(slice.rows.size());
    const size_t first_byte = slice.packed_size;
    const size_t needed = first_byte + sizeof(Quat) + MostPackedBytes(recipe);
    if (needed > slice.packed_room) [[unlikely]] {
      // As if the actors to come were like those so far, within reason.
      const size_t rest = std::min(first_byte / std::max(index, 1U) * (actors_ - index), needed);
      Reallocate(Roomy(needed + rest));
    }
    most_needed_ = std::max(most_needed_, needed);
    std::byte* out = &slice.packed[first_byte];
    std::memcpy(out, &actor.placement.rotation, sizeof(Quat));
    out += sizeof(Quat);
    const Strain strain =
        Pack(recipe, actor.character->hitboxes().gauge, archive_->keepsakes_, out);
    slice.packed_size = out - slice.packed.get();

    const DVec3 position = actor.placement.position;
    const uint32_t member = MemberFor(actor, {actor.placement.scale, strain});
    const float radius = archive_->members_[member].radius;
    radius_bits_ += std::bit_cast<uint32_t>(std::min(radius, 1e12F));
    uint32_t next = Grid::kNoRow;
    if (radius <= kLargestRadius * typical_) {
      Grid& grid = slice.grid;
      next = std::exchange(grid.first_rows[grid.Cell(grid.Line(position.x), grid.Line(position.z))],
                           index);
      low_ = glm::min(low_, position);
      high_ = glm::max(high_, position);
      radius_ = std::max(radius_, radius);
    } else {
      slice.giants.push_back(index);
    }
    slice.rows.push_back({position, actor.placement.scale, member, first_byte, next});
  }

  void Finish() {
    for (const Slice::Row& gone : before_) archive_->End(gone.member, tick_);
    slice_->low = low_;
    slice_->high = high_;
    slice_->radius = radius_;
    slice_->stride = std::sqrt(stride_squared_);
    // A float's bits are close to its logarithm, so this is close to the geometric mean.
    if (actors_ > 0) {
      archive_->typical_radius_ =
          std::bit_cast<float>(static_cast<uint32_t>(radius_bits_ / actors_));
    }
    size_t& most = archive_->most_packed_;
    most = std::max(most_needed_, most_needed_ < most / 2 ? most / 2 : most - most / 4096);
  }

 private:
  void Reallocate(size_t room) {
    auto packed = std::make_unique_for_overwrite<std::byte[]>(room);
    std::copy_n(slice_->packed.get(), slice_->packed_size, packed.get());
    slice_->packed = std::move(packed);
    slice_->packed_room = room;
  }

  uint32_t MemberFor(const ActorView& actor, const Allowance& needed) {
    const std::vector<Member>& members = archive_->members_;
    // Members are recycled, so they lie in no order.
    if (before_.size() > kRowsAhead) Prefetch<Member>({&members[before_[kRowsAhead].member], 1});
    for (; !before_.empty() && members[before_[0].member].id < actor.id;
         before_ = before_.subspan(1)) {
      archive_->End(before_[0].member, tick_);
    }
    if (before_.empty() || members[before_[0].member].id != actor.id) {
      return Admit(actor, Granted(needed, *actor.character));
    }
    const Slice::Row& row = before_[0];
    before_ = before_.subspan(1);
    const Member& was = members[row.member];
    const bool continues = was.ContinuesAs(actor);
    const bool fits = was.allowance.Covers(needed);
    if (continues) {
      const DVec3 step = actor.placement.position - row.position;
      const double squared = glm::dot(step, step);
      if (fits && squared <= kLongestStride * kLongestStride * typical_ * typical_) {
        stride_squared_ = std::max(stride_squared_, squared);
      } else {
        slice_->leapt.push_back(actor.id);
      }
    }
    const bool loose = (tick_ + Number(actor.id)) % kReviewTicks == 0 &&
                       was.radius > kTooLoose * RadiusOf(*actor.character, needed);
    if (continues && fits && !loose && was.character == actor.character && was.tags == actor.tags) {
      return row.member;
    }
    // Unless it leapt, it may not come to need more than it had.
    Allowance allowance = Granted(needed, *actor.character);
    if (continues && fits && !(loose && was.allowance.Covers(allowance))) allowance = was.allowance;
    archive_->End(row.member, tick_);
    return Admit(actor, allowance);
  }

  uint32_t Admit(const ActorView& actor, const Allowance& allowance) {
    return archive_->Admit({actor.id, actor.generation, actor.character, actor.tags,
                            actor.teleports, allowance, RadiusOf(*actor.character, allowance)});
  }

  Archive* archive_;
  Slice* slice_;
  uint64_t tick_;
  size_t actors_;
  std::span<const Slice::Row> before_;  // Those that are still to come.
  float typical_ = 0;
  DVec3 low_{HUGE_VAL};
  DVec3 high_{-HUGE_VAL};
  float radius_ = 0;
  double stride_squared_ = 0;
  uint64_t radius_bits_ = 0;
  size_t most_needed_ = 0;
};

Archive::Archive(uint32_t tick_rate, Time length, size_t max_bytes)
    : tick_rate_(tick_rate),
      length_(length),
      max_bytes_(max_bytes),
      ring_((length * tick_rate + kSecond - Time(1)) / kSecond + 1) {}

void Archive::Record(const Frame& frame) {
  const uint64_t tick = Number(frame.tick());
  if (empty()) oldest_ = tick;
  keepsakes_.BeginTick(tick, oldest_);
  std::unique_ptr<Slice> slice = spare_ ? std::move(spare_) : std::make_unique<Slice>();
  Recorder recorder(*this, frame, *slice);
  for (const Frame::Chunk& chunk : frame.chunks()) {
    keepsakes_.Keep(chunk.recipes.kept());
    for (size_t i = 0; i < chunk.actors.size(); ++i)
      recorder.Add(chunk.actors[i], chunk.recipes[i]);
  }
  recorder.Finish();

  if (count_ == ring_.size()) {
    DropOldest();
    cut_short_ = false;
  }
  const size_t added = slice->bytes();
  slice_bytes_ += added;
  ring_[tick % ring_.size()] = std::move(slice);
  ++count_;
  // The next tick will need a slice too, whether or not there is a spare now.
  while (count_ > 1 && bytes() + (spare_ ? 0 : added) > max_bytes_) {
    DropOldest();
    cut_short_ = true;
  }
  while (first_ended_ != kNobody && members_[first_ended_].end_tick <= oldest_) {
    free_members_.push_back(first_ended_);
    members_[first_ended_].tags.reset();
    first_ended_ = members_[first_ended_].next_ended;
  }
}

size_t Archive::bytes() const {
  return sizeof(*this) + ring_.size() * sizeof(void*) + slice_bytes_ +
         (spare_ ? spare_->bytes() : 0) +
         members_.capacity() * (sizeof(Member) + sizeof(uint32_t)) + keepsakes_.bytes();
}

std::optional<uint32_t> Archive::Find(const Slice& slice, ActorId id, uint32_t guess) const {
  if (guess < slice.rows.size() && member(slice, guess).id == id) return guess;
  const auto id_of = [&](const Slice::Row& row) { return members_[row.member].id; };
  const auto found = std::ranges::lower_bound(slice.rows, id, {}, id_of);
  if (found == slice.rows.end() || id_of(*found) != id) return std::nullopt;
  return static_cast<uint32_t>(found - slice.rows.begin());
}

uint32_t Archive::Admit(Member member) {
  if (free_members_.empty()) {
    members_.push_back(std::move(member));
    free_members_.reserve(members_.capacity());
    return static_cast<uint32_t>(members_.size() - 1);
  }
  const uint32_t index = free_members_.back();
  free_members_.pop_back();
  members_[index] = std::move(member);
  return index;
}

void Archive::End(uint32_t member, uint64_t tick) {
  members_[member].end_tick = tick;
  members_[member].next_ended = kNobody;
  (first_ended_ == kNobody ? first_ended_ : members_[last_ended_].next_ended) = member;
  last_ended_ = member;
}

void Archive::DropOldest() {
  spare_ = std::move(ring_[oldest_ % ring_.size()]);
  slice_bytes_ -= spare_->bytes();
  ++oldest_;
  --count_;
}

}  // namespace posed
