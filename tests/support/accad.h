#pragma once

#include "engine/asset/source_asset.h"
#include "tests/support/scratch_folder.h"

namespace posed::test {

// Puts docs/examples/accad.yaml and its takes from the corpus in `folder`, and returns its path.
std::filesystem::path UnpackAccad(const ScratchFolder& folder);

SourceAsset ImportAccad();

}  // namespace posed::test
