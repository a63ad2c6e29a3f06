#include "server/cluster/census.h"

#include "server/cluster/keys.h"
#include "server/store/fence.h"

namespace posed {
namespace {

constexpr std::chrono::seconds kRollAwaitedFor{1};

// An ephemeral world leaves one when its daemon stops. A new one may not be on the roll yet.
void SweepFences(const record::DataFolder& folder, const Roll& roll) {
  SweepOld(Fence::Yard(folder), [&](const std::string& name) {
    return !roll.owners.contains(name.substr(0, name.find('@')));
  });
}

}  // namespace

Status TakeCensus(Etcd& etcd, Roster& roster, const record::DataFolder* folder) {
  const Roll roll = roster.Read([](const Roll& now) { return now; });
  Revision last = 0;
  if (folder != nullptr) {
    for (const std::string& name : POSED_TRY(folder->ListWorlds())) {
      if (roll.stored.contains(name)) continue;
      last = POSED_TRY(etcd.Commit({.put = {{keys::kStored + name}}})).value_or(last);
    }
    SweepFences(*folder, roll);
  }
  if (roster.Await(last, kRollAwaitedFor)) roster.Vouch(roll.listing);
  return {};
}

}  // namespace posed
