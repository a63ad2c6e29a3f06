#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "engine/core/result.h"
#include "server/cluster/cluster_options.h"

namespace grpc {
class ChannelCredentials;
}  // namespace grpc

namespace posed {

// Counts the changes in etcd. A key that is not there has revisions of 0.
using Revision = int64_t;
enum class LeaseId : int64_t { kNone = 0 };

// A cluster's share of etcd: keys are relative to a prefix. Calls block, and any thread may make
// them. One that fails may have taken effect, and sends the next to another endpoint.
class Etcd {
 public:
  struct Entry {
    std::string key;
    std::string value{};
    LeaseId lease = LeaseId::kNone;
    Revision created = 0;  // 0 in a change that erases it.
    Revision modified = 0;
  };

  struct Listing {
    Revision revision = 0;
    std::vector<Entry> entries{};
  };

  struct Transaction {
    using Condition = std::pair<std::string, Revision>;

    std::vector<Condition> if_created{};
    std::vector<Condition> if_modified{};
    std::vector<Entry> put{};
    std::vector<std::string> erase{};  // A key that ends in '/' stands for all under it.
  };

  struct Grant {
    LeaseId id = LeaseId::kNone;
    std::chrono::seconds term{};  // From some time during the call.
  };

  static Result<std::unique_ptr<Etcd>> Open(const EtcdOptions& options, std::string prefix);
  ~Etcd();

  // `folder` ends in '/'. Sorted by key, and as of some time during the call.
  Result<Listing> List(const std::string& folder);

  // The revision that it made, or nothing if a condition did not hold.
  Result<std::optional<Revision>> Commit(const Transaction& transaction);

  Result<Grant> GrantLease(std::chrono::seconds term);
  Status Revoke(LeaseId lease);

  // The lease's new term, or zero if it has ended. `witness` is a key that was made on it.
  Result<std::chrono::seconds> Renew(LeaseId lease, const Transaction::Condition& witness,
                                     std::chrono::milliseconds patience);

  // Tells of each later change under `folder`, whole transactions at a time, until it is stopped
  // or something fails.
  void Watch(const std::string& folder, Revision after, const std::stop_token& stop,
             const std::function<void(const std::vector<Entry>&)>& on_changes);

 private:
  struct Line;

  Etcd(std::vector<std::string> endpoints, std::shared_ptr<grpc::ChannelCredentials> credentials,
       std::string prefix);

  std::shared_ptr<Line> line();
  template <typename Call>
  Status Try(std::chrono::milliseconds patience, Call call);
  Result<std::optional<Revision>> Commit(const Transaction& transaction,
                                         std::chrono::milliseconds patience);

  const std::vector<std::string> endpoints_;
  const std::shared_ptr<grpc::ChannelCredentials> credentials_;
  const std::string prefix_;
  std::mutex mutex_;
  std::shared_ptr<Line> line_;
  size_t lines_ = 0;
};

}  // namespace posed
