#include "server/ops/readiness.h"

#include <utility>

namespace posed {

Readiness::Audience::Audience(Readiness& readiness, std::function<void(bool)> listener)
    : readiness_(readiness) {
  const std::scoped_lock lock(readiness_.mutex_);
  readiness_.listener_ = std::move(listener);
  readiness_.listener_(readiness_.causes_.empty());
}

Readiness::Audience::~Audience() {
  const std::scoped_lock lock(readiness_.mutex_);
  readiness_.listener_ = nullptr;
}

void Readiness::Set(const std::string& cause, State state) {
  const std::scoped_lock lock(mutex_);
  const bool was_ready = causes_.empty();
  if (state == kReady) {
    causes_.erase(cause);
  } else {
    causes_.insert(cause);
  }
  if (listener_ && was_ready != causes_.empty()) listener_(causes_.empty());
}

std::set<std::string> Readiness::causes() const {
  const std::scoped_lock lock(mutex_);
  return causes_;
}

}  // namespace posed
