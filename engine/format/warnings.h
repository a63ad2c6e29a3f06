#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/core.h>

namespace posed::format {

// Gathers what a reader forgave. An exporter makes the same slip in every channel, so only the
// first few warnings of a kind are kept, and the rest are counted.
class Warnings {
 public:
  // Warnings with the same `pattern` are of one kind.
  template <typename... Args>
  void Add(std::string_view place, fmt::format_string<Args...> pattern, Args&&... args) {
    Record(fmt::string_view(pattern), place, fmt::format(pattern, std::forward<Args>(args)...));
  }

  std::vector<std::string> Lines() const;
  void AppendTo(std::vector<std::string>& lines) const;

 private:
  struct Kind {
    std::string pattern;
    std::vector<std::string> lines{};
    size_t count = 0;
  };

  void Record(fmt::string_view pattern, std::string_view place, const std::string& message);

  std::vector<Kind> kinds_;
};

}  // namespace posed::format
