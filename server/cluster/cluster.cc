#include "server/cluster/cluster.h"

#include <fcntl.h>
#include <spdlog/spdlog.h>

#include "engine/core/text.h"
#include "server/cluster/census.h"
#include "server/cluster/keys.h"

namespace posed {
namespace {

constexpr std::chrono::seconds kEtcdAwaitedFor{10};  // It may be starting at the same time.
constexpr std::chrono::seconds kPeersAwaitedFor{1};
constexpr size_t kDaemonsInARoute = 8;

// The first daemon to use a folder writes the cluster's name there, and an id.
Result<std::string> IdOfFolder(const record::DataFolder& folder, const std::string& cluster) {
  const std::filesystem::path path = folder.root() / "cluster";
  const std::string id = fmt::format("{:016x}", RandomId());
  const std::string start = fmt::format("posed 1 {} ", cluster);
  if (std::error_code ignored; !std::filesystem::exists(path, ignored)) {
    const std::filesystem::path draft = folder.root() / (".cluster." + id);
    POSED_TRY(File::Publish(draft, start + id + '\n'));
    std::filesystem::create_hard_link(draft, path, ignored);  // It fails if another was first.
    POSED_TRY(RemoveAtOnce(draft));
  }
  const File file = POSED_TRY(File::Open(path, O_RDONLY));
  const std::string text = POSED_TRY(file.Read(0, std::min<uint64_t>(file.size(), 1024)));
  if (text.starts_with(start)) return text.substr(start.size(), id.size());
  return Fail(ErrorCode::kWrongState,
              "the data folder is another cluster's; if that is gone, delete {}",
              Printable(path.string()));
}

}  // namespace

Result<std::unique_ptr<Cluster>> Cluster::Open(const ClusterOptions& options, Parts parts) {
  POSED_TRY(CheckName("cluster", options.name));
  std::unique_ptr<Etcd> etcd = POSED_TRY(Etcd::Open(options.etcd, keys::Prefix(options.name)));
  std::unique_ptr<Cluster> cluster(new Cluster(options, parts, std::move(etcd)));
  if (cluster->folder() != nullptr) {
    cluster->record_.set_folder(POSED_TRY(IdOfFolder(*cluster->folder(), options.name)));
  }
  Status reached;
  for (const auto end = WallClock::now() + kEtcdAwaitedFor;
       !(reached = cluster->roster_.Start());) {
    if (WallClock::now() > end) return Failure(Within("cannot join the cluster", reached).error());
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  POSED_TRY(cluster->CheckFolder(cluster->record_.folder()));
  POSED_TRY(cluster->assets_.Start());
  return cluster;
}

Cluster::Cluster(ClusterOptions options, Parts parts, std::unique_ptr<Etcd> etcd)
    : options_(std::move(options)),
      parts_(parts),
      etcd_(std::move(etcd)),
      membership_(*etcd_, std::chrono::seconds(options_.lease_seconds)),
      roster_(*etcd_, [this] { beat_.Hurry(); }),
      peers_(parts.access, roster_),
      assets_({*etcd_, membership_, peers_, parts.assets, parts.loader, folder()}),
      holdings_({*etcd_, membership_, roster_, parts.worlds, parts.assets, parts.data}),
      relays_({peers_, roster_, parts.assets, parts.threads}) {}

Cluster::~Cluster() {
  Leave();
  parts_.loader.Join();
}

Status Cluster::Join(const std::string& address, unsigned threads,
                     std::function<void(bool)> on_lease) {
  record_.set_address(address);
  record_.set_threads(threads);
  record_.set_max_worlds(static_cast<uint32_t>(parts_.worlds.max_worlds()));
  record_.set_relays(options_.relay);
  POSED_TRY(membership_.Join(record_));
  roster_.Await(membership_.term().joined, kEtcdAwaitedFor);
  POSED_TRY(CheckFolder(record_.folder()));
  POSED_TRY(TakeCensus(*etcd_, roster_, folder()));
  serving_ = true;
  on_lease(true);
  steward_.emplace(Steward::Parts{*etcd_, membership_, roster_, holdings_, relays_, assets_,
                                  parts_.worlds, folder(), beat_},
                   record_, std::move(on_lease));
  spdlog::info("in cluster {} as {}, on a lease of {} s", Quoted(options_.name), Printable(address),
               membership_.term().length.count());
  Tell(membership_.term().joined);
  return {};
}

// It keeps its lease until the last checkpoints are written, and then all its worlds are free at
// once.
void Cluster::Leave() {
  const bool served = serving_.exchange(false);
  assets_.Stop();
  steward_.reset();
  record_.set_draining(true);
  if (served && membership_.term().lease->held()) static_cast<void>(membership_.Update(record_));
  relays_.Close();
  parts_.worlds.CloseAll();
  membership_.Leave();
}

Status Cluster::CheckServing() const {
  if (!serving_) return Fail(ErrorCode::kUnavailable, "the daemon is starting or shutting down");
  return Tenure{.lease = membership_.term().lease}.Check();
}

std::optional<Roll::Owner> Cluster::OwnerOf(const std::string& world) const {
  return roster_.Read([&](const Roll& roll) -> std::optional<Roll::Owner> {
    if (const auto found = roll.owners.find(world); found != roll.owners.end())
      return found->second;
    return roll.stored.contains(world) || !roll.whole ? std::optional(Roll::Owner()) : std::nullopt;
  });
}

std::string Cluster::AddressOf(LeaseId member) const {
  return roster_.Read([&](const Roll& roll) { return roll.AddressOf(member); });
}

// Each daemon names those that follow it on the roll, so that between them they name all.
v1::Route Cluster::NewRoute() const {
  const Term term = membership_.term();
  v1::Route route;
  route.set_lease_seconds(
      std::max<double>(static_cast<double>(term.length.count()), options_.lease_seconds));
  roster_.Read([&](const Roll& roll) {
    auto next = roll.members.upper_bound(term.id);
    for (size_t left = std::min(roll.members.size(), kDaemonsInARoute); left > 0; --left, ++next) {
      if (next == roll.members.end()) next = roll.members.begin();
      if (!next->second.record.draining()) route.add_daemons(next->second.record.address());
    }
  });
  return route;
}

Result<Cluster::Host> Cluster::Establish(WorldSeed seed, bool replace) {
  POSED_TRY(CheckServing());
  const auto [host, revision] = POSED_TRY(holdings_.Establish(std::move(seed), replace));
  Tell(revision);
  return host;
}

Result<Tick> Cluster::Delete(const std::string& name) {
  POSED_TRY(CheckServing());
  const auto [tick, revision] = POSED_TRY(holdings_.Delete(name));
  Tell(revision);
  return tick;
}

void Cluster::CatchUp(const peer::v1::CatchUpRequest& request, Task done) {
  if (request.asset()) return assets_.WhenCaughtUp(std::move(done));
  waits_.Post([this, revision = request.revision(), done = std::move(done)] {
    roster_.Await(revision, kPeersAwaitedFor);
    done();
  });
}

const record::DataFolder* Cluster::folder() const {
  return parts_.data != nullptr ? &parts_.data->folder() : nullptr;
}

// Of two that join at once with different folders, the later one gives way.
Status Cluster::CheckFolder(const std::string& id) const {
  const Revision joined = membership_.term().joined;
  return roster_.Read([&](const Roll& roll) -> Status {
    for (const auto& [lease, member] : roll.members) {
      if (member.record.folder() == id || (joined != 0 && member.joined > joined)) continue;
      return Fail(
          ErrorCode::kWrongState,
          "the daemon at {} has {}; those of a cluster share one --data-dir, or all have none",
          Printable(member.record.address()),
          member.record.folder().empty() ? "no data folder"
          : id.empty()                   ? "a data folder"
                                         : "another data folder");
    }
    return {};
  });
}

// Otherwise a client could be told by one daemon that a world is made, and by the next that it is
// not.
void Cluster::Tell(Revision revision) {
  peer::v1::CatchUpRequest request;
  request.set_revision(revision);
  const WallClock::time_point end = WallClock::now() + kPeersAwaitedFor;
  peers_.CatchUp(request, self(), [&] { return WallClock::now() < end; });
  roster_.Await(revision, kPeersAwaitedFor);
}

}  // namespace posed
