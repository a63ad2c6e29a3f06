#include "engine/world/readings.h"

#include <algorithm>

#include "engine/pose/evaluator.h"

namespace posed {
namespace {

WorldTransform InWorld(const Placement& placement, const Affine& model) {
  const Transform parts = Decompose(model);
  return {placement.Point(model.origin), placement.rotation * parts.rotation,
          parts.scale * placement.scale};
}

std::vector<ChainReading> ListChains(const Actor& actor) {
  const Catalogue<NamedChain>& declared = actor.character().graph().chains;
  std::vector<ChainReading> chains;
  chains.reserve(declared.size());
  for (int i = 0; i < declared.size(); ++i) {
    chains.push_back({declared[i].name, {Posture::DeclaredHandle(i), declared[i].chain}});
  }
  const Posture* posture = actor.posture();
  if (posture == nullptr) return chains;
  for (size_t i = 0; i < posture->registered().size(); ++i) {
    chains.push_back({"", {Posture::RegisteredHandle(i), posture->registered()[i]}});
  }
  for (ChainReading& chain : chains) {
    const auto goal =
        std::ranges::find(posture->goals(), chain.goal.handle, &Posture::Goal::handle);
    if (goal != posture->goals().end()) chain.goal = *goal;
  }
  return chains;
}

}  // namespace

Readings TakeReadings(const Actor& actor) {
  const Catalogue<Socket>& sockets = actor.character().graph().sockets;
  Readings readings{.sockets = {}, .chains = ListChains(actor)};
  if (sockets.size() == 0 && readings.chains.empty()) return readings;

  RecipeBook book;
  actor.Emit(book);
  Recipe recipe = book[0];
  const std::vector<Affine> solved = Evaluate(recipe).model;
  recipe.adjustments = {};
  const std::vector<Affine> animated = Evaluate(recipe).model;

  const Placement& placement = actor.view().placement;
  for (const Socket& socket : sockets) {
    readings.sockets.push_back(InWorld(placement, solved[socket.joint] * ToAffine(socket.offset)));
  }
  for (ChainReading& reading : readings.chains) {
    const Chain& chain = reading.goal.chain;
    reading.animated_end = InWorld(placement, animated[chain.end]);
    reading.animated_mid = placement.Point(animated[chain.mid].origin);
    reading.solved_end = placement.Point(solved[chain.end].origin);
  }
  return readings;
}

}  // namespace posed
