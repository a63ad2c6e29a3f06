#include "server/cluster/placement.h"

#include <algorithm>
#include <tuple>

namespace posed {
namespace {

bool IsLighter(const Load& a, const Load& b) {
  return std::forward_as_tuple(a.for_each_thread(), a.record.address(), a.member) <
         std::forward_as_tuple(b.for_each_thread(), b.record.address(), b.member);
}

}  // namespace

double Load::for_each_thread() const {
  return static_cast<double>(record.actors() + kActorsInAWorld * worlds) /
         std::max(record.threads(), 1U);
}

std::vector<Load> Loads(const Roll& roll) {
  std::map<LeaseId, uint32_t> worlds;
  for (const auto& [name, owner] : roll.owners) ++worlds[owner.member];
  std::vector<Load> loads;
  loads.reserve(roll.members.size());
  for (const auto& [id, member] : roll.members) loads.push_back({id, member.record, worlds[id]});
  std::ranges::sort(loads, IsLighter);
  return loads;
}

std::map<std::string, LeaseId> PlaceOrphans(const Roll& roll) {
  std::map<std::string, LeaseId> places;
  for (const std::string& name : roll.stored) {
    if (!roll.owners.contains(name)) places[name] = LeaseId::kNone;
  }
  std::vector<Load> loads = Loads(roll);
  for (auto& [name, place] : places) {
    std::erase_if(loads, [](const Load& load) { return !load.has_room(); });
    if (loads.empty()) break;
    Load& lightest = *std::ranges::min_element(loads, IsLighter);
    place = lightest.member;
    ++lightest.worlds;
  }
  return places;
}

}  // namespace posed
