#include "proto/token/claims.h"

#include <algorithm>
#include <array>
#include <charconv>

#include <fmt/chrono.h>
#include <nlohmann/json.hpp>

#include "engine/core/text.h"

namespace posed::token {
namespace {

using Json = nlohmann::json;

constexpr int kVersion = 1;
constexpr size_t kMaxSubjectBytes = 128;
constexpr double kLatestSeconds = 9e9;  // In 2255. The clock ends seven years later.
// JavaScript rounds larger numbers, so such a one may not be the id that was meant.
constexpr uint64_t kLargestExactNumber = (uint64_t{1} << 53) - 1;

constexpr std::array<std::string_view, 3> kRoles = {"watch", "control", "admin"};
constexpr std::array<std::string_view, 5> kMembers = {"version", "role", "worlds", "see", "drive"};

bool Has(const Claims::Actors& actors, uint64_t actor) {
  return actors && std::ranges::binary_search(*actors, actor);
}

// Null if there is none.
const Json& Member(const Json& object, const char* name) {
  static const Json none;
  const auto found = object.find(name);
  return found == object.end() ? none : *found;
}

Result<Clock::time_point> ReadTime(const Json& all, const char* name) {
  const Json& time = Member(all, name);
  if (!time.is_number() || time.get<double>() < 0 || time.get<double>() > kLatestSeconds) {
    return Invalid("'{}' must be a number of seconds since 1970, and not of milliseconds", name);
  }
  return Clock::time_point(std::chrono::round<std::chrono::milliseconds>(
      std::chrono::duration<double>(time.get<double>())));
}

Result<Role> ReadRole(const Json& name) {
  for (size_t role = 0; role < kRoles.size(); ++role) {
    if (name == kRoles[role]) return static_cast<Role>(role);
  }
  return Invalid("'role' must be watch, control or admin");
}

Result<std::vector<std::string>> ReadWorlds(const Json& list) {
  if (!list.is_array() || !std::ranges::all_of(list, &Json::is_string)) {
    return Invalid("'worlds' must be a list of names; [\"*\"] stands for all");
  }
  auto worlds = list.get<std::vector<std::string>>();
  for (std::string_view world : worlds) {
    if (world == "*") continue;
    if (world.ends_with('*')) world.remove_suffix(1);
    POSED_TRY(CheckName("world", world));
  }
  return worlds;
}

std::optional<uint64_t> ReadActor(const Json& id) {
  if (id.is_number_unsigned() && id.get<uint64_t>() <= kLargestExactNumber) {
    return id.get<uint64_t>();
  }
  if (!id.is_string()) return std::nullopt;
  const auto& text = id.get_ref<const std::string&>();
  const char* end = text.data() + text.size();
  uint64_t number = 0;
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

Result<Claims::Actors> ReadActors(const Json& grant, const char* name) {
  if (!grant.contains(name)) return Claims::Actors();
  if (!grant[name].is_array()) return Invalid("'{}' must be a list of actors' ids", name);
  std::vector<uint64_t> actors;
  for (const Json& id : grant[name]) {
    const std::optional<uint64_t> actor = ReadActor(id);
    if (!actor) {
      return Invalid("an id in '{}' must be a string of digits, or a whole number under 2^53",
                     name);
    }
    actors.push_back(*actor);
  }
  std::ranges::sort(actors);
  return Claims::Actors(std::move(actors));
}

Json WriteActors(const std::vector<uint64_t>& actors) {
  Json list = Json::array();
  for (const uint64_t id : actors) {
    list.push_back(id <= kLargestExactNumber ? Json(id) : Json(std::to_string(id)));
  }
  return list;
}

Status CheckAudience(const Json& audience) {
  const bool listed = audience.is_array() &&
                      std::ranges::any_of(audience, [](auto& one) { return one == "posed"; });
  if (audience.is_null() || audience == "posed" || listed) return {};
  return Invalid("'aud' must be left out, or name \"posed\"");
}

Status ReadGrant(const Json& grant, Claims& claims) {
  if (Member(grant, "version") != kVersion) {
    return Invalid("'posed' must be an object whose 'version' is {}", kVersion);
  }
  // A misspelled limit would be no limit.
  for (const auto& [name, value] : grant.items()) {
    if (std::ranges::find(kMembers, name) != kMembers.end()) continue;
    return Invalid("'posed' has no member {}{}", Quoted(name), Suggestion(name, kMembers));
  }
  claims.role = POSED_TRY(ReadRole(Member(grant, "role")));
  claims.worlds = POSED_TRY(ReadWorlds(Member(grant, "worlds")));
  claims.see = POSED_TRY(ReadActors(grant, "see"));
  claims.drive = POSED_TRY(ReadActors(grant, "drive"));
  if (claims.role == Role::kAdmin && claims.names_actors()) {
    return Invalid("an admin cannot be limited to some actors; give the role control");
  }
  return {};
}

}  // namespace

std::string_view NameOf(Role role) { return kRoles[static_cast<size_t>(role)]; }

bool Claims::Covers(std::string_view world) const {
  return std::ranges::any_of(worlds, [&](std::string_view pattern) {
    return pattern.ends_with('*') ? world.starts_with(pattern.substr(0, pattern.size() - 1))
                                  : world == pattern;
  });
}

bool Claims::CoversEveryWorld() const {
  return std::ranges::count(worlds, std::string_view("*")) != 0;
}

bool Claims::Sees(uint64_t actor) const { return !see || Has(see, actor) || Has(drive, actor); }

bool Claims::Drives(uint64_t actor) const {
  return role >= Role::kControl && (drive ? Has(drive, actor) : Sees(actor));
}

Result<Claims> ReadClaims(std::string_view json) {
  const Json all = Json::parse(json, nullptr, /*allow_exceptions=*/false);
  if (!all.is_object()) return Invalid("they are not a JSON object");
  Claims claims;
  if (const Json& subject = Member(all, "sub"); subject.is_string())
    claims.subject = subject.get<std::string>();
  if (claims.subject.empty() || claims.subject.size() > kMaxSubjectBytes) {
    return Invalid("'sub' must be a string of 1 to {} bytes", kMaxSubjectBytes);
  }
  claims.expires = POSED_TRY(ReadTime(all, "exp"));
  if (all.contains("nbf")) claims.starts = POSED_TRY(ReadTime(all, "nbf"));
  POSED_TRY(CheckAudience(Member(all, "aud")));
  POSED_TRY(ReadGrant(Member(all, "posed"), claims));
  return claims;
}

std::string WriteClaims(const Claims& claims) {
  Json grant = {{"version", kVersion}, {"role", NameOf(claims.role)}, {"worlds", claims.worlds}};
  if (claims.see) grant["see"] = WriteActors(*claims.see);
  if (claims.drive) grant["drive"] = WriteActors(*claims.drive);
  Json all = {
      {"sub", ToUtf8(claims.subject)}, {"exp", Clock::to_time_t(claims.expires)}, {"posed", grant}};
  if (claims.starts != Clock::time_point()) all["nbf"] = Clock::to_time_t(claims.starts);
  return all.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

std::string Date(Clock::time_point time) {
  return fmt::format("{:%F %T} UTC", fmt::gmtime(Clock::to_time_t(time)));
}

}  // namespace posed::token
