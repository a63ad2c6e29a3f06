// What a cluster keeps in etcd. peer.proto describes the values.

#pragma once

#include <string>
#include <string_view>

#include <fmt/core.h>

namespace posed::keys {

// The version goes up only with a change that an older daemon could not live beside.
inline std::string Prefix(std::string_view cluster) { return fmt::format("/posed/1/{}/", cluster); }

// Every daemon watches these. A name follows each.
inline constexpr const char* kWatched = "live/";
inline constexpr const char* kDaemons = "live/daemons/";  // Its lease's id, in its place.
inline constexpr const char* kOwners = "live/owners/";
inline constexpr const char* kStored = "live/stored/";  // A world that outlives its owner. Empty.
inline constexpr const char* kAssets = "live/assets/";

// The bytes of assets, in a cluster that has no data folder.
inline constexpr const char* kParcels = "parcels/";

}  // namespace posed::keys
