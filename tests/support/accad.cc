#include "tests/support/accad.h"

#include "engine/format/import.h"
#include "tests/support/corpus.h"
#include "tests/support/results.h"

namespace posed::test {

std::filesystem::path UnpackAccad(const ScratchFolder& folder) {
  std::filesystem::copy(CorpusPath("mocap/accad-male1"), folder.path());
  return folder.Write("accad.yaml", ReadFile(POSED_DOCS "/examples/accad.yaml"));
}

SourceAsset ImportAccad() {
  const ScratchFolder folder;
  return Must(Import(Must(ReadFileSet(UnpackAccad(folder)))));
}

}  // namespace posed::test
