#include "engine/wire/stream_decoder.h"

#include <iterator>
#include <utility>

#include "engine/wire/bits.h"
#include "engine/wire/body.h"

namespace posed::wire {
namespace {

Failure Malformed() { return Invalid("it is cut short, or holds a malformed number"); }

size_t Footprint(const Schema& schema) {
  // Generous, for a joint, curve or field with its name and the tables that index it.
  constexpr size_t kEach = 1536;
  const Skeleton& skeleton = schema.skeleton();
  size_t bytes =
      kEach * (2 + skeleton.joints().size() + skeleton.curves().size() + skeleton.fields().size());
  for (int joint = 0; joint < skeleton.joint_count(); ++joint) bytes += skeleton.path(joint).size();
  return bytes;
}

size_t Footprint(const ActorState& state) {
  const RecipeState& recipe = state.recipe;
  const size_t operand = 2 * sizeof(Row) * static_cast<size_t>(recipe.layout.rows());
  return (state.codes.capacity() + state.scale_codes.capacity()) * sizeof(int32_t) +
         state.floats.capacity() * sizeof(Transform) + state.curves.capacity() * sizeof(float) +
         state.fields.size() * (sizeof(Value) + Value::kMaxTextBytes) +
         recipe.operands.size() * operand +
         recipe.samples.capacity() * sizeof(RecipeState::Sample) +
         recipe.operations.capacity() * sizeof(RecipeState::Operation);
}

size_t Footprint(const StreamActor& actor) {
  size_t bytes = sizeof(actor) + Footprint(actor.state);
  for (const std::string& tag : actor.tags) bytes += sizeof(std::string) + tag.size();
  return bytes;
}

}  // namespace

Result<DecodedPart> StreamDecoder::Decode(std::span<const uint8_t> bytes) {
  if (failure_) {
    return Fail(ErrorCode::kWrongState, "the stream has failed already: {}", failure_->message);
  }
  changes_.clear();
  BitReader in(bytes);
  Status status = ReadPart(in);
  if (status) return DecodedPart{tick_, time_, next_part_ == 0, changes_};

  // After a failed read every number is zero, so any other complaint would mislead.
  failure_ = in.failed() ? Malformed().value() : std::move(status).error();
  failure_->message.insert(0, fmt::format("the frame of tick {}: ", tick_));
  actors_.clear();
  schemas_.clear();
  memory_ = 0;
  return Failure(*failure_);
}

const StreamActor* StreamDecoder::Find(uint64_t id) const {
  const auto found = actors_.find(id);
  return found != actors_.end() ? &found->second : nullptr;
}

Status StreamDecoder::ReadPart(BitReader& in) {
  POSED_TRY(ReadHeader(in));
  age_ = 1;
  next_actor_ = actors_.begin();
  for (uint64_t id = 0;;) {
    const uint32_t head = in.Read(8);
    if (in.failed()) return Malformed();
    if (head == kEndOfFrame || head == kEndOfPart) {
      next_part_ = head == kEndOfPart ? next_part_ + 1 : 0;
      if (in.bits_left() == 0) return {};
      return Invalid("{} bytes follow its end", in.bits_left() / 8);
    }
    if (head == kSchemaRecord) {
      POSED_TRY(ReadSchema(in));
      continue;
    }
    const uint64_t high = head >= 0x80 ? in.ReadVarint() : 0;
    const uint64_t next = id + (high << kGapBits | (head & 0x7F) >> kKindBits);
    if (high >> (64 - kGapBits) != 0 || next <= last_id_) {
      return Invalid("the ids do not rise after actor {}", last_id_);
    }
    last_id_ = id = next;
    Status status = ReadActor(in, static_cast<RecordKind>(head % (1U << kKindBits)), id);
    if (!status) return Within(fmt::format("actor {}", id), std::move(status));
  }
}

Status StreamDecoder::ReadHeader(BitReader& in) {
  const uint32_t version = in.Read(8);
  if (version != kFormatVersion) {
    return Invalid("it has format version {}, and this reads {}", version, kFormatVersion);
  }
  const uint64_t tick = in.ReadVarint();
  const Time time(static_cast<int64_t>(in.ReadVarint()));
  const uint64_t part = in.ReadVarint();
  if (in.failed()) return Malformed();
  const uint64_t last_tick = std::exchange(tick_, tick);
  const Time last_time = std::exchange(time_, time);
  if (part != next_part_) return Invalid("part {} came in place of part {}", part, next_part_);
  if (part != 0 && (tick != last_tick || time != last_time)) {
    return Invalid("the frame of tick {} is not finished", last_tick);
  }
  if (tick < last_tick || time < last_time) {
    return Invalid("its tick or time is before that of tick {}", last_tick);
  }
  if (part == 0) last_id_ = 0;
  return {};
}

Status StreamDecoder::ReadSchema(BitReader& in) {
  const uint64_t id = in.ReadVarint();
  if (id > UINT32_MAX) return Invalid("the schema id {} is too large", id);
  Known& known = schemas_[static_cast<uint32_t>(id)];
  if (known.actors != 0) return Invalid("schema {} is defined again while actors use it", id);
  known.schema = POSED_TRY(Within(fmt::format("schema {}", id), Schema::Read(in)));
  memory_ -= std::exchange(known.bytes, Footprint(*known.schema));
  return Spend(known.bytes);
}

Status StreamDecoder::ReadActor(BitReader& in, RecordKind kind, uint64_t id) {
  const bool guessed = next_actor_ != actors_.end() && next_actor_->first == id;
  const auto place = guessed ? next_actor_ : actors_.lower_bound(id);
  const bool in_view = place != actors_.end() && place->first == id;
  next_actor_ = in_view ? std::next(place) : place;
  if (kind == RecordKind::kEnter) return ReadEnter(in, id, place);
  if (!in_view) return Invalid("it has not entered");
  if (kind == RecordKind::kLeave) return ReadLeave(in, place);
  if (kind == RecordKind::kUpdateWithAge) age_ = in.ReadVarint();
  return ReadUpdate(in, place->second);
}

Status StreamDecoder::ReadEnter(BitReader& in, uint64_t id, Actors::iterator place) {
  const uint64_t generation = in.ReadVarint();
  const uint64_t schema_id = in.ReadVarint();
  const auto known = schemas_.find(static_cast<uint32_t>(schema_id));
  if (known == schemas_.end() || known->first != schema_id) {
    return Invalid("schema {} has not been defined", schema_id);
  }
  const uint64_t tags = in.ReadVarint();
  POSED_TRY(CheckCount(tags, "tags", kMaxTags));

  StreamActor& actor = actors_.try_emplace(place, id)->second;
  if (actor.schema != nullptr) {
    Forget(actor);
    if (actor.generation != generation) {
      changes_.push_back({Change::Kind::kDespawned, id, actor.generation});
    }
  }
  actor = {id, generation, known->first, known->second.schema, {}, tick_};
  ++known->second.actors;
  for (uint64_t i = 0; i < tags; ++i) {
    const std::string_view tag = in.ReadString();
    POSED_TRY(CheckCount(tag.size(), "bytes of a tag", kMaxTagBytes));
    actor.tags.emplace_back(tag);
  }
  actor.state = actor.schema->origin();
  POSED_TRY(DecodeBody(*actor.schema, in, time_, actor.state, spare_recipe_));
  changes_.push_back({Change::Kind::kEntered, id, generation, &actor});
  return Spend(Footprint(actor));
}

Status StreamDecoder::ReadUpdate(BitReader& in, StreamActor& actor) {
  if (age_ != 0 && age_ != tick_ - actor.tick) {
    return Invalid("its base is {} ticks old, but its last state is {} ticks old", age_,
                   tick_ - actor.tick);
  }
  memory_ -= Footprint(actor.state);
  if (age_ == 0) actor.state = actor.schema->origin();
  POSED_TRY(DecodeBody(*actor.schema, in, time_, actor.state, spare_recipe_));
  actor.tick = tick_;
  changes_.push_back({Change::Kind::kUpdated, actor.id, actor.generation, &actor});
  return Spend(Footprint(actor.state));
}

Status StreamDecoder::ReadLeave(BitReader& in, Actors::iterator place) {
  const auto reason = static_cast<LeaveReason>(in.Read(8));
  if (reason > LeaveReason::kOutOfInterest) {
    return Invalid("it leaves for the unknown reason {}", static_cast<int>(reason));
  }
  changes_.push_back(
      {reason == LeaveReason::kDespawned ? Change::Kind::kDespawned : Change::Kind::kOutOfInterest,
       place->first, place->second.generation});
  Forget(place->second);
  actors_.erase(place);
  return {};
}

void StreamDecoder::Forget(const StreamActor& actor) {
  memory_ -= Footprint(actor);
  --schemas_[actor.schema_id].actors;
}

Status StreamDecoder::Spend(size_t bytes) {
  memory_ += bytes;
  if (memory_ <= memory_limit_) return {};
  return OverLimit("the stream needs more memory than the limit of {} bytes", memory_limit_);
}

}  // namespace posed::wire
