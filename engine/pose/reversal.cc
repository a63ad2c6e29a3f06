#include "engine/pose/reversal.h"

#include <algorithm>
#include <vector>

#include "engine/pose/steps.h"

namespace posed {

bool BlendReverses(const RecipeBook& book) {
  const PoseLayout& layout = book[0].skeleton->layout();
  const size_t rotation_rows = layout.first_row(layout.groups());
  thread_local std::vector<Row> scratch;
  scratch.resize(std::max(scratch.size(), rotation_rows + (1 + kMaxStackDepth) * layout.rows()));
  const std::span<Row> turns = std::span(scratch).first(rotation_rows);
  std::ranges::fill(turns, Row{});
  for (size_t i = 0; i + 1 < book.size(); i += 2) {
    const Row* one = RunSteps(book[i], &scratch[rotation_rows]).rows;
    const Row* other = RunSteps(book[i + 1], &scratch[rotation_rows + layout.rows()]).rows;
    if (!kernels::FollowTurns(one, other, turns)) return true;
  }
  return false;
}

}  // namespace posed
