#include "server/ops/supervisor.h"

#include <cerrno>
#include <charconv>
#include <cstddef>
#include <cstdlib>
#include <system_error>

#include <spdlog/spdlog.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

namespace posed {
namespace {

std::string_view SupervisorVariable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets any.
  return value != nullptr ? value : "";
}

}  // namespace

Supervisor::Supervisor() : socket_(SupervisorVariable("NOTIFY_SOCKET")) {
  const std::string_view pid = SupervisorVariable("WATCHDOG_PID");
  const std::string_view text = SupervisorVariable("WATCHDOG_USEC");
  int64_t microseconds = 0;
  std::from_chars(text.data(), text.data() + text.size(), microseconds);
  if (microseconds > 0 && (pid.empty() || pid == std::to_string(getpid()))) {
    patience_ = std::chrono::microseconds(microseconds);
  }
}

void Supervisor::Reloading() const {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  Send(fmt::format("RELOADING=1\nMONOTONIC_USEC={}", now / std::chrono::microseconds(1)));
}

void Supervisor::Alive() const {
  if (patience_) Send("WATCHDOG=1");
}

void Supervisor::Send(std::string_view message) const {
  if (socket_.empty()) return;
  sockaddr_un address{.sun_family = AF_UNIX};
  const size_t length = socket_.copy(address.sun_path, sizeof(address.sun_path));
  if (address.sun_path[0] == '@') address.sun_path[0] = '\0';  // An abstract name.
  const int descriptor = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (descriptor < 0 || sendto(descriptor, message.data(), message.size(), MSG_NOSIGNAL,
                               reinterpret_cast<const sockaddr*>(&address),
                               offsetof(sockaddr_un, sun_path) + length) < 0) {
    spdlog::warn("cannot send {} to NOTIFY_SOCKET: {}", message.substr(0, message.find('\n')),
                 std::generic_category().message(errno));
  }
  if (descriptor >= 0) close(descriptor);
}

}  // namespace posed
