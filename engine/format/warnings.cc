#include "engine/format/warnings.h"

#include <algorithm>

namespace posed::format {
namespace {

constexpr size_t kLinesPerKind = 3;

}  // namespace

void Warnings::Record(fmt::string_view pattern, std::string_view place,
                      const std::string& message) {
  const std::string_view key(pattern.data(), pattern.size());
  auto kind = std::ranges::find(kinds_, key, &Kind::pattern);
  if (kind == kinds_.end()) kind = kinds_.insert(kind, {std::string(key)});
  if (++kind->count > kLinesPerKind) return;
  kind->lines.push_back(place.empty() ? message : fmt::format("{}: {}", place, message));
}

std::vector<std::string> Warnings::Lines() const {
  std::vector<std::string> lines;
  for (const Kind& kind : kinds_) {
    lines.insert(lines.end(), kind.lines.begin(), kind.lines.end());
    if (kind.count > kLinesPerKind) {
      lines.back() += fmt::format(" (and {} more like it)", kind.count - kLinesPerKind);
    }
  }
  return lines;
}

void Warnings::AppendTo(std::vector<std::string>& lines) const {
  for (std::string& line : Lines()) lines.push_back(std::move(line));
}

}  // namespace posed::format
