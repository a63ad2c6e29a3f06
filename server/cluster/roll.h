#pragma once

#include <map>
#include <set>
#include <string>

#include "server/cluster/etcd.h"
#include "server/cluster/peer.pb.h"

namespace posed {

// A cluster's daemons and worlds, as of one revision.
struct Roll {
  struct Member {
    peer::v1::Member record;
    Revision joined = 0;
  };

  struct Owner {
    LeaseId member = LeaseId::kNone;
    uint64_t epoch = 0;
    bool replay = false;
  };

  // Empty for one that is not a member.
  std::string AddressOf(LeaseId member) const {
    const auto found = members.find(member);
    return found != members.end() ? found->second.record.address() : std::string();
  }

  Revision revision = 0;
  uint64_t listing = 0;  // Counts the times that it has been read afresh.
  // Since then, etcd is known to have every stored world. So one that is not here does not exist.
  bool whole = false;
  std::map<LeaseId, Member> members;
  std::map<std::string, Owner, std::less<>> owners;
  std::set<std::string, std::less<>> stored;
  Revision assets_changed = 0;
};

}  // namespace posed
