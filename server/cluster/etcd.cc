#include "server/cluster/etcd.h"

#include <fcntl.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include "engine/core/text.h"
#include "server/cluster/etcd.grpc.pb.h"
#include "server/store/file.h"

namespace posed {
namespace {

namespace pb = etcdserverpb;

constexpr std::chrono::seconds kEtcdPatience{3};

Result<std::string> ReadPem(const std::string& path) {
  if (path.empty()) return std::string();
  const File file = POSED_TRY(File::Open(path, O_RDONLY));
  std::string text = POSED_TRY(file.Read(0, std::min<uint64_t>(file.size(), 1 << 20)));
  const size_t start = text.find("-----BEGIN ");
  if (start == std::string::npos) return Invalid("{} is not a PEM file", Printable(path));
  return text.substr(start);
}

template <typename Keys>
void SetKeys(const std::string& key, Keys& out) {
  out.set_key(key);
  if (key.ends_with('/')) out.set_end(key.substr(0, key.size() - 1) + char{'/' + 1});
}

Etcd::Entry EntryOf(const pb::Pair& pair, const std::string& prefix) {
  return {pair.key().substr(std::min(prefix.size(), pair.key().size())), pair.value(),
          LeaseId{pair.lease()}, pair.created(), pair.modified()};
}

}  // namespace

// A channel to one endpoint. One that has failed is not used again, which spares gRPC's backoff.
struct Etcd::Line {
  std::string endpoint;
  std::shared_ptr<grpc::Channel> channel;
  std::stop_source failed{};
};

Result<std::unique_ptr<Etcd>> Etcd::Open(const EtcdOptions& options, std::string prefix) {
  grpc::SslCredentialsOptions tls;
  tls.pem_root_certs = POSED_TRY(ReadPem(options.authority));
  tls.pem_cert_chain = POSED_TRY(ReadPem(options.certificate));
  tls.pem_private_key = POSED_TRY(ReadPem(options.key));
  const bool plain = options.authority.empty() && options.certificate.empty();
  auto credentials = plain ? grpc::InsecureChannelCredentials() : grpc::SslCredentials(tls);
  return std::unique_ptr<Etcd>(
      new Etcd(options.endpoints, std::move(credentials), std::move(prefix)));
}

Etcd::Etcd(std::vector<std::string> endpoints,
           std::shared_ptr<grpc::ChannelCredentials> credentials, std::string prefix)
    : endpoints_(std::move(endpoints)),
      credentials_(std::move(credentials)),
      prefix_(std::move(prefix)) {}

Etcd::~Etcd() = default;

std::shared_ptr<Etcd::Line> Etcd::line() {
  const std::scoped_lock lock(mutex_);
  if (line_ && !line_->failed.stop_requested()) return line_;
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  const std::string& endpoint = endpoints_[lines_++ % endpoints_.size()];
  line_ = std::make_shared<Line>(
      Line{endpoint, grpc::CreateCustomChannel(endpoint, credentials_, arguments)});
  return line_;
}

template <typename Call>
Status Etcd::Try(std::chrono::milliseconds patience, Call call) {
  const std::shared_ptr<Line> used = line();
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + patience);
  context.AddMetadata("hasleader", "true");  // A member that is cut off then fails at once.
  const grpc::Status status = call(used->channel, &context);
  if (status.ok()) return {};
  used->failed.request_stop();
  const bool full = status.error_code() == grpc::RESOURCE_EXHAUSTED;
  return Fail(full ? ErrorCode::kOverLimit : ErrorCode::kUnavailable, "etcd at {}: {}",
              Printable(used->endpoint), Printable(status.error_message()));
}

Result<Etcd::Listing> Etcd::List(const std::string& folder) {
  pb::Keys request;
  SetKeys(prefix_ + folder, request);
  pb::Listing response;
  POSED_TRY(Try(kEtcdPatience, [&](const auto& channel, grpc::ClientContext* context) {
    return pb::KV::Stub(channel).Range(context, request, &response);
  }));
  Listing listing{response.stamp().revision()};
  for (const pb::Pair& pair : response.pairs()) listing.entries.push_back(EntryOf(pair, prefix_));
  return listing;
}

Result<std::optional<Revision>> Etcd::Commit(const Transaction& transaction) {
  return Commit(transaction, kEtcdPatience);
}

