#pragma once

#include <random>
#include <span>
#include <string_view>

#include <google/protobuf/message.h>

namespace posed::fuzz {

// Sets, clears or adds one field, at any depth. A string becomes one of `words`.
void MutateMessage(google::protobuf::Message& message, std::span<const std::string_view> words,
                   std::mt19937& random);

}  // namespace posed::fuzz
