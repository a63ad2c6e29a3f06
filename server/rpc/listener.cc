#include "server/rpc/listener.h"

#include <cerrno>
#include <utility>

#include <netinet/tcp.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engine/core/text.h"

namespace posed {
namespace {

// How stale the count of connections may be: as a rule, and when it would turn one away.
constexpr std::chrono::milliseconds kCountingPeriod{500};
constexpr std::chrono::milliseconds kCountingPeriodWhenFull{10};

// With no descriptors left, trying again at once would spin.
constexpr std::chrono::milliseconds kPauseAfterFailure{100};

void SetSocketOption(int socket, int level, int option, int value) {
  setsockopt(socket, level, option, &value, sizeof value);
}

// 0 if it is closed.
ino_t InodeOf(int descriptor) {
  struct stat status{};
  return fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

}  // namespace

Result<std::unique_ptr<Listener>> Listener::Bind(const std::string& listen, size_t most) {
  std::unique_ptr<Listener> listener(new Listener(most));
  std::error_code error;
  const std::vector<SocketAddress> addresses = POSED_TRY(ResolveListenAddress(listen));
  for (const SocketAddress& address : addresses) {
    error = listener->BindOne(address);
    // Another of the name's addresses would do, but some clients would reach the port's owner.
    if (error == std::errc::address_in_use) {
      return Fail(ErrorCode::kUnavailable, "cannot listen on {}: the port is taken",
                  Quoted(listen));
    }
  }
  if (!listener->sockets_.empty()) return listener;
  return Fail(ErrorCode::kUnavailable, "cannot listen on {}: {}", Quoted(listen),
              error == std::errc::address_not_available ? "the address is not this machine's"
                                                        : error.message());
}

std::error_code Listener::BindOne(SocketAddress address) {
  const int made = socket(address.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (made < 0) return {errno, std::generic_category()};
  SetSocketOption(made, SOL_SOCKET, SO_REUSEADDR, 1);
  if (address.any.sa_family == AF_INET6) SetSocketOption(made, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  if (port_ != 0) address.set_port(port_);
  if (bind(made, &address.any, address.size) != 0 || listen(made, SOMAXCONN) != 0 ||
      getsockname(made, &address.any, &address.size) != 0) {
    const std::error_code error(errno, std::generic_category());
    close(made);
    return error;
  }
  port_ = address.port();
  sockets_.push_back(made);
  return {};
}

void Listener::Start(Taker take) {
  thread_ = std::jthread(
      [this, take = std::move(take)](const std::stop_token& stop) { Run(stop, take); });
}

void Listener::Stop() {
  thread_.request_stop();
  for (const int socket : sockets_) shutdown(socket, SHUT_RDWR);  // That wakes the thread.
  if (thread_.joinable()) thread_.join();
  for (const int socket : std::exchange(sockets_, {})) close(socket);
}

void Listener::Run(const std::stop_token& stop, const Taker& take) {
  std::vector<pollfd> ports;
  ports.reserve(sockets_.size());
  for (const int socket : sockets_) ports.push_back({socket, POLLIN});
  while (!stop.stop_requested()) {
    poll(ports.data(), ports.size(), open_.empty() ? -1 : kCountingPeriod.count());
    ForgetClosed(quota_.full() ? kCountingPeriodWhenFull : kCountingPeriod);
    for (pollfd& port : ports) {
      if ((std::exchange(port.revents, 0) & POLLIN) != 0) Accept(port.fd, take);
    }
  }
}

void Listener::Accept(int from, const Taker& take) {
  const int socket = accept4(from, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
  if (socket < 0) {
    if (errno == EMFILE || errno == ENFILE) std::this_thread::sleep_for(kPauseAfterFailure);
    return;
  }
  open_.erase(socket);
  ConnectionQuota::Place place = quota_.Take();
  if (!place.hold) {
    close(socket);
    return;
  }
  SetSocketOption(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  open_[socket] = {InodeOf(socket), std::move(place.hold)};
  take(socket, place.welcome);
}

void Listener::ForgetClosed(WallClock::duration unless_done_within) {
  if (WallClock::now() - looked_ < unless_done_within) return;
  std::erase_if(open_, [](const auto& each) { return InodeOf(each.first) != each.second.inode; });
  looked_ = WallClock::now();
}

}  // namespace posed
