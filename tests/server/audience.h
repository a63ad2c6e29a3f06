// A world, its broadcast, and subscribers that decode what they are sent.

#pragma once

#include <deque>
#include <future>

#include <gtest/gtest.h>

#include "engine/wire/stream_decoder.h"
#include "server/stream/broadcast.h"
#include "tests/server/samples.h"

namespace posed::test {

class Viewer : public SubscriberTransport {
 public:
  static constexpr size_t kEventBytes = 12;

  size_t Send(Parcel& parcel) override {
    shared += parcel.messages ? 1 : 0;
    parcel.messages = std::make_shared<int>();
    size_t size = kEventBytes * parcel.events.size();
    news.clear();
    for (const std::vector<uint8_t>& part : parcel.poses) {
      size += part.size();
      for (const wire::Change& change : Must(decoder.Decode(part)).changes) Note(change);
    }
    EXPECT_EQ(parcel.first_sequence, cursor.value_or(parcel.first_sequence));
    cursor = parcel.frame.end_sequence();
    lost += parcel.events_lost;
    for (const WorldEvent* event : parcel.events) events.push_back(*event);
    with_windows.clear();
    for (const uint32_t index : parcel.with_windows) {
      with_windows.push_back(Number(parcel.frame.actor(index).id));
    }
    ticks.push_back(Number(parcel.frame.tick()));
    bytes += size;
    return size;
  }

  size_t Backlog() const override { return backlog; }
  void End(const Status& status) override { end.set_value(status); }

  Broadcast::Seat seat{};
  bool acknowledges = true;
  size_t backlog = 0;

  wire::StreamDecoder decoder;
  // Of the last frame: each id, after '+' if it entered, '-' if it left and 'x' if it was
  // despawned.
  std::string news;
  std::map<uint64_t, std::vector<uint64_t>> updates;  // For each actor, the frames that had it.
  std::vector<uint64_t> ticks;
  std::vector<WorldEvent> events;
  std::vector<uint64_t> with_windows;
  std::optional<uint64_t> cursor;
  uint64_t lost = 0;
  size_t bytes = 0;
  int shared = 0;  // Frames that had been made for another.
  std::promise<Status> end;

 private:
  void Note(const wire::Change& change) {
    constexpr std::array kMarks{"+", "", "x", "-"};
    news += fmt::format("{}{}{}", news.empty() ? "" : " ", kMarks[static_cast<int>(change.kind)],
                        change.id);
    if (change.actor != nullptr) updates[change.id].push_back(ticks.size());
  }
};

class Audience : public ::testing::Test {
 protected:
  static constexpr uint32_t kTickRate = 10;

  explicit Audience(WallClock::duration patience = std::chrono::hours(1))
      : broadcast_(std::make_shared<Broadcast>(kTickRate, log_,
                                               Broadcast::Services{worker_, packs_, patience, 0})) {
    Step();
  }

  ~Audience() override {
    broadcast_->OnClose({ErrorCode::kNotFound, "deleted"});
    worker_.Join();
  }

  // The dot's clip "bob" takes it up 1 m in half a second, and has a marker and a window.
  static std::shared_ptr<const Library> Bobbers() {
    const auto dot = MakeDot("dot");
    Track track = MakeTrack(TargetOf(dot->skeleton(), 0), Channel::kTranslation);
    AppendKey(track, 0, Vec3(0));
    AppendKey(track, 0.5, kAxisY);
    const Clip bob{
        .name = "bob", .duration = 0.5, .tracks = {track}, .events = {{0.05, 1, 0.45}, {0.25, 2}}};
    return std::make_shared<Library>(Library{{"dot", Must(dot->WithClip(bob))}});
  }

  void Do(uint64_t actor, command::Action action) {
    Must(Must(world_.Apply({{{ActorId{actor}, std::move(action)}}})).outcomes[0]);
  }

  void Spawn(uint64_t actor, double x = 0, std::vector<std::string> tags = {}) {
    Do(actor,
       command::Spawn{.asset = "dot", .placement = {DVec3(x, 0, 0)}, .tags = std::move(tags)});
    Do(actor, command::Play{.clip = "bob", .loop = Loop::kRepeat});
  }

  void Move(uint64_t actor, double x) { Do(actor, command::Place{{DVec3(x, 0, 0)}}); }

  Viewer& Join(SubscriptionSettings settings) {
    Viewer& viewer = viewers_.emplace_back();
    settings.interest = Must(Checked(settings.interest));
    viewer.seat = broadcast_->Join(std::move(settings), viewer);
    Settle();
    return viewer;
  }
  Viewer& Watch(Interest interest) { return Join({.interest = std::move(interest)}); }

  void Step(int ticks = 1) {
    for (int i = 0; i < ticks; ++i) {
      const auto frame = std::make_shared<Frame>();
      world_.Step(*frame);
      log_->Append(frame->events());
      broadcast_->OnFrame(frame_ = frame);
      Settle();
      for (const Viewer& viewer : viewers_) {
        if (!viewer.acknowledges || viewer.ticks.empty() ||
            viewer.ticks.back() != Number(frame->tick()))
          continue;
        broadcast_->Acknowledge(viewer.seat, frame->tick());
      }
      Settle();
    }
  }

  // A task may post another, but no chain of them is this long.
  void Settle() {
    for (int i = 0; i < 6; ++i) {
      std::promise<void> done;
      worker_.Post([&] { done.set_value(); });
      done.get_future().wait();
    }
  }

  PackStore packs_;
  ThreadPool worker_{1};
  World world_{kTickRate, Bobbers()};
  std::shared_ptr<EventLog> log_ = std::make_shared<EventLog>();
  std::shared_ptr<const Frame> frame_;
  std::deque<Viewer> viewers_;
  std::shared_ptr<Broadcast> broadcast_;
};

}  // namespace posed::test
