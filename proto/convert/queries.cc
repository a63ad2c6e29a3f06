#include "proto/convert/queries.h"

#include "engine/core/text.h"
#include "engine/world/query.h"
#include "proto/convert/errors.h"
#include "proto/convert/poses.h"
#include "proto/convert/shapes.h"
#include "proto/convert/types.h"

namespace posed::convert {
namespace {

constexpr size_t kMaxReplyBytes = 2'000'000;
constexpr int kSuggestionsInACall = 4;

// Long lists are refused before they are copied.
Result<std::vector<std::string>> ReadNames(
    const google::protobuf::RepeatedPtrField<std::string>& in, std::string_view things) {
  POSED_TRY(CheckCount(in.size(), things, query::kMaxListed));
  return std::vector<std::string>(in.begin(), in.end());
}

Result<query::Filter> ReadFilter(const v1::HitFilter& in) {
  constexpr std::string_view kTags = "tags in a list of the filter";
  query::Filter filter;
  POSED_TRY(CheckCount(in.ignore_actors_size(), "actors to ignore", query::kMaxListed));
  for (const uint64_t id : in.ignore_actors()) filter.ignore.push_back(ActorId{id});
  filter.actor_tags = POSED_TRY(ReadNames(in.actor_tags(), kTags));
  filter.without_actor_tags = POSED_TRY(ReadNames(in.without_actor_tags(), kTags));
  filter.hitbox_tags = POSED_TRY(ReadNames(in.hitbox_tags(), kTags));
  filter.without_hitbox_tags = POSED_TRY(ReadNames(in.without_hitbox_tags(), kTags));
  return filter;
}

Result<query::Mode> ReadMode(v1::HitMode in) {
  if (in == v1::HIT_MODE_UNSPECIFIED || in == v1::HIT_MODE_FIRST) return query::Mode::kFirst;
  if (in == v1::HIT_MODE_EACH_ACTOR) return query::Mode::kEachActor;
  if (in == v1::HIT_MODE_ALL) return query::Mode::kAll;
  return Invalid("{} is no hit mode", static_cast<int>(in));
}

Result<decltype(Query::what)> ReadKind(const v1::Query& in) {
  switch (in.kind_case()) {
    case v1::Query::kRay: {
      const v1::RayQuery& ray = in.ray();
      return query::Ray{Read(ray.origin()), Read(ray.direction()),
                        If(ray.has_max_distance(), ray.max_distance()), ray.radius()};
    }
    case v1::Query::kOverlap:
      return query::Overlap{POSED_TRY(Read(in.overlap()))};
    case v1::Query::kSweep: {
      const v1::WeaponSweep& sweep = in.sweep();
      if (!sweep.has_socket() && !sweep.has_joint()) {
        return Invalid("a sweep needs a socket or a joint to hold its blade");
      }
      return query::Sweep{ActorId{sweep.actor()},
                          sweep.has_socket() ? sweep.socket() : sweep.joint(), sweep.has_socket(),
                          Read(sweep.blade()), If(sweep.has_from_tick(), sweep.from_tick())};
    }
    case v1::Query::kPose:
      return query::ReadPose{ActorId{in.pose().actor()}};
    case v1::Query::kSockets:
      return query::ReadSockets{ActorId{in.sockets().actor()},
                                POSED_TRY(ReadNames(in.sockets().names(), "sockets"))};
    case v1::Query::kHitboxes:
      return query::ReadHitboxes{ActorId{in.hitboxes().actor()}};
    case v1::Query::KIND_NOT_SET:
      break;
  }
  return Invalid("the query asks for nothing; set ray, overlap, sweep, pose, sockets or hitboxes");
}

Result<Query> ReadQuery(const v1::Query& in) {
  Query query{POSED_TRY(ReadKind(in)), If(in.has_tick(), in.tick()), in.stream_rate()};
  if (in.has_filter()) query.filter = POSED_TRY(ReadFilter(in.filter()));
  query.mode = POSED_TRY(ReadMode(in.mode()));
  query.explain = If(in.has_explain(), ActorId{in.explain().target()});
  return query;
}

void WriteHit(const Hit& in, v1::Hit& out) {
  out.set_actor(Number(in.actor));
  out.set_generation(in.generation);
  out.set_hitbox(in.hitbox->name);
  out.mutable_tags()->Add(in.hitbox->tags.begin(), in.hitbox->tags.end());
  Write(in.point, *out.mutable_point());
  Write(in.normal, *out.mutable_normal());
  out.set_distance(in.distance);
  out.set_tick(in.tick);
  out.set_time(in.seconds);
}

void WriteActor(const RewoundActor& in, v1::RewoundActor& out) {
  out.set_id(Number(in.id));
  out.set_generation(in.generation);
  out.set_asset(in.character->name());
  out.set_asset_version(fmt::format("{:016x}", in.character->version()));
  Write(in.placement, *out.mutable_placement());
  out.mutable_tags()->Add(in.tags.begin(), in.tags.end());
}

void WriteSource(const Explanation::Source& in, v1::ExplainedTick& out) {
  out.set_tick(Number(in.tick));
  out.set_share(in.share);
  Write(in.placement, *out.mutable_placement());
  for (const Explanation::Clip& clip : in.clips) {
    v1::ExplainedClip& written = *out.add_clips();
    written.set_clip(std::string(clip.name));
    written.set_time(clip.seconds);
    written.set_weight(clip.weight);
    written.set_masked(clip.masked);
    written.set_additive(clip.additive);
  }
  out.mutable_adjustments()->Add(in.adjustments.begin(), in.adjustments.end());
}

void WriteExplanation(const Explanation& in, v1::Explanation& out) {
  WriteActor(in.actor, *out.mutable_actor());
  out.set_tick(in.tick);
  for (const Explanation::Source& source : in.sources) WriteSource(source, *out.add_ticks());
  for (const Explanation::Miss& miss : in.hitboxes) {
    v1::ExplainedHitbox& written = *out.add_hitboxes();
    Write(*miss.placed.hitbox, miss.placed.shape, *written.mutable_hitbox());
    written.set_missed_by(miss.missed_by);
    Write(miss.nearest, *written.mutable_nearest());
    written.set_filtered(miss.filtered);
  }
  out.set_held(std::string(in.held));
}

Status AnswerOne(const History& history, const v1::Query& in, QueryBudget& budget,
                 v1::QueryResult& out) {
  const Query query = POSED_TRY(ReadQuery(in));
  const Spaces spaces = POSED_TRY(ReadSpaces(in.pose().spaces()));
  const Answer answer = POSED_TRY(Ask(history, query, budget));
  out.set_tick(answer.tick);
  for (const Hit& hit : answer.hits) WriteHit(hit, *out.add_hits());
  out.set_hits_omitted(static_cast<uint32_t>(answer.hits_omitted));
  if (answer.explanation) WriteExplanation(*answer.explanation, *out.mutable_explanation());
  if (!answer.actor) return {};
  WriteActor(*answer.actor, *out.mutable_actor());
  if (in.has_pose()) {
    PoseWriter(spaces).Write(answer.actor->character->skeleton(), answer.pose,
                             answer.actor->placement, *out.mutable_pose());
  }
  for (const auto& [name, transform] : answer.sockets) {
    v1::SocketState& socket = *out.add_sockets();
    socket.set_name(name);
    Write(transform.position, *socket.mutable_position());
    Write(transform.rotation, *socket.mutable_rotation());
    Write(transform.scale, *socket.mutable_scale());
  }
  for (const auto& [hitbox, shape] : answer.hitboxes) Write(*hitbox, shape, *out.add_hitboxes());
  return {};
}

Failure ReplyIsFull() {
  return OverLimit("the answers would take more than {} bytes; ask for fewer at once",
                   kMaxReplyBytes);
}

}  // namespace

Status CheckQueryCount(size_t count) { return CheckCount(count, "queries", kMaxQueries); }

void AnswerAll(const History& history, const google::protobuf::RepeatedPtrField<v1::Query>& queries,
               google::protobuf::RepeatedPtrField<v1::QueryResult>& out) {
  const SuggestionBudget suggestions(kSuggestionsInACall);
  QueryBudget budget;
  size_t bytes = 0;
  for (const v1::Query& query : queries) {
    v1::QueryResult& result = *out.Add();
    Status status =
        bytes > kMaxReplyBytes ? ReplyIsFull() : AnswerOne(history, query, budget, result);
    bytes += result.ByteSizeLong();
    if (status && bytes > kMaxReplyBytes) status = ReplyIsFull();
    if (status) continue;
    result.Clear();
    result.set_code(GrpcCode(status.error().code));
    result.set_message(std::move(status.error().message));
  }
}

}  // namespace posed::convert
