#include "engine/pose/vector_target.h"

#include <fmt/format.h>
#include <hwy/targets.h>

#include "engine/core/text.h"

namespace posed {
namespace {

// Asked once, since choosing a target hides the others from Highway.
const std::vector<int64_t>& Available() {
  static const std::vector<int64_t> targets = hwy::SupportedAndGeneratedTargets();
  return targets;
}

}  // namespace

std::vector<std::string> VectorTargets() {
  std::vector<std::string> names;
  for (const int64_t target : Available()) names.emplace_back(hwy::TargetName(target));
  return names;
}

std::string CurrentVectorTarget() {
  return hwy::TargetName(hwy::SupportedAndGeneratedTargets().front());
}

Status UseVectorTarget(std::string_view name) {
  for (const int64_t target : Available()) {
    if (name != hwy::TargetName(target)) continue;
    hwy::SetSupportedTargetsForTest(target);
    return {};
  }
  return Invalid("this machine cannot run the vector target {}; it has {}", Quoted(name),
                 fmt::join(VectorTargets(), ", "));
}

}  // namespace posed
