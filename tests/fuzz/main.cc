// posed_fuzz --target=NAME [--write-seeds=FOLDER] [LIBFUZZER-ARG...]

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <tuple>

#include "tests/fuzz/target.h"

namespace posed::fuzz {
namespace {

const Target* chosen = nullptr;

// libFuzzer passes over whatever starts with two dashes.
std::string_view Option(std::span<char*> arguments, std::string_view prefix) {
  for (const std::string_view argument : arguments) {
    if (argument.starts_with(prefix)) return argument.substr(prefix.size());
  }
  return {};
}

void Start(std::span<char*> arguments) {
  for (const Target* target : kTargets) {
    if (target->name == Option(arguments, "--target=")) chosen = target;
  }
  if (chosen == nullptr) {
    std::fputs("posed_fuzz: --target= must name one of those in tests/fuzz/target.h\n", stderr);
    std::exit(2);
  }
  const std::filesystem::path folder = Option(arguments, "--write-seeds=");
  // Running them also builds what the target keeps, which no input should be timed for.
  for (const Seed& seed : chosen->seeds()) {
    if (!folder.empty()) std::ofstream(folder / seed.name, std::ios::binary) << seed.bytes;
    const Status status = chosen->run(seed.bytes);
    if (!status && seed.accepted) {
      fmt::print(stderr, "posed_fuzz: seed {} is refused: {}\n", seed.name, status.error().message);
    }
  }
}

std::string_view Text(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

}  // namespace
}  // namespace posed::fuzz

using posed::fuzz::chosen;
using posed::fuzz::Text;

extern "C" {

size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t room);

int LLVMFuzzerInitialize(int* argc, char*** argv) {
  posed::fuzz::Start({*argv, static_cast<size_t>(*argc)});
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::ignore = chosen->run(Text(data, size));
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t room, unsigned seed) {
  std::mt19937 random(seed);
  if (chosen->mutate == nullptr || random() % 3 == 0) return LLVMFuzzerMutate(data, size, room);
  return chosen->mutate(Text(data, size), random).copy(reinterpret_cast<char*>(data), room);
}

}  // extern "C"
