#pragma once

#include <span>
#include <string>

#include "posed/v1/asset_service.pb.h"

namespace posed::cli {

// Graph documents for an asset that brings only clips, of which there is at least one.

// A machine that blends them by a float, and plays the last once on a trigger.
std::string PlainMachine(std::span<const v1::ClipInfo> clips);

// A motion set of them, which compares the places of five joints and of the root to come.
std::string PlainMotionSet(std::span<const v1::ClipInfo> clips, const v1::Skeleton& skeleton);

}  // namespace posed::cli
