#include "server/rpc/directory.h"

#include <future>
#include <thread>

#include "engine/core/text.h"
#include "server/cluster/cluster.h"
#include "server/cluster/placement.h"
#include "server/host/counters.h"
#include "server/rpc/paging.h"
#include "server/rpc/world_messages.h"

namespace posed {
namespace {

constexpr std::chrono::seconds kPeerDescribesWithin{1};
constexpr std::chrono::seconds kPeerChangesWithin{10};
constexpr std::chrono::milliseconds kDeleteAgainAfter{100};

Failure Homeless(std::string_view name) {
  return Fail(ErrorCode::kUnavailable, "world {} is between daemons; try again", Quoted(name));
}

}  // namespace

Status Directory::CheckServing() const {
  return cluster_ != nullptr ? cluster_->CheckServing() : Status();
}

Directory::Sighting Directory::Find(const std::string& name, bool or_copy) const {
  Result<Host> here = worlds_.Find(name);
  if (cluster_ == nullptr) return {std::move(here)};
  if (here) return {here, false, address_.ToString(), (*here)->epoch()};
  const std::optional<Roll::Owner> owner = cluster_->OwnerOf(name);
  if (!owner) return {std::move(here)};
  if (owner->member == cluster_->self()) {
    const std::optional<Error> trouble = cluster_->holdings().TroubleOf(name);
    return {trouble ? Failure(*trouble) : Homeless(name), !trouble};
  }
  const std::string address = cluster_->AddressOf(owner->member);
  if (Relays* relays = cluster_->relays(); or_copy && relays != nullptr) {
    if (Host copy = relays->Running(name)) return {std::move(copy), false, address, owner->epoch};
  }
  if (address.empty()) return {Homeless(name), true};
  return {Fail(ErrorCode::kUnavailable, "world {} is served by {}; make the call there",
               Quoted(name), Printable(address)),
          true, address, owner->epoch};
}

Directory::Sighting Directory::FindOrRoom(const std::string& name) const {
  Sighting sighting = Find(name, false);
  const bool is_new = !sighting.host && sighting.host.error().code == ErrorCode::kNotFound;
  if (!is_new || cluster_ == nullptr || worlds_.List().size() < worlds_.max_worlds())
    return sighting;
  for (const Load& load : cluster_->roster().Read(Loads)) {
    if (!load.has_room() || load.member == cluster_->self()) continue;
    return {
        Fail(ErrorCode::kUnavailable, "this daemon has no room for a world; make the call at {}",
             Printable(load.record.address())),
        true, load.record.address()};
  }
  return sighting;
}

void Directory::FindStream(const std::string& name,
                           const std::function<void(Sighting)>& done) const {
  const Sighting owner = Find(name, false);
  Relays* relays = owner.elsewhere && !owner.address.empty() ? cluster_->relays() : nullptr;
  if (relays == nullptr || cluster_->OwnerOf(name).value_or(Roll::Owner()).replay)
    return done(owner);
  relays->Find(name, owner.address, owner.epoch, [=](Result<Host> copy) {
    if (copy) return done({std::move(copy), false, owner.address, owner.epoch});
    const ErrorCode code = copy.error().code;
    if (code == ErrorCode::kWrongState) return done(owner);  // It is of another simulation version.
    done({std::move(copy), code == ErrorCode::kUnavailable});
  });
}

std::optional<v1::Route> Directory::NewRoute() const {
  return cluster_ != nullptr ? std::optional(cluster_->NewRoute()) : std::nullopt;
}

void Directory::Create(const v1::CreateWorldRequest& request,
                       const Callback<v1::World>& done) const {
  Result<WorldSeed> seed = ReadNewWorld(request);
  if (!seed) return done(Failure(seed.error()));
  if (cluster_ != nullptr) return cluster_->Run([=, this] { done(Place(request)); });
  worlds_.Establish(*std::move(seed), false, [=, this](const Result<Host>& host) {
    done(host ? Result<v1::World>(Describe(**host)) : Failure(host.error()));
  });
}

// A daemon that does not answer may be dead and still on the roll, so the next is asked.
Result<v1::World> Directory::Place(const v1::CreateWorldRequest& request) const {
  POSED_TRY(cluster_->CheckServing());
  const auto exists = [&](const Roll& roll) {
    return roll.owners.contains(request.name()) || roll.stored.contains(request.name());
  };
  if (cluster_->roster().Read(exists)) {
    return Fail(ErrorCode::kAlreadyExists, "world {} exists already", Quoted(request.name()));
  }
  const auto create_at = [&](const Load& load) -> Result<v1::World> {
    if (load.member == cluster_->self()) {
      return Describe(*POSED_TRY(cluster_->Establish(POSED_TRY(ReadNewWorld(request)), false)));
    }
    return POSED_TRY(cluster_->peers().Call(load.member, &Peers::Stub::Create, request,
                                            kPeerChangesWithin))
        .world();
  };
  std::optional<Result<v1::World>> made;
  for (const Load& load : cluster_->roster().Read(Loads)) {
    if (!load.has_room()) continue;
    made = create_at(load);
    if (*made) return *made;
    const ErrorCode code = made->error().code;
    if (code != ErrorCode::kUnavailable && code != ErrorCode::kOverLimit) break;
  }
  if (made) return *made;
  counters.NoteRefusal(Counters::Limit::kWorlds);
  return OverLimit("every daemon of the cluster has its --max-worlds");
}

void Directory::Get(const std::string& name, const Callback<v1::World>& done) const {
  if (const Sighting sighting = Find(name, false); !sighting.elsewhere) {
    const Result<Host>& host = sighting.host;
    return done(host ? Result<v1::World>(Describe(**host)) : Failure(host.error()));
  }
  cluster_->Run([=, this] {
    google::protobuf::RepeatedPtrField<v1::World> one;
    one.Add()->set_name(name);
    Complete(one);
    done(one[0].owner().empty() ? Result<v1::World>(Homeless(name)) : one[0]);
  });
}

void Directory::List(const v1::Page& page, const std::function<bool(const std::string&)>& wanted,
                     const Callback<v1::ListWorldsResponse>& done) const {
  std::set<std::string> names;
  if (cluster_ == nullptr) {
    for (const auto& [name, host] : worlds_.List()) names.insert(name);
  } else {
    cluster_->roster().Read([&](const Roll& roll) {
      names.insert(roll.stored.begin(), roll.stored.end());
      for (const auto& [name, owner] : roll.owners) names.insert(name);
    });
  }
  std::erase_if(names, std::not_fn(wanted));
  v1::ListWorldsResponse list;
  auto next = names.lower_bound(page.token());
  for (size_t left = PageSize(page); left > 0 && next != names.end(); --left, ++next) {
    if (cluster_ != nullptr) {
      list.add_worlds()->set_name(*next);
    } else if (const Result<Host> host = worlds_.Find(*next)) {
      *list.add_worlds() = Describe(**host);
    }
  }
  if (next != names.end()) list.set_next_page_token(*next);
  if (cluster_ == nullptr) return done(std::move(list));
  cluster_->Run([=, this]() mutable {
    Complete(*list.mutable_worlds());
    done(std::move(list));
  });
}

// Asks all their owners at once. A world that none answers for keeps only its name.
void Directory::Complete(google::protobuf::RepeatedPtrField<v1::World>& worlds) const {
  std::map<LeaseId, peer::v1::DescribeRequest> by_owner;
  std::map<std::string, v1::World*> by_name;
  for (v1::World& world : worlds) {
    const Roll::Owner owner = cluster_->OwnerOf(world.name()).value_or(Roll::Owner());
    if (owner.member == cluster_->self()) {
      const Result<Host> host = Find(world.name(), false).host;
      if (host) world = Describe(**host);
    } else if (owner.member != LeaseId::kNone) {
      by_owner[owner.member].add_worlds(world.name());
      by_name[world.name()] = &world;
    }
  }
  std::vector<std::future<Result<v1::ListWorldsResponse>>> answers;
  answers.reserve(by_owner.size());
  for (const auto& asked : by_owner) {
    answers.push_back(std::async(std::launch::async, [&] {
      return cluster_->peers().Call(asked.first, &Peers::Stub::Describe, asked.second,
                                    kPeerDescribesWithin);
    }));
  }
  for (auto& answer : answers) {
    for (const auto list = answer.get().value_or(v1::ListWorldsResponse());
         const v1::World& world : list.worlds()) {
      if (const auto found = by_name.find(world.name()); found != by_name.end())
        *found->second = world;
    }
  }
}

void Directory::Delete(const std::string& name, const Callback<Tick>& done) const {
  if (cluster_ == nullptr) return worlds_.Delete(name, done);
  cluster_->Run([=, this] {
    const auto end = WallClock::now() + kPeerChangesWithin;
    Result<Tick> tick = Remove(name);
    // Its owner may have been lost, and then it soon has another.
    while (!tick && tick.error().code == ErrorCode::kUnavailable && cluster_->CheckServing() &&
           WallClock::now() < end) {
      std::this_thread::sleep_for(kDeleteAgainAfter);
      tick = Remove(name);
    }
    done(tick);
  });
}

Result<Tick> Directory::Remove(const std::string& name) const {
  const std::optional<Roll::Owner> owner = cluster_->OwnerOf(name);
  if (!owner) return NotFound("there is no world {}", Quoted(name));
  if (owner->member == cluster_->self()) return cluster_->Delete(name);
  if (owner->member == LeaseId::kNone) return Homeless(name);
  v1::DeleteWorldRequest request;
  request.set_name(name);
  return Tick{POSED_TRY(cluster_->peers().Call(owner->member, &Peers::Stub::Delete, request,
                                               kPeerChangesWithin))
                  .tick()};
}

void Directory::Establish(WorldSeed seed, bool replace, const Callback<Host>& done) const {
  if (cluster_ == nullptr) return worlds_.Establish(std::move(seed), replace, done);
  cluster_->Run([=, this, shared = std::make_shared<WorldSeed>(std::move(seed))] {
    done(cluster_->Establish(std::move(*shared), replace));
  });
}

v1::World Directory::Describe(const WorldHost& host) const {
  v1::World world;
  posed::Describe(host, address_.ToString(), world);
  return world;
}

void Directory::ListDaemons(unsigned threads, v1::ListDaemonsResponse& out) const {
  std::vector<Load> loads(1);
  if (cluster_ != nullptr) {
    loads = cluster_->roster().Read(Loads);
  } else {
    peer::v1::Member& self = loads[0].record;
    self.set_address(address_.ToString());
    self.set_threads(threads);
    self.set_max_worlds(static_cast<uint32_t>(worlds_.max_worlds()));
    for (const auto& [name, host] : worlds_.List()) {
      self.set_actors(self.actors() + host->status().actors);
      ++loads[0].worlds;
    }
  }
  std::ranges::sort(loads, {}, [](const Load& load) { return load.record.address(); });
  for (const Load& load : loads) {
    v1::Daemon& daemon = *out.add_daemons();
    daemon.set_address(load.record.address());
    daemon.set_world_count(load.worlds);
    daemon.set_max_worlds(load.record.max_worlds());
    daemon.set_actor_count(load.record.actors());
    daemon.set_threads(load.record.threads());
    daemon.set_draining(load.record.draining());
    daemon.set_relays(load.record.relays());
  }
}

}  // namespace posed
