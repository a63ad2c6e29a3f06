#include "server/rpc/call.h"

#include <algorithm>
#include <utility>

namespace posed {

void Call::Begin(Result<Pass> pass) {
  pass_ = std::move(pass);
  if (!pass_ || method().place == Method::Place::kHere) return;
  route_ = backend_.directory.NewRoute();
  const Status serving = backend_.directory.CheckServing();
  if (!serving) route_.value().set_out_of_service(true);
  if (!serving || method().place == Method::Place::kAnywhere) TellRoute();
  if (!serving) pass_ = Failure(serving.error());
}

Result<WorldRegistry::Host> Call::FindWorld(const std::string& name) {
  POSED_TRY(CheckWorld(name));
  const SuggestionBudget suggestions = Suggestions();
  const Method::Place place = method().place;
  return Follow(place == Method::Place::kOwnerOrRoom
                    ? backend_.directory.FindOrRoom(name)
                    : backend_.directory.Find(name, place == Method::Place::kOwnerOrRelay));
}

void Call::FindStream(const std::string& name,
                      const WorldHost::Callback<WorldRegistry::Host>& done) {
  if (const Status allowed = CheckWorld(name); !allowed) return done(Failure(allowed.error()));
  const SuggestionBudget suggestions = Suggestions();
  backend_.directory.FindStream(
      name, [=, this](Directory::Sighting sighting) { done(Follow(std::move(sighting))); });
}

SuggestionBudget Call::Suggestions() const {
  return SuggestionBudget(claims().CoversEveryWorld() ? 1 : 0);
}

Result<WorldRegistry::Host> Call::Follow(Directory::Sighting sighting) {
  if (route_) {
    route_->set_redirected(sighting.elsewhere);
    route_->set_owner(sighting.address);
    route_->set_epoch(sighting.epoch);
    TellRoute();
  }
  return std::move(sighting.host);
}

// Metadata goes before the first reply, so only the first world of a stream has a route.
void Call::TellRoute() {
  if (route_) AddInitialMetadata("posed-route-bin", route_->SerializeAsString());
  route_.reset();
}

// Whether or not there is such a world.
Status Call::CheckWorld(std::string_view name) const {
  POSED_TRY(admission());
  if (claims().Covers(name)) return {};
  return Fail(ErrorCode::kDenied, "the token is not for world {}", Quoted(name));
}

Status Call::SpendCommands(size_t commands) const {
  CommandQuota& quota = backend_.access.commands();
  if (!quota.limited()) return {};
  std::string caller = claims().subject.empty() ? peer() : claims().subject;
  if (claims().subject.empty() && !caller.starts_with("ipv")) {  // From within the process.
    caller += MetadataOf(*this, Access::kConnectionKey);
  }
  return quota.Spend(caller, std::max<size_t>(commands, 1), WallClock::now());
}

Status Call::CheckWhole() const {
  POSED_TRY(backend_.access.Recheck(*pass_->caller));
  if (IsCancelled()) return Fail(ErrorCode::kAborted, "the upload was cancelled");
  return {};
}

}  // namespace posed
