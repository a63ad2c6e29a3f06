#include "engine/format/labels.h"

#include <set>
#include <vector>

#include "engine/asset/limits.h"
#include "engine/core/text.h"

namespace posed::format {
namespace {

std::string Cut(std::string_view utf8, size_t bytes) {
  while (bytes < utf8.size() && (utf8[bytes] & 0xc0) == 0x80) --bytes;
  return std::string(utf8.substr(0, bytes));
}

}  // namespace

std::string FitLabel(std::string_view text) {
  // Three bytes more keep a character whole that starts within the limit.
  return Cut(ToUtf8(text.substr(0, limits::kLabelBytes + 3)), limits::kLabelBytes);
}

std::string StemLabel(std::string_view path) {
  const std::string_view name = path.substr(path.find_last_of("/\\") + 1);
  const std::string_view stem = name.substr(0, name.rfind('.'));
  return stem.empty() ? "unnamed" : FitLabel(stem);
}

void NameClips(std::span<Clip> clips) {
  std::set<std::string> taken;
  std::vector<size_t> to_name;
  for (size_t i = 0; i < clips.size(); ++i) {
    if (clips[i].name.empty() || !taken.insert(clips[i].name).second) to_name.push_back(i);
  }
  for (const size_t i : to_name) {
    const std::string base = clips[i].name.empty() ? fmt::format("clip{}", i) : clips[i].name;
    std::string name = base;
    for (size_t number = i; !taken.insert(name).second; ++number) {
      const std::string suffix = fmt::format("~{}", number);
      name = Cut(base, limits::kLabelBytes - suffix.size()) + suffix;
    }
    clips[i].name = std::move(name);
  }
}

}  // namespace posed::format
