// The forms that several targets' inputs share.

#pragma once

#include <random>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace posed::fuzz {

// An input of several pieces has a mark between them. A length would not survive an insertion.
std::vector<std::string> Split(std::string_view input);
std::string Join(std::span<const std::string> pieces);

// Changes one number, word or line.
std::string MutateText(std::string_view text, std::mt19937& random);

// A file of the project's, by its path from the root.
std::string ProjectFile(std::string_view path);

template <typename List>
const auto& AnyOf(const List& list, std::mt19937& random) {
  return list[random() % std::size(list)];
}

}  // namespace posed::fuzz
