// Both ends of a relay: a world tells its followers what it records, and a copy runs that again.

#include <utility>

#include "engine/core/text.h"
#include "engine/record/checkpoint.h"
#include "server/host/world_host.h"

namespace posed {

void WorldHost::Follow(std::weak_ptr<Follower> follower) {
  strand_.Post([this, self = shared_from_this(), follower = std::move(follower)] {
    const std::shared_ptr<Follower> alive = follower.lock();
    if (!alive) return;
    if (const Status open = CheckOpen(); !open) return alive->OnClose(open.error());
    // The recorder names only the assets that it has not named since its last checkpoint.
    simulation_.Checkpoint();
    Store();
    if (!journal_) simulation_.TakeEntries();
    followers_.push_back(follower);
    outbox_.Add([this, self, alive,
                 checkpoint = record::TakeCheckpoint(simulation_.world())](const Status& stored) {
      if (!stored) return alive->OnClose(stored.error());
      const uint64_t tick = Number(checkpoint->state.tick);
      const auto reach = static_cast<uint64_t>(kRecoveredEvents * settings_.tick_rate / kSecond);
      std::vector<WorldEvent> events;
      events_->Read(events_->FirstFrom(Tick{tick - std::min(tick, reach)}),
                    checkpoint->state.next_sequence, events);
      alive->OnStart(checkpoint, std::move(events));
    });
  });
}

void WorldHost::TellFollowers(const std::vector<record::Entry>& entries) {
  outbox_.Add([followers = followers_, entries](const Status& stored) {
    for (const auto& follower : followers) {
      const std::shared_ptr<Follower> alive = follower.lock();
      if (alive) stored ? alive->OnEntries(entries) : alive->OnClose(stored.error());
    }
  });
  std::erase_if(followers_, [](const auto& follower) { return follower.expired(); });
  if (followers_.empty() && !journal_) simulation_.StopRecording();
}

void WorldHost::Feed(std::vector<record::Entry> entries, Callback<void> done) {
  const auto run = [this](std::span<const record::Entry> all) -> Status {
    POSED_TRY(CheckOpen());
    for (const record::Entry& entry : all) {
      const auto* mark = std::get_if<record::TickMark>(&entry);
      if (mark == nullptr) {
        POSED_TRY(simulation_.Repeat(entry));
        continue;
      }
      // The frame waits for its hash as a stored world's does for the disk.
      const uint64_t write = outbox_.NoteWrite();
      RunTick();
      if (simulation_.world().StateHash() != mark->state_hash) {
        return Fail(ErrorCode::kDamaged, "the copy of world {} differs from it at tick {}",
                    Quoted(settings_.name), Number(simulation_.world().tick()));
      }
      outbox_.Advance({write});
    }
    return {};
  };
  strand_.Post(
      [=, this, self = shared_from_this(), entries = std::move(entries), done = std::move(done)] {
        const Status ran = run(entries);
        if (!ran && !closed_) outbox_.Advance({.failure = ran.error()});
        workers_.Post([=] { done(ran); });
      });
}

}  // namespace posed
