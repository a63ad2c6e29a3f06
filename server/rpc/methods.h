// What each method asks of its caller.

#pragma once

#include <string_view>

#include "proto/token/claims.h"

namespace posed {

struct Method {
  // How much the token must cover.
  enum class Scope : uint8_t {
    kNoToken,
    kPart,    // The handler checks the world and the actors that a request names.
    kWorld,   // It cannot be filtered: every actor of that world.
    kDaemon,  // Every world.
  };

  // Which daemon of a cluster serves it, given the world that it names.
  enum class Place : uint8_t {
    kHere,  // The one that is asked, even with no lease.
    kAnywhere,
    kOwner,
    kOwnerOrRelay,
    kOwnerOrRoom,  // If there is no such world yet, one that has room for it.
  };

  std::string_view path;
  token::Role role = token::Role::kAdmin;
  Scope scope = Scope::kDaemon;
  Place place = Place::kAnywhere;
};

// `path` is "/PACKAGE.SERVICE/METHOD". Nobody may call one that is not found.
const Method* FindRule(std::string_view path);

// Whether the claims are enough for it, whatever the request.
Status Permit(const Method& method, const token::Claims& claims);

}  // namespace posed
