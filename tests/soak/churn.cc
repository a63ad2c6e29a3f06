#include "tests/soak/churn.h"

#include <condition_variable>
#include <utility>

#include <fmt/core.h>

#include "tests/support/results.h"

namespace posed::soak {
namespace {

using std::chrono::milliseconds;
using test::Must;
using Clock = std::chrono::steady_clock;

// The world that lasts. Its batches and events fill its bounded logs within the first minutes.
constexpr const char* kHome = "home";
constexpr uint64_t kCrowd = 50;
constexpr uint64_t kPassingWorlds = 3;
constexpr int kFramesOfAVisit = 15;
constexpr std::chrono::seconds kStall{12};

void SleepUntil(Clock::time_point when, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_until(lock, stop, when, [] { return false; });
}

std::string PassingWorld(uint64_t number) { return fmt::format("passing-{}", number); }

void CreateWorld(const client::Client& client, const std::string& name, bool stepped) {
  v1::CreateWorldRequest request;
  request.set_name(name);
  request.set_stepped(stepped);
  Must(client.CreateWorld(request));
}

void DeleteWorld(const client::Client& client, const std::string& name) {
  v1::DeleteWorldRequest request;
  request.set_name(name);
  Must(client.DeleteWorld(request));
}

void AddActor(client::Batch& batch, uint64_t id) {
  batch.Spawn(id, "mannequin");
  batch.SetTags(id, {fmt::format("tag-{}", id)});
  batch.SetNumber(id, "velocity_z", 3.8);
  if (id % 10 == 0) batch.StartMatching(id);
}

void ApplyAll(const client::Client& client, const std::string& world, client::Batch batch) {
  const v1::ApplyResponse reply = Must(client.Apply(world, std::move(batch)));
  for (const v1::CommandResult& result : reply.results()) {
    if (result.code() != 0) throw std::runtime_error(result.message());
  }
}

void Populate(const client::Client& client, const std::string& world) {
  client::Batch batch;
  for (uint64_t id = 1; id <= kCrowd; ++id) AddActor(batch, id);
  ApplyAll(client, world, std::move(batch));
}

void PutNod(const client::Client& client, const std::string& asset, const std::string& joint,
            float height) {
  v1::PutClipRequest request;
  request.set_asset(asset);
  request.set_clip("nod");
  v1::JointTrack& track = *request.add_tracks();
  track.set_joint(joint);
  track.set_channel(v1::CHANNEL_TRANSLATION);
  for (const float time : {0.0F, 1.0F}) {
    track.add_times(time);
    for (const float value : {0.0F, height * time, 0.0F}) track.add_values(value);
  }
  Must(client.PutClip(request));
}

client::Watcher WatchAll(const client::Client& client, const std::string& world, uint32_t rate) {
  v1::WatchRequest request;
  request.set_world(world);
  request.set_rate(rate);
  return client.Watch(request);
}

client::Subscription Subscribe(const client::Client& client, const std::string& world,
                               uint64_t number) {
  v1::OpenSubscription open;
  open.set_world(world);
  open.set_encoding(number % 3 == 1 ? v1::ENCODING_COMPACT : v1::ENCODING_RECIPE);
  open.set_error_mm(1 + 0.001 * static_cast<double>(number % 100'000));
  v1::Interest& interest = *open.mutable_interest();
  interest.set_rate(20);
  interest.set_all(number % 5 != 0);
  interest.mutable_area()->set_radius(10);
  if (number % 7 == 0) interest.set_bytes_per_second(20'000);
  return client.Subscribe(open, {.reconnect = false});
}

}  // namespace

Churn::Churn(const std::string& address, std::filesystem::path scratch)
    : client_(address), scratch_(std::move(scratch)) {
  DeleteWorld(client_, "demo");
  CreateWorld(client_, kHome, false);
  Populate(client_, kHome);
  ReplaceAWorld(0);
  EditAssets(0);
  never_read_ = WatchAll(client::Client(address), kHome, 0);

  Repeat(milliseconds(0), [this](uint64_t number, auto&) { DriveHome(number); });
  Repeat(milliseconds(1000), [this](uint64_t number, auto&) { ReplaceAWorld(number + 1); });
  Repeat(milliseconds(1000), [this](uint64_t number, auto&) { EditAssets(number + 1); });
  for (uint64_t reader = 0; reader < 3; ++reader) {
    Repeat(milliseconds(500), [=, this](uint64_t number, auto&) { Read(3 * number + reader); });
  }
  Repeat(milliseconds(0), [this](uint64_t, const std::stop_token& stop) { Stall(stop); });
}

std::optional<std::string> Churn::failure() const {
  const std::scoped_lock lock(mutex_);
  return failure_;
}

void Churn::Repeat(milliseconds period, Round round) {
  threads_.emplace_back([=, this, round = std::move(round)](const std::stop_token& stop) {
    try {
      for (uint64_t number = 0; !stop.stop_requested(); ++number) {
        const Clock::time_point next = Clock::now() + period;
        round(number, stop);
        SleepUntil(next, stop);
      }
    } catch (const std::runtime_error& error) {
      const std::scoped_lock lock(mutex_);
      if (!failure_) failure_ = error.what();
    }
  });
}

// On each tick the oldest actor makes way for one with a new id.
void Churn::DriveHome(uint64_t number) {
  client::Batch batch;
  batch.message().set_id(fmt::format("batch-{}", number));
  batch.Despawn(number + 1);
  AddActor(batch, number + 1 + kCrowd);
  for (uint64_t id = number + 2; id <= number + kCrowd; ++id) {
    batch.SetNumber(id, "aim_yaw", static_cast<double>(number % 40));
    if (id % 8 == number % 8) batch.Play(id, "nod", 0.1);
  }
  ApplyAll(client_, kHome, std::move(batch));
  ++tally_.actors;
}

// In turn a clocked one, a stepped one, and one from a snapshot.
void Churn::ReplaceAWorld(uint64_t number) {
  const std::string name = PassingWorld(number);
  if (number % 3 == 2) {
    v1::RestoreOptions options;
    options.set_name(name);
    Must(client_.SaveSnapshot(kHome, scratch_ / "snapshot"));
    Must(client_.RestoreWorld(options, scratch_ / "snapshot"));
  } else {
    CreateWorld(client_, name, number % 3 == 1);
    Populate(client_, name);
  }
  if (number % 3 == 1) {
    v1::StepRequest step;
    step.set_world(name);
    step.set_ticks(30);
    Must(client_.Step(step));
  } else {
    newest_world_ = number;
  }
  if (number >= kPassingWorlds) DeleteWorld(client_, PassingWorld(number - kPassingWorlds));
  ++tally_.worlds;
  tally_.actors += kCrowd;
}

void Churn::EditAssets(uint64_t number) {
  const float height = 1e-5F * static_cast<float>(number % 100'000);
  PutNod(client_, "mannequin", "head", height);

  v1::CreateAssetRequest create;
  create.set_name(fmt::format("prop-{}", number));
  create.mutable_skeleton()->set_name("prop");
  create.mutable_skeleton()->add_joints()->set_name("lid");
  Must(client_.CreateAsset(create));
  PutNod(client_, create.name(), "lid", height);
  v1::DeleteAssetRequest remove;
  remove.set_name(create.name());
  Must(client_.DeleteAsset(remove));
  tally_.versions += 3;
}

// Floats, compact poses or recipes. A passing world may be deleted under its reader.
void Churn::Read(uint64_t number) {
  const client::Client client(client_.address());
  const std::string world = number % 2 == 0 ? kHome : PassingWorld(newest_world_);
  const auto visit = [&](auto stream) {
    for (int i = 0; i < kFramesOfAVisit; ++i, ++tally_.frames) {
      const auto frame = stream.Next();
      if (frame) continue;
      if (world != kHome && frame.error().code == client::ErrorCode::kNotFound) return;
      throw std::runtime_error(frame.error().message);
    }
  };
  number % 3 == 0 ? visit(WatchAll(client, world, 10)) : visit(Subscribe(client, world, number));
  ++tally_.streams;
}

// For longer than the daemon's --ack-timeout-seconds.
void Churn::Stall(const std::stop_token& stop) {
  const client::Client client(client_.address());
  client::Watcher floats = WatchAll(client, kHome, 0);
  client::Subscription compact = Subscribe(client, kHome, 1);
  client::Subscription recipes = Subscribe(client, kHome, 2);
  Must(floats.Next());
  Must(compact.Next());
  Must(recipes.Next());
  tally_.stalls += 3;
  SleepUntil(Clock::now() + kStall, stop);
}

}  // namespace posed::soak
