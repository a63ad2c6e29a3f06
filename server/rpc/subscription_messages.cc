#include "server/rpc/subscription_messages.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "engine/core/text.h"
#include "engine/graph/arguments.h"
#include "proto/convert/events.h"
#include "proto/convert/types.h"

namespace posed {
namespace {

constexpr double kMillimetre = 0.001;
constexpr double kDefaultHysteresis = 0.1;  // Of the radius.

// Of events and windows in one part. Poses add up to as much again.
constexpr size_t kPartBytes = 1'000'000;
constexpr size_t kMostEventBytes = 54;  // In the columns of a table.

Status CheckJoint(const std::string& name, const Library& library) {
  std::string cause = "there are no assets";
  for (bool first = true; const auto& [asset, character] : library) {
    const Result<int> joint = character->skeleton().Find(name);
    if (joint) return {};
    if (std::exchange(first, false) || joint.error().code != ErrorCode::kNotFound)
      cause = joint.error().message;
  }
  return Invalid("no asset has a joint that the interest names: {}", cause);
}

// Hands out parts, each until it is full.
class PartFiller {
 public:
  explicit PartFiller(std::vector<v1::SubscribeResponse>& parts) : parts_(parts) {
    parts.resize(1);
  }

  v1::StreamFrame& frame() { return *parts_.back().mutable_frame(); }

  // Returns whether that began another.
  bool Next() {
    if (bytes_ < kPartBytes) return false;
    parts_.emplace_back();
    bytes_ = 0;
    return true;
  }

  void Count(size_t bytes) { bytes_ += bytes; }

