// Hit tests and readings of a world's history. Everything is in world space. query.proto and
// docs/hits.md say what each part means.

#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/core/shape.h"
#include "engine/pose/evaluator.h"
#include "engine/world/history.h"
#include "engine/world/readings.h"

namespace posed {

struct Hitbox;

namespace query {

inline constexpr size_t kMaxListed = 256;  // In each list of a query.
inline constexpr size_t kMaxHits = 1024;
inline constexpr uint32_t kMaxStreamRate = 1000;
inline constexpr double kMaxSweepTicks = 256;

// With a radius, a swept sphere.
struct Ray {
  DVec3 origin{0};
  DVec3 direction{0};  // Of any length but zero.
  std::optional<double> max_distance{};
  double radius = 0;
};

struct Overlap {
  Shape shape;  // A box's rotation may have any length but zero.
};

struct Sweep {
  ActorId actor{};
  std::string mount{};
  bool on_socket = true;   // Or else `mount` is a joint.
  shape::Capsule blade{};  // Along the mount's axes, in metres at an actor's scale of 1.
  std::optional<double> from_tick{};
};

struct ReadPose {
  ActorId actor{};
};

struct ReadSockets {
  ActorId actor{};
  std::vector<std::string> names{};  // Sockets, or else joints. By default, every socket.
};

struct ReadHitboxes {
  ActorId actor{};
};

struct Filter {
  std::vector<ActorId> ignore{};
  std::vector<std::string> actor_tags{};  // Any one of them will do.
  std::vector<std::string> without_actor_tags{};
  std::vector<std::string> hitbox_tags{};
  std::vector<std::string> without_hitbox_tags{};
};

enum class Mode : uint8_t { kFirst, kEachActor, kAll };

}  // namespace query

struct Query {
  std::variant<query::Ray, query::Overlap, query::Sweep, query::ReadPose, query::ReadSockets,
               query::ReadHitboxes>
      what;
  std::optional<double> tick{};  // By default, the latest.
  uint32_t stream_rate = 0;
  query::Filter filter{};
  query::Mode mode = query::Mode::kFirst;
  std::optional<ActorId> explain{};  // Zero for the first that is hit, or else the nearest miss.
};

struct Hit {
  ActorId actor{};
  uint64_t generation = 0;
  const Hitbox* hitbox = nullptr;
  DVec3 point{0};
  DVec3 normal{0};
  double distance = 0;
  double tick = 0;
  double seconds = 0;
};

struct RewoundActor {
  ActorId id{};
  uint64_t generation = 0;
  const Character* character = nullptr;
  Placement placement{};
  std::span<const std::string> tags{};
};

struct PlacedHitbox {
  const Hitbox* hitbox = nullptr;
  Shape shape;
};

struct PlacedSocket {
  std::string name;
  WorldTransform transform;
};

struct Explanation {
  struct Clip {
    std::string_view name;
    double seconds = 0;
    float weight = 0;
    bool masked = false;
    bool additive = false;
  };

  struct Source {
    Tick tick{};
    double share = 1;
    Placement placement{};
    std::vector<Clip> clips{};
    std::vector<std::string> adjustments{};
  };

  struct Miss {
    PlacedHitbox placed;
    double missed_by = 0;
    DVec3 nearest{0};
    bool filtered = false;
  };

  RewoundActor actor;
  double tick = 0;
  std::vector<Source> sources{};
  std::vector<Miss> hitboxes{};  // Nearest first.
  std::string_view held{};
};

// It points into the history and its assets, and so is valid until the next Record.
struct Answer {
  double tick = 0;

  std::vector<Hit> hits{};
  size_t hits_omitted = 0;
  std::optional<Explanation> explanation{};

  // Of a reading: the actor, and whichever of the others was asked for.
  std::optional<RewoundActor> actor{};
  Pose pose{};
  std::vector<PlacedSocket> sockets{};
  std::vector<PlacedHitbox> hitboxes{};
};

// The work that some queries may do between them, so that no call holds up its world for long. It
// is counted and not timed, so the same queries always get the same answers. A unit is about what
// one joint takes to evaluate.
struct QueryBudget {
  int64_t left = 8'000'000;
};

Result<Answer> Ask(const History& history, const Query& query, QueryBudget& budget);

// With a budget to itself.
Result<Answer> Ask(const History& history, const Query& query);

}  // namespace posed
