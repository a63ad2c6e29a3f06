// TML's syntax: indented nodes that hold named values. It knows nothing of clips but which names
// stand for lists.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "engine/core/result.h"

namespace posed::tml {

using Scalar = std::variant<bool, int64_t, double, std::string>;

// A node, which has members; or an entry, which has a value or an array of them.
struct Statement {
  std::string_view name{};  // Empty for a list item.
  int line = 0;
  std::vector<Scalar> values{};
  std::vector<Statement> members{};

  bool is_node() const { return values.empty(); }
};

// The node that holds the top level. Its names point into `text`. Errors start with "line: ", to
// follow a file's name and a colon.
Result<Statement> Parse(std::string_view text);

template <typename... Args>
Failure Refuse(int line, fmt::format_string<Args...> cause, Args&&... args) {
  return Invalid("{}: {}", line, fmt::format(cause, std::forward<Args>(args)...));
}

}  // namespace posed::tml
