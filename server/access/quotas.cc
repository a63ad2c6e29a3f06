#include "server/access/quotas.h"

#include <algorithm>

#include "engine/core/text.h"
#include "server/host/counters.h"

namespace posed {
namespace {

Loan TakeOneOf(std::atomic<size_t>& taken, size_t most) {
  if (++taken > most) {
    --taken;
    return nullptr;
  }
  ++counters.connections;
  return LoanUntil([&taken] {
    --taken;
    --counters.connections;
  });
}

}  // namespace

ConnectionQuota::Place ConnectionQuota::Take() {
  if (Loan hold = TakeOneOf(welcomed_, most_)) return {std::move(hold), true};
  counters.NoteRefusal(Counters::Limit::kConnections);
  return {TakeOneOf(turned_away_, kMaxTurnedAway), false};
}

Error ConnectionQuota::refusal() const {
  return OverLimit("this port has its limit of {} connections; try again later", most_).value();
}

Result<Loan> StreamQuota::Take(const std::string& subject) {
  const std::scoped_lock lock(mutex_);
  const auto own = by_subject_.find(subject);
  if (!subject.empty() && own != by_subject_.end() && own->second >= most_of_one_) {
    counters.NoteRefusal(Counters::Limit::kStreams);
    return OverLimit("{} has its limit of {} streams (--max-subject-streams); close one",
                     Quoted(subject), most_of_one_);
  }
  if (open_ >= most_) {
    counters.NoteRefusal(Counters::Limit::kStreams);
    return OverLimit("the daemon has its limit of {} streams (--max-streams); try again later",
                     most_);
  }
  ++open_;
  ++by_subject_[subject];
  ++counters.streams;
  return LoanUntil([this, subject] {
    const std::scoped_lock again(mutex_);
    --open_;
    if (--by_subject_[subject] == 0) by_subject_.erase(subject);
    --counters.streams;
  });
}

Status CommandQuota::Spend(const std::string& caller, size_t commands, WallClock::time_point now) {
  using Seconds = std::chrono::duration<double>;
  constexpr std::chrono::seconds kLead{1};
  const std::scoped_lock lock(mutex_);
  if (paid_off_.size() >= tidy_at_) {
    std::erase_if(paid_off_, [&](const auto& entry) { return entry.second <= now; });
    tidy_at_ = std::max(kFewCallers, 2 * paid_off_.size());
  }
  WallClock::time_point& paid_off = paid_off_[caller];
  paid_off = std::max(paid_off, now);
  if (paid_off - now >= kLead) {
    counters.NoteRefusal(Counters::Limit::kCommandRate);
    return OverLimit("a caller may send {} commands a second (--max-command-rate); wait {:.3f} s",
                     rate_, Seconds(paid_off - now - kLead).count() + 0.001);
  }
  paid_off +=
      std::chrono::ceil<WallClock::duration>(Seconds(static_cast<double>(commands) / rate_));
  return {};
}

}  // namespace posed
