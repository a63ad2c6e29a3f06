#include "engine/world/outfit.h"

#include <algorithm>

#include "engine/graph/arguments.h"
#include "engine/pose/evaluator.h"

namespace posed {

void Outfit::Open(const Graph& graph) {
  for (int i = 0; i < graph.garments.size(); ++i) {
    if (graph.garments[i].active) Activate(graph, i, true);
  }
}

Outfit::Worn& Outfit::Wear(const Graph& graph, int garment) {
  if (worn_.empty()) {
    worn_.reserve(graph.garments.size());
    for (const Garment& each : graph.garments) worn_.push_back({each.wind});
  }
  return worn_[garment];
}

void Outfit::Activate(const Graph& graph, int garment, bool active) {
  Box<Cloth>& cloth = Wear(graph, garment).cloth;
  if (!active) cloth = {};
  if (active) cloth.Open(graph.garments[garment]);
  simulated_ =
      std::ranges::any_of(worn_, [](const Worn& worn) { return static_cast<bool>(worn.cloth); });
}

Result<Outcome> Outfit::Apply(const command::SetGarment& set, const Character& character) {
  const Graph& graph = character.graph();
  if (graph.garments.size() == 0)
    return NotFound("asset {} has no garments", Quoted(character.name()));
  const int first =
      set.garment.empty() ? 0 : POSED_TRY(graph.garments.Find("garment", set.garment));
  const int end = set.garment.empty() ? graph.garments.size() : first + 1;
  if (set.wind) POSED_TRY(ToVector("the wind", *set.wind, kStrongestWind));
  for (int i = first; i < end; ++i) {
    if (set.wind) Wear(graph, i).wind = *set.wind;
    if (set.active) Activate(graph, i, *set.active);
  }
  return Outcome{};
}

void Outfit::Advance(Time step, const Graph& graph, const Recipe& body,
                     const Placement& placement) {
  thread_local Evaluator evaluator;
  thread_local std::vector<Affine> model;
  model.resize(body.skeleton->joint_count());
  evaluator.Evaluate(body, {.model = model});
  for (int i = 0; i < graph.garments.size(); ++i) {
    auto& [wind, cloth] = worn_[i];
    if (!cloth) continue;
    cloth->Advance(graph.garments[i], {*body.skeleton, graph.capsules.items(), model, placement},
                   wind, step);
  }
}

void Outfit::Emit(RecipeBook& book) const {
  for (const Worn& worn : worn_) {
    if (!worn.cloth) continue;
    for (const SetLocal& joint : worn.cloth->joints()) book.Adjust(joint);
  }
}

size_t Outfit::heap_bytes() const {
  size_t bytes = worn_.capacity() * sizeof(Worn);
  for (const Worn& worn : worn_) bytes += worn.cloth ? sizeof(Cloth) + worn.cloth->heap_bytes() : 0;
  return bytes;
}

void Outfit::Hash(Hasher& hasher) const {
  for (const Worn& worn : worn_) {
    hasher.Add(worn.wind).Add(static_cast<bool>(worn.cloth));
    if (worn.cloth) worn.cloth->Hash(hasher);
  }
}

}  // namespace posed
