#include "server/stream/view.h"

#include <algorithm>
#include <utility>

#include "engine/core/rate.h"

namespace posed {
namespace {

// A candidate is an index into the frame, times two, plus this if it may only stay and not enter.
constexpr uint32_t kOnTheFringe = 1;

// An actor at the centre of an area is sent about this many times as often as one at its edge.
constexpr double kNearToFar = 10;

// One that has yet to enter counts as having waited so many frames already.
constexpr float kHeadStart = 30;

// An unspent budget is kept for this long, or for two frames.
constexpr double kSavingsSeconds = 0.1;

// A view whose cast comes and goes keeps this many schemas that nobody uses.
constexpr size_t kIdleSchemas = 16;

constexpr size_t kRecordHeadBytes = 2;

bool Intersect(std::span<const std::string> own, std::span<const std::string> sorted) {
  return std::ranges::any_of(
      own, [&](const std::string& tag) { return std::ranges::binary_search(sorted, tag); });
}

}  // namespace

View::View(std::optional<uint64_t> first_sequence, std::vector<ActorId> were_in_view)
    : next_sequence_(first_sequence) {
  std::ranges::sort(were_in_view);
  for (const ActorId id : were_in_view) {
    if (seen_.empty() || seen_.back().id != id) seen_.push_back({id});
  }
}

void View::Look(std::shared_ptr<const Interest> interest, std::shared_ptr<PoseCoder> coder) {
  if (interest_ && interest_->bytes_per_second != interest->bytes_per_second) allowance_ = 0;
  interest_ = std::move(interest);
  coder_ = std::move(coder);
  cast_changed_ = true;
}

bool View::Due(const Frame& frame, bool whatever_the_rate) const {
  if (!tick_) return true;
  const uint32_t rate = whatever_the_rate ? 0 : interest_->rate;
  return frame.tick() > *tick_ && (rate == 0 || SlotOf(frame.time(), rate) != SlotOf(time_, rate));
}

Status View::Plan(Round& round) {
  if (next_sequence_ && !interest_->without_events) {
    round.first_sequence = std::min(round.first_sequence, *next_sequence_);
  }
  ListCandidates(round);
  Review(round);
  if (interest_->bytes_per_second != 0) Ration(round);
  for (Seen& seen : seen_) {
    if (seen.fate != Fate::kSent) continue;
    seen.next = POSED_TRY(coder_->Want(*round.frame, seen.index, seen.held.get()));
  }
  return {};
}

// Leaves them sorted in the round's indices.
void View::ListCandidates(Round& round) const {
  const Frame& frame = *round.frame;
  std::vector<uint32_t>& candidates = round.indices;
  candidates.clear();
  if (interest_->everyone() || !interest_->tags.empty()) {
    for (uint32_t index = 0; index < frame.size(); ++index) {
      if (interest_->everyone() || Intersect(frame.actor(index).Tags(), interest_->tags)) {
        candidates.push_back(2 * index);
      }
    }
    if (interest_->everyone()) return;
  }
  for (const ActorId id : interest_->named()) {
    if (const auto index = frame.Find(id)) candidates.push_back(2 * static_cast<uint32_t>(*index));
  }
  if (const std::optional<Area>& area = interest_->area) {
    round.neighbours.clear();
    round.space.Find(area->center, area->radius + area->hysteresis, round.neighbours);
    for (const auto& [index, squared] : round.neighbours) {
      candidates.push_back(2 * index + (squared > area->radius * area->radius ? kOnTheFringe : 0));
    }
  }
  if (interest_->visible) {
    std::erase_if(candidates,
                  [&](uint32_t each) { return interest_->Hides(frame.actor(each / 2).id); });
  }
  std::ranges::sort(candidates);
  const auto repeats = std::ranges::unique(candidates, {}, [](uint32_t each) { return each / 2; });
  candidates.erase(repeats.begin(), repeats.end());
}

// Both lists are in order of id, so one pass finds who stays, who comes and who goes.
void View::Review(Round& round) {
  const Frame& frame = *round.frame;
  const Fate staying = interest_->bytes_per_second != 0 ? Fate::kWaits : Fate::kSent;
  const size_t before = seen_.size();
  size_t old = 0;
  const auto let_go_below = [&](std::optional<ActorId> id) {
    for (; old < before && (!id || seen_[old].id < *id); ++old) {
      Seen& seen = seen_[old];
      const auto index = frame.Find(seen.id);
      seen.index = index ? static_cast<uint32_t>(*index) : kGone;
      const bool lives = index && (!seen.held || seen.generation == frame.actor(*index).generation);
      seen.fate = lives ? Fate::kOutOfInterest : Fate::kDespawned;
    }
  };
  for (const uint32_t candidate : round.indices) {
    const uint32_t index = candidate / 2;
    const ActorView& actor = frame.actor(index);
    let_go_below(actor.id);
    if (old < before && seen_[old].id == actor.id) {
      Seen& seen = seen_[old++];
      // The end of the last actor with this id is news that cannot wait for a turn.
      const bool respawned = seen.held && seen.generation != actor.generation;
      seen.index = index;
      seen.fate = respawned ? Fate::kSent : staying;
    } else if ((candidate & kOnTheFringe) == 0) {
      seen_.push_back({actor.id, index, staying});
    }
  }
  let_go_below(std::nullopt);
  std::ranges::inplace_merge(seen_, seen_.begin() + static_cast<ptrdiff_t>(before), {}, &Seen::id);
}

// Every actor that waits gains priority, and the highest are sent until the budget is spent.
void View::Ration(Round& round) {
  const Frame& frame = *round.frame;
  const uint32_t rate =
      std::min(interest_->rate != 0 ? interest_->rate : UINT32_MAX, round.tick_rate);
  const double most = std::max(kSavingsSeconds, 2.0 / rate) * interest_->bytes_per_second;
  grant_ =
      tick_ ? std::min(most, ToSeconds(frame.time() - time_) * interest_->bytes_per_second) : most;
  allowance_ = std::min(allowance_ + grant_, most);

  std::vector<uint32_t>& waiting = round.indices;
  waiting.clear();
  for (uint32_t i = 0; i < seen_.size(); ++i) {
    Seen& seen = seen_[i];
    if (seen.fate != Fate::kWaits) continue;
    seen.priority +=
        Urgency(frame.actor(seen.index)) * (!seen.held && seen.priority == 0 ? kHeadStart : 1);
    waiting.push_back(i);
  }
  const auto priority = [this](uint32_t i) { return seen_[i].priority; };
  std::ranges::make_heap(waiting, {}, priority);
  for (double left = allowance_; left > 0 && !waiting.empty(); waiting.pop_back()) {
    std::ranges::pop_heap(waiting, {}, priority);
    Seen& seen = seen_[waiting.back()];
    seen.fate = Fate::kSent;
    left -= static_cast<double>(seen.held ? seen.bytes : entry_bytes_);
  }
}

float View::Urgency(const ActorView& actor) const {
  const std::optional<Area>& area = interest_->area;
  if (!area || std::ranges::binary_search(interest_->actors, actor.id)) return 1;
  const double distance = glm::distance(actor.placement.position, area->center);
  const double part = distance < area->radius ? distance / area->radius : 1;
  return static_cast<float>(1 / (1 + (kNearToFar - 1) * part));
}

Parcel View::Write(Round& round) {
  const Frame& frame = *round.frame;
  const uint64_t first_sequence = next_sequence_.value_or(frame.end_sequence());
  next_sequence_ = first_sequence;
  const uint64_t lost = GatherEvents(round);
  WriteRecords(round, std::exchange(was_deaf_, interest_->without_events) || lost > 0);
  tick_ = frame.tick();
  time_ = frame.time();
  next_sequence_ = frame.end_sequence();
  return {frame, round.writer.Finish(), round.events, first_sequence, lost, round.indices};
}

// Leaves in the round's indices the actors whose windows are owed.
void View::WriteRecords(Round& round, bool all_windows) {
  wire::FrameWriter& writer = round.writer;
  writer.Begin(Number(round.frame->tick()), round.frame->time());
  const size_t header_bytes = writer.bytes();
  round.indices.clear();
  for (Seen& seen : seen_) {
    bool enters = false;
    if (seen.fate == Fate::kSent) {
      enters = WriteRecord(seen, writer);
    } else if (seen.leaves() && seen.held) {
      writer.Leave(Number(seen.id), seen.fate == Fate::kDespawned
                                        ? wire::LeaveReason::kDespawned
                                        : wire::LeaveReason::kOutOfInterest);
      cast_changed_ = true;
    }
    const bool owed = enters || (all_windows && seen.held && !seen.leaves());
    if (owed && !interest_->without_events) round.indices.push_back(seen.index);
  }
  record_bytes_ = writer.bytes() - header_bytes;
  std::erase_if(seen_, [](const Seen& seen) { return seen.leaves(); });
  if (std::exchange(cast_changed_, false)) ForgetUnusedSchemas();
}

// Returns whether the actor enters.
bool View::WriteRecord(Seen& seen, wire::FrameWriter& writer) {
  const Snapshot& next = *seen.next;
  const std::span<const uint8_t> body = next.Body(seen.held.get());
  const bool enters = !next.Follows(seen.held.get());
  if (!enters) {
    writer.Update(Number(seen.id), Number(next.tick()) - Number(seen.held->tick()), body);
  } else {
    const auto& [schema, id] = *next.schema();
    const auto place = std::ranges::lower_bound(defined_, id, {}, &NumberedSchema::id);
    if (place == defined_.end() || *place != next.schema()) {
      writer.Define(id, *schema);
      defined_.insert(place, next.schema());
    }
    writer.Enter(Number(seen.id), next.generation(), id, next.tags(), body);
    entry_bytes_ = body.size() + kRecordHeadBytes;
    cast_changed_ = true;
  }
  seen.bytes = static_cast<uint16_t>(std::min<size_t>(body.size() + kRecordHeadBytes, UINT16_MAX));
  seen.priority = 0;
  seen.generation = next.generation();
  coder_->GiveBack(std::exchange(seen.held, std::move(seen.next)));
  return enters;
}

// Into the round's events. Returns how many were lost.
uint64_t View::GatherEvents(Round& round) {
  round.events.clear();
  const uint64_t first = *next_sequence_;
  if (interest_->without_events || first == round.frame->end_sequence()) return 0;
  if (!round.digest) round.digest.emplace(round.log, round.first_sequence, *round.frame);
  EventDigest& digest = *round.digest;
  if (interest_->everyone()) {
    for (const WorldEvent& event : digest.All(first)) round.events.push_back(&event);
    return digest.Lost(first);
  }
  for (const Seen& seen : seen_) {
    if (seen.index != kGone) digest.AddOf(seen.index, first, round.events);
  }
  for (const WorldEvent* event : digest.Strays(first)) {
    if (std::ranges::binary_search(seen_, event->actor, {}, &Seen::id) ||
        std::ranges::binary_search(interest_->named(), event->actor)) {
      round.events.push_back(event);
    }
  }
  if (interest_->visible) {  // A subscriber can claim that anyone was in view.
    std::erase_if(round.events, [&](const auto* event) { return interest_->Hides(event->actor); });
  }
  std::ranges::sort(round.events);  // They lie in one array, in order.
  return digest.Lost(first);
}

void View::ForgetUnusedSchemas() {
  if (defined_.size() <= (forgetful() ? 0 : kIdleSchemas)) return;
  std::erase_if(defined_, [this](const auto& schema) {
    return std::ranges::none_of(
        seen_, [&](const Seen& seen) { return seen.held && seen.held->schema() == schema; });
  });
}

// Events and headers cannot be left out, so they may take no more than half of a frame's share from
// the poses.
void View::Charge(size_t bytes) {
  if (interest_->bytes_per_second == 0) return;
  const auto poses = static_cast<double>(record_bytes_);
  allowance_ -= poses + std::min(static_cast<double>(bytes) - poses, grant_ / 2);
}

bool View::Equals(const View& other) const {
  return coder_ == other.coder_ && defined_ == other.defined_ && *interest_ == *other.interest_;
}

}  // namespace posed
