// The content of a recording's header and log blocks.

#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/record/entry.h"
#include "engine/record/parts.h"

namespace posed::record {

std::string PackHeader(const Header& header);
Result<Header> UnpackHeader(std::string_view content);

// None of `entries` is a checkpoint. The parts that they need go to `file`.
Result<std::string> PackLog(std::span<const Entry> entries, PartWriter& parts, std::string& file);
Result<std::vector<Entry>> UnpackLog(std::string_view content, PartReader& parts);

}  // namespace posed::record
