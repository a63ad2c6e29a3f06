#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "client/cli/script/backend.h"
#include "client/cli/script/pattern.h"

namespace posed::cli {

// How far a count of events has got, so that a count over a range of ticks reads each event once.
struct EventCursor {
  size_t read = 0;
  int64_t matches = 0;
};

// One actor at one tick.
struct Scene {
  Backend& backend;
  uint64_t tick;
  uint64_t actor;
  std::span<const v1::Event> events;  // All of the actor's so far.
  std::function<Result<const Skeleton*>()> skeleton;
  std::function<void(const Reading&)> agreed;
};

// What one `expect` says.
class Expectation {
 public:
  static Result<Expectation> Read(const Yaml& yaml, const Handles& handles);

  // Fails with the first difference. `cursors` last from one tick of a range to the next.
  Status Check(const Scene& scene, std::vector<EventCursor>& cursors) const;

 private:
  struct Part {
    Yaml yaml;
    Pattern pattern;
  };
  struct JointPart : Part {
    v1::Space space;
  };
  struct CountPart : Part {
    int64_t count;
  };

  Status Add(const Yaml& entry, const Handles& handles);
  Status CheckEvents(const Scene& scene) const;
  Status CheckCount(const Scene& scene, const CountPart& part, EventCursor& cursor) const;
  Status CheckActor(const Scene& scene) const;
  Status CheckPose(const Scene& scene) const;

  Tolerance tolerance_;
  std::vector<Part> replies_;      // Of a v1::GetActorResponse.
  std::vector<Part> placements_;   // Of a v1::Placement.
  std::vector<JointPart> joints_;  // Of a v1::Transform, under the joint's name.
  std::vector<Yaml> curves_;
  std::vector<Yaml> fields_;
  std::optional<Yaml> event_list_;
  std::vector<Pattern> events_;
  std::vector<CountPart> counts_;
};

}  // namespace posed::cli
