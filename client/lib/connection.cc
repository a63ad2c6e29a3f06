#include "client/lib/connection.h"

#include <random>
#include <thread>

#include "client/lib/pack_store.h"
#include "client/lib/timing.h"

namespace posed::client {
namespace {

// A channel's state after a call cannot tell alone whether that was sent, since threads share it.
bool AwaitConnection(grpc::Channel& channel, std::chrono::system_clock::time_point end) {
  for (;;) {
    const grpc_connectivity_state state = channel.GetState(/*try_to_connect=*/true);
    if (state == GRPC_CHANNEL_READY) return true;
    const bool hopeless = state == GRPC_CHANNEL_TRANSIENT_FAILURE || state == GRPC_CHANNEL_SHUTDOWN;
    if (hopeless || !channel.WaitForStateChange(state, end)) return false;
  }
}

}  // namespace

std::string RandomPrefix() {
  std::random_device device;
  return fmt::format("{:016x}-", std::uniform_int_distribution<uint64_t>()(device));
}

Line::Line(std::string address, const Options& options, bool hasty)
    : address_(std::move(address)),
      channel_(Dial(address_, options, hasty)),
      stubs_(channel_, channel_, channel_, channel_, channel_, channel_) {}

Connection::Connection(std::string_view address, const Options& options)
    : address_(address),
      options_(options),
      router_(address),
      packs_(std::make_unique<PackStore>(
          options.pack_folder,
          [this](uint64_t hash, const std::stop_token& stop) { return GetPack(hash, stop); })) {}

Connection::~Connection() = default;

Result<void> Connection::Call(const Manner& manner, const Attempt& attempt) const {
  using Clock = std::chrono::system_clock;
  const Clock::time_point end =
      Clock::now() + (manner.is_long ? options_.long_timeout : options_.timeout);
  // A try that has timed out may only have been slow, so the next gets twice as long.
  int leases = 1;
  for (int failures = 1;; ++failures) {
    const std::shared_ptr<Line> line = LineTo(router_.For(manner.world));
    const auto lease = router_.lease();
    grpc::ClientContext context;
    context.set_deadline(lease && manner.repeatable ? std::min(end, Clock::now() + leases * *lease)
                                                    : end);
    const bool unreachable = !manner.repeatable && !AwaitConnection(line->channel(), end);
    const grpc::Status status = attempt(*line, context);
    const std::optional<v1::Route> route = RouteOf(context);
    if (route) router_.Learn(manner.world, *route);
    if (status.ok()) return {};

    Failure failure = line->Explain(status);
    const bool unsent =
        route ? route->redirected() || route->out_of_service()
              : unreachable && line->channel().GetState(false) == GRPC_CHANNEL_TRANSIENT_FAILURE;
    if (!IsLoss(failure.value().code) || !TurnAway(line->address(), route, failures) ||
        !(unsent || manner.repeatable)) {
      return failure;
    }
    if (status.error_code() == grpc::DEADLINE_EXCEEDED) leases *= 2;
    const auto pause = RetryPause(failures);
    if (Clock::now() + pause >= end) return failure;
    std::this_thread::sleep_for(pause);
  }
}

std::shared_ptr<Line> Connection::LineTo(const std::string& address) const {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Line>& line = lines_[address];
  if (!line) line = std::make_shared<Line>(address, options_, router_.lease().has_value());
  return line;
}

bool Connection::TurnAway(const std::string& address, const std::optional<v1::Route>& route,
                          int failures) const {
  if (route && route->redirected()) return true;
  router_.Lose(address);
  if (router_.lease() && !route) {
    // Its socket may lead to a frozen process, which a new one finds out sooner.
    const std::scoped_lock lock(mutex_);
    lines_.erase(address);
  }
  return router_.WorthRetrying(failures);
}

void Connection::ExpectPacksFrom(const std::string& address) const {
  constexpr size_t kMaxSources = 32;
  const std::scoped_lock lock(mutex_);
  std::erase(pack_sources_, address);
  pack_sources_.push_front(address);
  if (pack_sources_.size() > kMaxSources) pack_sources_.pop_back();
}

Result<std::string> Connection::GetPack(uint64_t hash, const std::stop_token& stop) const {
  std::unique_lock lock(mutex_);
  const std::deque<std::string> sources = pack_sources_;
  lock.unlock();
  Result<std::string> pack = Fail(ErrorCode::kNotFound, "no stream has named the pack");
  for (const std::string& address : sources) {
    pack = GetPack(*LineTo(address), hash, stop);
    if (pack) break;
  }
  return pack;
}

Result<std::string> Connection::GetPack(Line& line, uint64_t hash,
                                        const std::stop_token& stop) const {
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + options_.long_timeout);
  const std::stop_callback cancel(stop, [&] { context.TryCancel(); });
  v1::GetPackRequest request;
  request.set_hash(hash);
  const auto reader = line.Get<v1::StreamService::Stub>().GetPack(&context, request);
  std::string bytes;
  for (v1::GetPackResponse piece; reader->Read(&piece);) {
    bytes += piece.data();
    if (bytes.size() > wire::kMaxPackBytes) context.TryCancel();
  }
  const grpc::Status status = reader->Finish();
  if (bytes.size() > wire::kMaxPackBytes) {
    return Broken("the pack {:016x} passes {} bytes", hash, wire::kMaxPackBytes);
  }
  if (!status.ok()) return line.Explain(status);
  return bytes;
}

}  // namespace posed::client
