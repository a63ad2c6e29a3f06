#include "tests/support/corpus.h"

#include <cstdlib>

namespace posed::test {
namespace {

std::string_view Root() {
  const char* root = std::getenv("POSED_CORPUS");
  return root == nullptr ? "" : root;
}

}  // namespace

bool HaveCorpus() { return !Root().empty(); }

std::filesystem::path CorpusPath(std::string_view relative) {
  return std::filesystem::path(Root()) / relative;
}

}  // namespace posed::test
