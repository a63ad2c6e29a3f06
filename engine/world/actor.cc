#include "engine/world/actor.h"

#include "engine/core/overloaded.h"

namespace posed {
namespace {

Result<Outcome> ToOutcome(Status status) {
  POSED_TRY(std::move(status));
  return Outcome{};
}

Result<Outcome> ToOutcome(Result<Handle> handle) { return Outcome{POSED_TRY(std::move(handle))}; }

}  // namespace

Actor::Actor(ActorId id, uint64_t generation, std::shared_ptr<const Character> character,
             const Placement& placement)
    : id_(id), generation_(generation), character_(std::move(character)), placement_(placement) {}

Result<Outcome> Actor::Apply(const command::Action& action) {
  return std::visit(Overloaded{
                        [&](const command::Place& place) -> Result<Outcome> {
                          placement_ = POSED_TRY(Changed(placement_, place.placement));
                          return Outcome{};
                        },
                        [&](const auto& other) -> Result<Outcome> {
                          if constexpr (requires { mixer_.Apply(other, *character_); }) {
                            return ToOutcome(mixer_.Apply(other, *character_));
                          } else if constexpr (requires { mixer_.Apply(other); }) {
                            return ToOutcome(mixer_.Apply(other));
                          } else {
                            return Invalid("this command is for a world, and not for an actor");
                          }
                        },
                    },
                    action);
}

void Actor::Upgrade(const std::shared_ptr<const Character>& newer) {
  if (newer->skeleton().hash() == character_->skeleton().hash()) character_ = newer;
}

void Actor::Emit(RecipeBook& book) const {
  book.Begin(character_->skeleton());
  book.KeepAlive(character_);
  mixer_.Emit(book);
}

void Actor::Hash(Hasher& hasher) const {
  hasher.Add(id_).Add(generation_).Add(character_->version());
  hasher.Add(placement_.position).Add(placement_.rotation).Add(placement_.scale);
  mixer_.Hash(hasher);
}

}  // namespace posed