Result<std::optional<Revision>> Etcd::Commit(const Transaction& transaction,
                                             std::chrono::milliseconds patience) {
  using Check = pb::Transaction::Condition;
  pb::Transaction request;
  const auto add = [&](const std::string& key, Check::Subject subject) {
    Check* condition = request.add_conditions();
    condition->set_key(prefix_ + key);
    condition->set_subject(subject);
    return condition;
  };
  for (const auto& [key, at] : transaction.if_created) add(key, Check::CREATED)->set_created(at);
  for (const auto& [key, at] : transaction.if_modified) {
    add(key, Check::MODIFIED)->set_modified(at);
  }
  for (const Entry& entry : transaction.put) {
    pb::Transaction::Put& put = *request.add_actions()->mutable_put();
    put.set_key(prefix_ + entry.key);
    put.set_value(entry.value);
    put.set_lease(static_cast<int64_t>(entry.lease));
  }
  for (const std::string& key : transaction.erase) {
    SetKeys(prefix_ + key, *request.add_actions()->mutable_erase());
  }
  pb::Verdict verdict;
  POSED_TRY(Try(patience, [&](const auto& channel, grpc::ClientContext* context) {
    return pb::KV::Stub(channel).Txn(context, request, &verdict);
  }));
  return verdict.held() ? std::optional(verdict.stamp().revision()) : std::nullopt;
}

Result<Etcd::Grant> Etcd::GrantLease(std::chrono::seconds term) {
  pb::LeaseTerm request;
  request.set_seconds(term.count());
  pb::LeaseState state;
  POSED_TRY(Try(kEtcdPatience, [&](const auto& channel, grpc::ClientContext* context) {
    return pb::Lease::Stub(channel).LeaseGrant(context, request, &state);
  }));
  return Grant{LeaseId{state.id()}, std::chrono::seconds(state.seconds())};
}

Status Etcd::Revoke(LeaseId lease) {
  pb::LeaseName request;
  request.set_id(static_cast<int64_t>(lease));
  pb::LeaseState state;
  return Try(kEtcdPatience, [&](const auto& channel, grpc::ClientContext* context) {
    return pb::Lease::Stub(channel).LeaseRevoke(context, request, &state);
  });
}

Result<std::chrono::seconds> Etcd::Renew(LeaseId lease, const Transaction::Condition& witness,
                                         std::chrono::milliseconds patience) {
  pb::LeaseName request;
  request.set_id(static_cast<int64_t>(lease));
  pb::LeaseState state;
  POSED_TRY(Try(patience, [&](const auto& channel, grpc::ClientContext* context) {
    pb::Lease::Stub stub(channel);
    const auto stream = stub.LeaseKeepAlive(context);
    stream->WriteLast(request, {});
    const bool answered = stream->Read(&state);
    const grpc::Status status = stream->Finish();
    return answered || !status.ok() ? status : grpc::Status::CANCELLED;
  }));
  // A leader renews by itself, even one that has been deposed. A read needs a quorum.
  const bool lives = state.seconds() > 0 && POSED_TRY(Commit({{witness}}, patience)).has_value();
  return std::chrono::seconds(lives ? state.seconds() : 0);
}

void Etcd::Watch(const std::string& folder, Revision after, const std::stop_token& stop,
                 const std::function<void(const std::vector<Entry>&)>& on_changes) {
  const std::shared_ptr<Line> used = line();
  grpc::ClientContext context;
  context.AddMetadata("hasleader", "true");
  const auto cancel = [&] { context.TryCancel(); };
  const std::stop_callback on_stop(stop, cancel);
  const std::stop_callback on_failure(used->failed.get_token(), cancel);

  pb::WatchOrder order;
  SetKeys(prefix_ + folder, *order.mutable_start());
  order.mutable_start()->set_revision(after + 1);
  const auto stub = pb::Watch::NewStub(used->channel);
  const auto stream = stub->Watch(&context);
  stream->Write(order);
  for (pb::WatchNews news; stream->Read(&news);) {
    if (news.cancelled()) cancel();  // Its revision has been compacted away.
    std::vector<Entry> changes;
    for (const auto& change : news.changes()) changes.push_back(EntryOf(change.pair(), prefix_));
    if (!changes.empty()) on_changes(changes);
  }
  stream->Finish();
}

}  // namespace posed
