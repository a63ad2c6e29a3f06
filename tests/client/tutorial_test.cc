// Follows docs/tutorial.md. Its YAML blocks add up to hero.yaml. In its console blocks, a line
// after "$ " is a command and the rest is what that prints, with "..." for any text.

#include <filesystem>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include <gtest/gtest.h>

#include "tests/client/fixtures.h"
#include "tests/support/corpus.h"
#include "tests/support/process.h"
#include "tests/support/scratch_folder.h"

namespace posed::test {
namespace {

struct Step {
  std::string command;  // Empty for a block of YAML.
  std::string text;     // The YAML, or what the command prints.
};

std::vector<Step> ReadSteps(const std::string& page) {
  std::vector<Step> steps;
  std::istringstream lines(page);
  std::string fence;  // The line that opened the block, if in one.
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("```")) {
      fence = fence.empty() ? line : "";
      if (fence == "```yaml") steps.emplace_back();
      EXPECT_TRUE(fence.empty() || fence == "```yaml" || fence == "```console") << fence;
    } else if (fence == "```console" && line.starts_with("$ ")) {
      steps.push_back({.command = line.substr(2), .text = ""});
    } else if (!fence.empty()) {
      steps.back().text += line + '\n';
    }
  }
  return steps;
}

bool Matches(std::string_view shown, std::string_view printed) {
  constexpr std::string_view kGap = "...";
  const size_t gap = shown.find(kGap);
  if (gap == std::string_view::npos) return printed == shown;
  if (!printed.starts_with(shown.substr(0, gap))) return false;
  shown.remove_prefix(gap + kGap.size());
  for (size_t resume = gap; resume <= printed.size(); ++resume) {
    if (Matches(shown, printed.substr(resume))) return true;
  }
  return false;
}

// As on a terminal, errors go with the output.
Exit Shell(const std::string& command, const ScratchFolder& folder, const std::string& server) {
  const std::string setup = R"(cd "$1" && export POSED_SERVER="$2" PATH="$3:$PATH" && exec 2>&1)";
  return Process("/bin/sh", {"-ec", setup + '\n' + command, "sh", folder.path(), server, POSED_BIN})
      .Wait();
}

TEST(Tutorial, PrintsWhatThePageShows) {
  POSED_NEEDS_CORPUS();
  const ScratchFolder folder;
  const HeldPort nobody;
  std::optional<Daemon> daemon;
  std::string yaml;
  int failures = 0;

  for (const Step& step : ReadSteps(ReadFile(POSED_DOCS "/tutorial.md"))) {
    if (step.command.empty()) {
      yaml += (yaml.empty() ? "" : "\n") + step.text;
      folder.Write("hero.yaml", yaml);
    } else if (step.command.starts_with("git clone ")) {
      std::filesystem::create_directory(folder.path() / "library");
      std::filesystem::copy(CorpusPath(kQuaternius).parent_path(), folder.path() / "library/glTF");
    } else if (step.command == "posed") {
      daemon.emplace();  // On a free port, which POSED_SERVER then names.
    } else {
      const Exit exit = Shell(step.command, folder, daemon ? daemon->address() : nobody.address());
      ASSERT_TRUE(Matches(step.text, exit.out)) << "$ " << step.command << '\n' << exit.out;
      failures += exit.code == 0 ? 0 : 1;
    }
  }
  EXPECT_TRUE(daemon.has_value());
  EXPECT_EQ(failures, 1);  // The typo.
}

}  // namespace
}  // namespace posed::test
