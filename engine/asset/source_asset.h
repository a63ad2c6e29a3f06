#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/asset/clip.h"
#include "engine/asset/skeleton.h"

namespace posed {

struct GraphSource;

// What a file, or the mannequin's generator, says about a character, before anything is baked.
struct SourceAsset {
  std::shared_ptr<const Skeleton> skeleton;
  std::vector<Clip> clips{};  // In file order, each valid and with a name of its own.
  std::vector<std::string> warnings{};
  std::shared_ptr<const GraphSource> graph{};  // Null for none.
};

}  // namespace posed
