#pragma once

#include <algorithm>
#include <string>

#include "posed/v1/types.pb.h"

namespace posed {

inline size_t PageSize(const v1::Page& page) {
  constexpr uint32_t kMost = 1000;
  return page.size() == 0 ? kMost : std::min(page.size(), kMost);
}

// Calls `add` with each value on one page of a map by name. Returns the next page's token, which is
// the name that it starts at.
template <typename Map, typename Add>
std::string ForPage(const Map& map, const v1::Page& page, Add add) {
  auto it = map.lower_bound(page.token());
  for (size_t left = PageSize(page); left > 0 && it != map.end(); --left, ++it) add(*it->second);
  return it == map.end() ? "" : it->first;
}

}  // namespace posed
