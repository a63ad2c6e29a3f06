#pragma once

#include <functional>
#include <mutex>
#include <set>
#include <string>

namespace posed {

// Whether the daemon should be sent new work: it is ready while nothing stands in the way. Any
// thread may use it.
class Readiness {
 public:
  enum State : bool { kUnready = false, kReady = true };

  // While one lives, `listener` is told of each change, in order, and first of how things stand.
  class Audience {
   public:
    Audience(Readiness& readiness, std::function<void(bool ready)> listener);
    Audience(const Audience&) = delete;
    Audience& operator=(const Audience&) = delete;
    ~Audience();

   private:
    Readiness& readiness_;
  };

  // `cause` is what the probe says while it is unready, such as "draining". Anyone may read that.
  void Set(const std::string& cause, State state);

  // Empty if it is ready.
  std::set<std::string> causes() const;

 private:
  mutable std::mutex mutex_;
  std::set<std::string> causes_;
  std::function<void(bool)> listener_;
};

}  // namespace posed
