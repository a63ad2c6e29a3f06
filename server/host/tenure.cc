#include "server/host/tenure.h"

#include <ctime>

namespace posed {

Lease::Uptime Lease::Now() {
  timespec now{};
  clock_gettime(CLOCK_BOOTTIME, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

Status Tenure::Check() const {
  if (!lease || lease->held()) return {};
  return Fail(ErrorCode::kUnavailable,
              "its lease in etcd has not been renewed in time, so it serves no world");
}

}  // namespace posed
