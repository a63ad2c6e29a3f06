// A binding says, once and for all, where each track of a clip goes.

#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/asset/clip.h"
#include "engine/asset/skeleton.h"

namespace posed {

// Sends every track of one target to one element.
struct Mapping {
  Target target;
  int element = 0;      // A joint, or kActorNode.
  int first_curve = 0;  // Which of the element's curves the target's first goes to.
};

struct Destination {
  enum class Kind : uint8_t {
    kPose,          // The transforms and curves of the skeleton's joints.
    kOwnTransform,  // Where the actor stands. Its one element is kActorNode.
    kComponents,    // The fields on the skeleton's nodes.
  };

  Kind kind = Kind::kPose;
  std::shared_ptr<const Skeleton> skeleton;
  std::vector<Mapping> mappings{};
};

// What one destination is written to. Each kind uses only the arrays that it has.
struct DestinationMemory {
  std::span<Transform> transforms{};  // One for each joint, or the actor's own.
  std::span<float> curves{};
  std::span<Value> fields{};
};

class Binding {
 public:
  // One track going to `count` neighbouring places, from `slot` on, in the array for its channel.
  struct Write {
    const Track* track;
    Channel channel;
    int slot;
    int count;
  };

  // A track with keys that goes nowhere, or not whole.
  struct Dropped {
    int track;
    std::string reason;  // Names the track too.
  };

  // `clip` must be valid. Fails for a destination or a mapping that is listed twice, and for writes
  // that overlap. What a destination lacks is no error: it is dropped.
  static Result<Binding> Compile(std::shared_ptr<const Clip> clip,
                                 std::vector<Destination> destinations);

  const Clip& clip() const { return *clip_; }
  std::span<const Destination> destinations() const { return destinations_; }
  std::span<const Dropped> dropped() const { return *dropped_; }

  // The same list, for keeping without the clip.
  const std::shared_ptr<const std::vector<Dropped>>& shared_dropped() const { return dropped_; }

  // By channel, then by slot.
  std::span<const Write> writes(size_t destination) const { return writes_[destination]; }

  // Whether evaluating it writes nothing.
  bool empty() const { return std::ranges::all_of(writes_, std::ranges::empty); }

  // Overwrites the bound channels and leaves the rest. Returns whether there were any.
  bool Evaluate(double seconds, size_t destination, const DestinationMemory& memory) const;

  // The same for every destination, in order.
  bool Evaluate(double seconds, std::span<const DestinationMemory> memory) const;

 private:
  Binding() = default;

  std::shared_ptr<const Clip> clip_;
  std::vector<Destination> destinations_;
  std::vector<std::vector<Write>> writes_;
  std::shared_ptr<const std::vector<Dropped>> dropped_;
};

}  // namespace posed
