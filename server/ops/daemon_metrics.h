// The metrics that docs/operations.md lists. No label names a world, an asset or a client.

#pragma once

#include "server/ops/metrics.h"

namespace posed {

class AssetStore;
class WorldRegistry;

void AddWorldMetrics(Metrics& metrics, const WorldRegistry& worlds, const AssetStore& assets);
void AddStreamMetrics(Metrics& metrics);
void AddEdgeMetrics(Metrics& metrics);
void AddProcessMetrics(Metrics& metrics);

}  // namespace posed
