// Assets and poses look the same whether they come from a file or from a daemon.

#pragma once

#include <span>
#include <string>
#include <vector>

#include "client/cli/output/json.h"
#include "posed/client/pose.h"
#include "posed/v1/asset_service.pb.h"

namespace posed::cli {

// A file gives these. A daemon's description of an asset only counts them.
struct ClipEvents {
  std::string clip;
  std::vector<v1::ClipEvent> events{};
};

// `joint` may come from the wire.
std::string JointName(const v1::Skeleton& skeleton, int64_t joint);

// The joint tree, curves, fields, clips, events, graph, hitboxes, unbound tracks and warnings, as
// tables on standard output.
void PrintAsset(const v1::GetAssetResponse& asset, std::span<const ClipEvents> events = {});

// An object with "joints", "curves", "fields", "skins", "clips", "graph", "hitboxes",
// "hitboxes_fitted" and "warnings".
Json AssetJson(const v1::GetAssetResponse& asset);

// An array of {"clip", "time", "payload"}, with "end" for a window.
Json EventsJson(std::span<const ClipEvents> events);

// An array of {"name", "parent", "node"}. A root's parent is -1, and only glTF has nodes.
Json JointsJson(const v1::Skeleton& skeleton);

// A matrix for each joint and a value for each curve, as tables on standard output.
void PrintPose(const v1::Skeleton& skeleton, std::span<const client::Matrix> matrices,
               std::span<const float> curves);

// To standard error.
void PrintWarning(const std::string& warning);

}  // namespace posed::cli