 private:
  std::vector<v1::SubscribeResponse>& parts_;
  size_t bytes_ = 0;
};

void Reserve(size_t events, v1::EventTable& table) {
  const auto rows = static_cast<int>(std::min(events, kPartBytes / kMostEventBytes + 1));
  const auto reserve = [rows](auto*... columns) { (columns->Reserve(rows), ...); };
  reserve(table.mutable_kind(), table.mutable_sequence_step(), table.mutable_age(),
          table.mutable_actor(), table.mutable_generation(), table.mutable_handle(),
          table.mutable_weight());
}

void WriteEvents(const Parcel& parcel, PartFiller& filler) {
  using Kind = std::tuple<const void*, uint32_t, EventKind, bool, Time, uint64_t, const void*>;
  std::map<Kind, int> kinds;
  uint64_t sequence = 0;
  for (const WorldEvent* event : parcel.events) {
    if (filler.Next()) {
      kinds.clear();
      sequence = 0;
    }
    v1::EventTable& table = *filler.frame().mutable_events();
    if (kinds.empty()) Reserve(parcel.events.size(), table);
    const Event& what = event->what;
    const auto [kind, is_new] =
        kinds.try_emplace({what.words.get(), what.index, what.kind, what.interrupted, what.time,
                           what.skipped, what.layer.get()},
                          table.kinds_size());
    if (is_new) {
      WorldEvent bare{.what = what};
      bare.what.handle = Handle::kNone;
      bare.what.weight = 0;
      convert::Write(bare, *table.add_kinds());
      filler.Count(table.kinds(kind->second).ByteSizeLong());
    }
    table.add_kind(kind->second);
    table.add_sequence_step(event->sequence - std::exchange(sequence, event->sequence));
    table.add_age(Number(parcel.frame.tick()) - Number(event->tick));
    table.add_actor(Number(event->actor));
    table.add_generation(event->generation);
    table.add_handle(static_cast<uint32_t>(what.handle));
    table.add_weight(what.weight);
    filler.Count(kMostEventBytes);
  }
}

// An actor with very many may have several entries.
void WriteWindows(const Parcel& parcel, PartFiller& filler) {
  for (const uint32_t index : parcel.with_windows) {
    v1::ActorWindows* entry = nullptr;
    for (const WindowPlace& place : parcel.frame.windows(index)) {
      v1::ActorWindows open;
      convert::Write(std::span(&place, 1), *open.mutable_windows());
      if (open.windows().empty()) continue;
      open.set_actor(Number(parcel.frame.actor(index).id));
      if (filler.Next() || entry == nullptr) entry = filler.frame().add_open_windows();
      entry->MergeFrom(open);
      filler.Count(open.ByteSizeLong());
    }
  }
}

void WritePoses(const Parcel& parcel, std::vector<v1::SubscribeResponse>& parts) {
  size_t next = 0;
  for (std::span<const uint8_t> left : parcel.poses) {
    while (!left.empty()) {
      const size_t size = std::min(left.size(), wire::FrameWriter::kDefaultPartBytes);
      parts.resize(std::max(parts.size(), next + 1));
      v1::StreamFrame& frame = *parts[next++].mutable_frame();
      frame.set_poses(left.data(), size);
      left = left.subspan(size);
      frame.set_poses_continue(!left.empty());
    }
  }
}

}  // namespace

Result<Interest> ReadInterest(const v1::Interest& in, const Library& library) {
  Interest interest{.all = in.all(),
                    .tags = {in.tags().begin(), in.tags().end()},
                    .joints = {in.joints().begin(), in.joints().end()},
                    .rate = in.rate(),
                    .bytes_per_second = in.bytes_per_second(),
                    .without_events = in.without_events()};
  for (const uint64_t id : in.actors()) interest.actors.push_back(ActorId{id});
  if (const v1::Area& area = in.area(); in.has_area()) {
    interest.area = {
        convert::Read(area.center()), area.radius(),
        area.has_hysteresis() ? area.hysteresis() : kDefaultHysteresis * area.radius()};
  }
  interest = POSED_TRY(Checked(std::move(interest)));
  const SuggestionBudget budget(1);
  for (const std::string& joint : interest.joints) POSED_TRY(CheckJoint(joint, library));
  return interest;
}

Result<uint32_t> ReadWindow(uint32_t window) {
  POSED_TRY(CheckRange("the window", window, 1, SubscriptionSettings::kMaxWindow));
  return window;
}

Result<SubscriptionSettings> ReadOpening(const v1::OpenSubscription& in, const WorldHost& world,
                                         const Library& library, v1::Subscribed& reply) {
  if (!v1::Encoding_IsValid(in.encoding())) return Invalid("the encoding is compact or recipe");
  SubscriptionSettings settings;
  settings.recipes =
      in.encoding() == v1::ENCODING_RECIPE && in.simulation_version() == kSimulationVersion;
  if (in.has_error_mm()) {
    POSED_TRY(CheckRange("the error in millimetres", in.error_mm(), 0.01, 1000));
    settings.error = std::clamp(in.error_mm() * kMillimetre, wire::SchemaOptions::kMinError,
                                wire::SchemaOptions::kMaxError);
  }
  settings.interest = POSED_TRY(ReadInterest(in.interest(), library));
  if (in.window() != 0) settings.window = POSED_TRY(ReadWindow(in.window()));
  if (in.has_resume() && in.resume().world_id() == world.id()) {
    if (in.resume().sequence() == 0) return Invalid("a cursor's sequence number is at least 1");
    settings.first_sequence = in.resume().sequence();
    POSED_TRY(CheckCount(in.were_in_view_size(), "actors that were in view", World::kMaxActors));
    for (const uint64_t id : in.were_in_view()) settings.were_in_view.push_back(ActorId{id});
  }

  reply.set_world_id(world.id());
  reply.set_epoch(world.epoch());
  reply.set_relayed(world.relayed());
  reply.set_tick_rate(world.settings().tick_rate);
  reply.set_stepped(world.settings().stepped);
  reply.set_format_version(wire::kFormatVersion);
  reply.set_encoding(settings.recipes ? v1::ENCODING_RECIPE : v1::ENCODING_COMPACT);
  reply.set_resumed(settings.first_sequence.has_value());
  return settings;
}

Messages WriteParcel(const Parcel& parcel) {
  Messages messages;
  std::vector<v1::SubscribeResponse>& parts = messages.parts;
  PartFiller filler(parts);
  WriteEvents(parcel, filler);
  WriteWindows(parcel, filler);
  WritePoses(parcel, parts);
  for (size_t i = 0; i < parts.size(); ++i) {
    v1::StreamFrame& frame = *parts[i].mutable_frame();
    frame.set_tick(Number(parcel.frame.tick()));
    frame.set_more(i + 1 < parts.size());
    frame.set_first_sequence(parcel.first_sequence);
    frame.set_end_sequence(parcel.frame.end_sequence());
    frame.set_events_lost(parcel.events_lost);
    messages.bytes += parts[i].ByteSizeLong();
  }
  return messages;
}

}  // namespace posed
