#include "server/cluster/relays.h"

#include <spdlog/spdlog.h>

#include "engine/core/text.h"
#include "engine/record/checkpoint.h"
#include "server/host/wait_for.h"

namespace posed {
namespace {

// Spectators come and go, and a new copy costs its owner a checkpoint.
constexpr std::chrono::seconds kRelayLingers{5};

Error Unrelayed(std::string_view name, std::string_view why) {
  return {ErrorCode::kUnavailable, fmt::format("world {} is not relayed: {}", Quoted(name), why)};
}

}  // namespace

void Relays::Find(const std::string& name, const std::string& owner, uint64_t epoch,
                  WorldHost::Callback<Host> done) {
  std::unique_lock lock(mutex_);
  Relay* relay = FindLocked(name);
  if (closed_ || (relay != nullptr && relay->host)) {
    const auto found = closed_
                           ? Result<Host>(Failure(Unrelayed(name, "the daemon is shutting down")))
                           : Lend(*relay);
    lock.unlock();
    return done(found);
  }
  if (relay == nullptr) {
    relay = &relays_.emplace_back(Relay{name, epoch});
    relay->thread =
        std::jthread([=, this](const std::stop_token& stop) { Run(*relay, owner, stop); });
  }
  relay->waiting.push_back(std::move(done));
}

Relays::Host Relays::Running(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  const Relay* relay = FindLocked(name);
  return relay != nullptr ? relay->host : nullptr;
}

size_t Relays::size() const {
  const std::scoped_lock lock(mutex_);
  return relays_.size();
}

void Relays::Review(bool serving) {
  const std::scoped_lock lock(mutex_);
  relays_.remove_if([](const Relay& relay) { return relay.ended; });
  for (Relay& relay : relays_) {
    const std::string& name = relay.name;
    if (!relay.lent.expired() || !relay.waiting.empty()) relay.last_wanted = WallClock::now();
    const auto reason = parts_.roster.Read([&](const Roll& roll) -> std::optional<Error> {
      const auto owner = roll.owners.find(name);
      if (!serving) return Unrelayed(name, "this daemon has lost sight of etcd");
      if (owner == roll.owners.end() && !roll.stored.contains(name) && roll.whole) {
        return NotFound("world {} was deleted", Quoted(name)).value();
      }
      if (owner == roll.owners.end() || owner->second.epoch != relay.epoch) {
        return Unrelayed(name, "it is moving");
      }
      if (WallClock::now() - relay.last_wanted < kRelayLingers) return std::nullopt;
      return Unrelayed(name, "nobody is watching");
    });
    if (reason) End(relay, *reason);
  }
}

void Relays::Close() {
  std::list<Relay> joined_last;
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  for (Relay& relay : relays_) End(relay, Unrelayed(relay.name, "the daemon is shutting down"));
  joined_last.swap(relays_);
}

Relays::Relay* Relays::FindLocked(const std::string& name) {
  const auto found = std::ranges::find_if(
      relays_, [&](const Relay& relay) { return relay.name == name && !relay.ending; });
  return found != relays_.end() ? &*found : nullptr;
}

// The same host, under a count of its own.
Relays::Host Relays::Lend(Relay& relay) {
  Host lent = relay.lent.lock();
  if (!lent) relay.lent = lent = Host(std::make_shared<Host>(relay.host), relay.host.get());
  return lent;
}

void Relays::End(Relay& relay, Error reason) {
  if (!relay.ending) relay.ending = std::move(reason);
  relay.thread.request_stop();
}

void Relays::Run(Relay& relay, const std::string& owner, const std::stop_token& stop) {
  Status taken;
  const Status followed = parts_.peers.Call(owner, [&](Peers::Stub& stub, auto& context) {
    const std::stop_callback cancel(stop, [&] { context.TryCancel(); });
    peer::v1::FollowRequest request;
    request.set_world(relay.name);
    const auto stream = stub.Follow(&context, request);
    record::Feed feed(parts_.assets.AtHand());
    for (peer::v1::FollowResponse message; stream->Read(&message);) {
      if (taken) taken = Within("relaying world " + Quoted(relay.name), Take(relay, feed, message));
      if (!taken) context.TryCancel();
    }
    return stream->Finish();
  });

  std::unique_lock lock(mutex_);
  End(relay, !taken      ? taken.error()
             : !followed ? followed.error()
                         : Unrelayed(relay.name, "its owner has hung up"));
  const Error reason = *relay.ending;
  const auto waiting = std::exchange(relay.waiting, {});
  const Host host = std::exchange(relay.host, nullptr);
  lock.unlock();
  if (host || !taken)
    spdlog::log(taken ? spdlog::level::info : spdlog::level::err, "{}", reason.message);
  if (host) static_cast<void>(WaitFor<Tick>([&](const auto& done) { host->Close(reason, done); }));
  for (const auto& done : waiting) done(Failure(reason));
  lock.lock();
  relay.ended = true;
}

// Only its own thread sets a relay's host.
Status Relays::Take(Relay& relay, record::Feed& feed, const peer::v1::FollowResponse& message) {
  std::vector<record::Entry> entries = POSED_TRY(feed.Read(message.blocks()));
  const auto run = [&] {
    return WaitFor<void>([&](const auto& done) { relay.host->Feed(std::move(entries), done); });
  };
  if (relay.host) return run();
  if (entries.empty()) return Invalid("its stream does not start with a checkpoint");
  const std::vector<WorldEvent> events = POSED_TRY(record::UnpackEvents(message.events()));
  WorldSeed seed = RelayedWorld(
      feed.header(), *std::get<std::shared_ptr<const record::Checkpoint>>(entries[0]), events);
  seed.tenure.epoch = message.epoch();
  spdlog::info("world {} is relayed from tick {}", Quoted(relay.name),
               Number(seed.simulation.world().tick()));

  std::unique_lock lock(mutex_);
  relay.host = WorldHost::Start(std::move(seed), parts_.threads, nullptr);
  const Host lent = Lend(relay);
  const auto waiting = std::exchange(relay.waiting, {});
  lock.unlock();
  for (const auto& done : waiting) done(lent);
  entries.erase(entries.begin());
  return run();
}

}  // namespace posed
