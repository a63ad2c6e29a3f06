// Which daemon gets a world. Every daemon works it out alike from the same roll.

#pragma once

#include <map>
#include <string>
#include <vector>

#include "server/cluster/roll.h"

namespace posed {

struct Load {
  // An empty world counts as so many actors.
  static constexpr uint64_t kActorsInAWorld = 50;

  LeaseId member = LeaseId::kNone;
  peer::v1::Member record;
  uint32_t worlds = 0;

  bool has_room() const { return !record.draining() && worlds < record.max_worlds(); }
  double for_each_thread() const;
};

// Every member's, least loaded first.
std::vector<Load> Loads(const Roll& roll);

// The stored worlds that have no owner, and who should take each: nobody, if none has room.
std::map<std::string, LeaseId> PlaceOrphans(const Roll& roll);

}  // namespace posed
