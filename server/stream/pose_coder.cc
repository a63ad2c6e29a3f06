#include "server/stream/pose_coder.h"

#include <algorithm>

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include "engine/core/prefetch.h"
#include "engine/pose/evaluator.h"
#include "engine/wire/body.h"
#include "engine/wire/quantizer.h"

namespace posed {
namespace {

// Waking another thread for fewer costs more than it saves.
constexpr size_t kPosesForOneThread = 1024;
constexpr size_t kPosesAtOnce = 128;

// oneTBB's threads help here only while no tick wants them.
tbb::task_arena& BehindTicks() {
  thread_local tbb::task_arena arena(tbb::task_arena::automatic, 1, tbb::task_arena::priority::low);
  return arena;
}

}  // namespace

const Snapshot::Coding* Snapshot::Find(const Snapshot* earlier) const {
  const auto found =
      std::ranges::find(codings_, Follows(earlier) ? earlier->tick_ : tick_, &Coding::base_tick);
  return found != codings_.end() ? &*found : nullptr;
}

// A crowd's codes do not fit the cache, and are two pointers deep.
void Snapshot::Prefetch(std::span<Snapshot* const> upcoming) {
  if (upcoming.size() < 4) return;
  posed::Prefetch<Snapshot>({upcoming[3], 1});
  posed::Prefetch<Coding>(upcoming[2]->codings_);
  if (const Snapshot* base = upcoming[1]->codings_.back().base)
    posed::Prefetch<Snapshot>({base, 1});
  posed::Prefetch<int32_t>(upcoming[0]->state_.codes);
  if (const Snapshot* base = upcoming[0]->codings_.back().base) {
    posed::Prefetch<int32_t>(base->state_.codes);
  }
}

std::span<const uint8_t> Snapshot::Body(const Snapshot* earlier) const {
  const Coding& coding = *Find(earlier);
  return std::span(bytes_).first(coding.end).subspan(coding.begin);
}

Result<std::shared_ptr<const Snapshot>> PoseCoder::Want(const Frame& frame, uint32_t index,
                                                        const Snapshot* earlier) {
  if (tick_ != frame.tick()) Begin(frame);
  if (places_[index] == 0) {
    present_.push_back(POSED_TRY(Make(frame, index, earlier)));
    places_[index] = static_cast<uint32_t>(present_.size());
  }
  const std::shared_ptr<Snapshot>& snapshot = present_[places_[index] - 1];
  if (snapshot->Find(earlier) == nullptr) {
    if (snapshot->coded_ == snapshot->codings_.size()) pending_.push_back(snapshot.get());
    const Snapshot* base = snapshot->Follows(earlier) ? earlier : nullptr;
    snapshot->codings_.push_back({base, base != nullptr ? base->tick_ : snapshot->tick_});
  }
  return snapshot;
}

void PoseCoder::Begin(const Frame& frame) {
  tick_ = frame.tick();
  for (const auto& snapshot : present_) places_[snapshot->index_] = 0;
  places_.resize(frame.size());
  spares_.resize(std::min(spares_.size(), 2 * present_.size()));
  present_.clear();
}

Result<std::shared_ptr<Snapshot>> PoseCoder::Make(const Frame& frame, uint32_t index,
                                                  const Snapshot* earlier) {
  const ActorView& actor = frame.actor(index);
  int scale_class = wire::ScaleClass(actor.placement.scale);
  // A scale that wobbles between two classes must not bring a new schema each time.
  if (earlier != nullptr && earlier->generation_ == actor.generation &&
      std::abs(earlier->scale_class_ - scale_class) == 1) {
    scale_class = earlier->scale_class_;
  }
  // Neighbours are mostly of one kind.
  const Snapshot* last = present_.empty() ? nullptr : present_.back().get();
  const bool alike = last != nullptr && frame.actor(last->index_).character == actor.character &&
                     last->scale_class_ == scale_class;
  auto schema =
      alike ? last->schema_ : POSED_TRY(schemas_.Find(quality_, *actor.character, scale_class));

  if (spares_.empty()) spares_.push_back(std::make_shared<Snapshot>());
  std::shared_ptr<Snapshot> snapshot = std::move(spares_.back());
  spares_.pop_back();
  snapshot->tick_ = frame.tick();
  snapshot->generation_ = actor.generation;
  snapshot->schema_ = std::move(schema);
  snapshot->tags_ = actor.tags;
  snapshot->codings_.clear();
  snapshot->bytes_.clear();
  snapshot->scale_class_ = scale_class;
  snapshot->index_ = index;
  snapshot->coded_ = 0;
  return snapshot;
}

void PoseCoder::Code(const Frame& frame) {
  const auto code = [&](const tbb::blocked_range<size_t>& range) {
    for (size_t i = range.begin(); i < range.end(); ++i) {
      Snapshot* snapshot = pending_[i];
      Snapshot::Prefetch(std::span(pending_).first(range.end()).subspan(i + 1));
      if (snapshot->coded_ == 0) Capture(frame, *snapshot);
      for (; snapshot->coded_ < snapshot->codings_.size(); ++snapshot->coded_) {
        Snapshot::Coding& coding = snapshot->codings_[snapshot->coded_];
        coding.begin = static_cast<uint32_t>(snapshot->bytes_.size());
        wire::EncodeBody(*snapshot->schema_->schema, snapshot->state_,
                         coding.base != nullptr ? &coding.base->state_ : nullptr, snapshot->bytes_);
        coding.end = static_cast<uint32_t>(snapshot->bytes_.size());
      }
    }
  };
  const tbb::blocked_range<size_t> all(0, pending_.size(), kPosesAtOnce);
  all.size() > kPosesForOneThread ? BehindTicks().execute([&] { tbb::parallel_for(all, code); })
                                  : code(all);
  pending_.clear();
}

void PoseCoder::GiveBack(std::shared_ptr<const Snapshot> snapshot) {
  if (snapshot.use_count() != 1) return;
  spares_.push_back(std::const_pointer_cast<Snapshot>(std::move(snapshot)));
}

void PoseCoder::KeepPacks(const Frame& frame) const {
  if (!quality_.recipes || tick_ != frame.tick()) return;
  for (const auto& snapshot : present_) packs_.Keep(frame.recipe(snapshot->index_));
}

void PoseCoder::Capture(const Frame& frame, Snapshot& snapshot) const {
  thread_local Evaluator evaluator;
  thread_local wire::Quantizer quantizer;
  thread_local Pose pose;
  thread_local std::vector<Value> fields;

  const ActorView& actor = frame.actor(snapshot.index_);
  const Recipe recipe = frame.recipe(snapshot.index_);
  const wire::Schema& schema = *snapshot.schema_->schema;
  fields.clear();
  for (const FieldState& field : frame.fields(snapshot.index_)) fields.push_back(field.value);
  wire::ActorInput input{.time = frame.time(),
                         .root = actor.placement,
                         .teleports = actor.teleports,
                         .fields = fields};

  if (quality_.recipes) {
    const Snapshot* base = snapshot.codings_.front().base;
    // One that no client would accept goes as a pose.
    if (CaptureRecipe(schema, input, recipe, base != nullptr ? &base->state_ : nullptr,
                      snapshot.state_)) {
      return packs_.Keep(recipe);
    }
  }
  pose.local.resize(recipe.skeleton->joint_count());
  pose.curves.resize(recipe.skeleton->curve_count());
  evaluator.Evaluate(recipe, {.local = pose.local, .curves = pose.curves});
  input.local = pose.local;
  input.curves = pose.curves;
  quantizer.Quantize(schema, input, snapshot.state_);
}

}  // namespace posed
