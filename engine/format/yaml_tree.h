// A YAML document as plain nodes, with aliases and merge keys resolved. Read it through Yaml.

#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "engine/core/result.h"

namespace posed::limits {

inline constexpr size_t kYamlBytes = size_t{2} << 20;
inline constexpr size_t kYamlDepth = 64;
// With every alias written out, counting a value as its text and eight bytes more.
inline constexpr size_t kYamlExpandedBytes = size_t{16} << 20;

}  // namespace posed::limits

namespace posed::format {

struct YamlNode {
  enum class Kind { kNull, kPlain, kQuoted, kList, kMap };

  struct Child {
    std::string_view key;  // Empty in a list.
    int line;
    const YamlNode* node;  // Shared, if it has an anchor.
  };

  Kind kind = Kind::kNull;
  int line = 1;
  std::string text;
  std::vector<Child> children;
};

// The root comes first, and is null in an empty document. Nodes point at one another, so the deque
// may be moved but not copied.
Result<std::deque<YamlNode>> ParseYamlTree(std::string_view file, std::string_view bytes);

}  // namespace posed::format
