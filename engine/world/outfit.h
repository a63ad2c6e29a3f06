#pragma once

#include <vector>

#include "engine/core/box.h"
#include "engine/core/stored.h"
#include "engine/graph/character.h"
#include "engine/graph/outcome.h"
#include "engine/world/cloth.h"
#include "engine/world/procedural_commands.h"

namespace posed {

// One actor's garments. Until one is simulated or changed, it holds nothing.
class Outfit {
 public:
  static constexpr double kStrongestWind = 1000;

  // Starts those that the graph says are active.
  void Open(const Graph& graph);

  Result<Outcome> Apply(const command::SetGarment& set, const Character& character);

  bool simulated() const { return simulated_; }

  // `body` is the actor's recipe without its garments.
  void Advance(Time step, const Graph& graph, const Recipe& body, const Placement& placement);

  void Emit(RecipeBook& book) const;

  // Of the graph's garment with that index.
  bool active(int garment) const { return !worn_.empty() && worn_[garment].cloth; }
  Vec3 wind(const Graph& graph, int garment) const {
    return worn_.empty() ? graph.garments[garment].wind : worn_[garment].wind;
  }

  size_t heap_bytes() const;
  void Hash(Hasher& hasher) const;

 private:
  struct Worn {
    Vec3 wind;
    Box<Cloth> cloth{};
  };

  Worn& Wear(const Graph& graph, int garment);
  void Activate(const Graph& graph, int garment, bool active);

  std::vector<Worn> worn_;
  bool simulated_ = false;

  POSED_STORED(worn_, simulated_);
};

}  // namespace posed
