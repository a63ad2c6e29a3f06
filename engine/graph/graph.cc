#include "engine/graph/graph.h"

namespace posed {

Result<Chain> FindChain(const Skeleton& skeleton, std::string_view upper, std::string_view mid,
                        std::string_view end) {
  const Chain chain{POSED_TRY(skeleton.Find(upper)), POSED_TRY(skeleton.Find(mid)),
                    POSED_TRY(skeleton.Find(end))};
  const auto apart = [](std::string_view below, std::string_view above) {
    return Invalid("joint {} does not descend from {}, so they make no chain", Quoted(below),
                   Quoted(above));
  };
  if (!skeleton.Descends(chain.mid, chain.upper)) return apart(mid, upper);
  if (!skeleton.Descends(chain.end, chain.mid)) return apart(end, mid);
  return chain;
}

}  // namespace posed
