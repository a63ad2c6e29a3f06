#include "server/rpc/actor_rights.h"

#include <algorithm>
#include <array>
#include <set>

#include <fmt/format.h>
#include <openssl/sha.h>

namespace posed {
namespace {

std::string PrivateBatchId(const std::string& subject, const std::string& id) {
  const std::string both = fmt::format("{}:{}{}", subject.size(), subject, id);
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(both.data()), both.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

// Nothing for a hit test, which bears on all.
std::optional<uint64_t> ActorRead(const v1::Query& query) {
  if (query.has_explain()) return std::nullopt;
  if (query.has_pose()) return query.pose().actor();
  if (query.has_sockets()) return query.sockets().actor();
  if (query.has_hitboxes()) return query.hitboxes().actor();
  return std::nullopt;
}

}  // namespace

std::optional<std::vector<ActorId>> VisibleActors(const token::Claims& claims) {
  if (!claims.see) return std::nullopt;
  std::set<ActorId> actors;
  for (const uint64_t id : *claims.see) actors.insert(ActorId{id});
  for (const uint64_t id : claims.drive.value_or(*claims.see)) actors.insert(ActorId{id});
  return std::vector(actors.begin(), actors.end());
}

Status CheckSees(const token::Claims& claims, uint64_t actor) {
  if (claims.Sees(actor)) return {};
  return Fail(ErrorCode::kDenied, "the token may not see actor {}", actor);
}

Status CheckQueries(const token::Claims& claims,
                    const google::protobuf::RepeatedPtrField<v1::Query>& queries) {
  for (const v1::Query& query : queries) {
    if (const std::optional<uint64_t> actor = ActorRead(query)) {
      POSED_TRY(CheckSees(claims, *actor));
    } else if (claims.role < token::Role::kControl || claims.names_actors()) {
      // It tells of every actor, and many of them hold up the world's next tick.
      return Fail(ErrorCode::kDenied, "a hit test needs a token that controls every actor");
    }
  }
  return {};
}

Result<Batch> Confine(const token::Claims& claims, Batch batch) {
  if (!claims.names_actors()) return batch;
  for (const Command& command : batch.commands) {
    if (claims.Drives(Number(command.actor))) continue;
    return Fail(ErrorCode::kDenied, "the token may not drive actor {}", Number(command.actor));
  }
  // It could outlast the token, and fill the room that all of a world's pending batches share.
  if (batch.tick) {
    return Fail(ErrorCode::kDenied, "a token for only some actors may not name a batch's tick");
  }
  if (!batch.id.empty()) batch.id = PrivateBatchId(claims.subject, batch.id);
  return batch;
}

}  // namespace posed
