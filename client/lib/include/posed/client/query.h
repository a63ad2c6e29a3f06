// The common queries, for a step or for Client::Rewind. Each returns the message, so that the rest
// can be set. Everything is in world space.

#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "posed/client/pose.h"
#include "posed/v1/query.pb.h"

namespace posed::client {

// What a player was looking at. By default, the last tick.
struct Moment {
  std::optional<double> tick{};  // Its render time, times the world's tick rate.
  uint32_t stream_rate = 0;      // That of its subscription. Zero is every tick.
};

// The first hit of a ray on anyone but the shooter, which may be 0 for nobody.
v1::Query QueryShot(uint64_t shooter, const Vector& origin, const Vector& direction,
                    const Moment& moment = {});

// One hit for each actor that a sphere touches.
v1::Query QueryOverlap(const Vector& center, double radius, const Moment& moment = {});

v1::Query QuerySocket(uint64_t actor, std::string socket, const Moment& moment = {});
v1::Query QueryPose(uint64_t actor, v1::Space space, const Moment& moment = {});

}  // namespace posed::client
