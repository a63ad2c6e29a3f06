// The loop of a game server that leaves animation and hit tests to Posed. A runner crosses in front
// of a sniper, whose player sees the world a little late and fires at what it sees.
//
//   posed --demo &
//   game_server [HOST:PORT]

#include <chrono>
#include <cstdio>
#include <thread>
#include <vector>

#include "posed/client/client.h"
#include "posed/client/motion.h"
#include "posed/client/query.h"

namespace {

namespace client = posed::client;
namespace v1 = posed::v1;

constexpr const char* kWorld = "example";
constexpr uint32_t kTickRate = 64;
constexpr uint64_t kTicks = uint64_t{2} * kTickRate;
constexpr uint64_t kTicksPerShot = 32;
constexpr uint64_t kSniper = 1;
constexpr uint64_t kRunner = 2;
constexpr client::Vector kMuzzle{-10, 1.1, 0};

// A real client sends these with each shot: how old its picture was, and its stream's rate.
constexpr uint64_t kLagTicks = 12;
constexpr uint32_t kStreamRate = 32;

bool Complain(const client::Error& error) {
  std::fprintf(stderr, "game_server: %s\n", error.message.c_str());
  return false;
}

void Spawn(client::Batch& batch) {
  batch.Spawn(kSniper, "mannequin").mutable_placement()->mutable_position()->set_x(kMuzzle[0]);
  // Reported root motion leaves it to the game to move the actor, and so to stop it at a wall.
  batch.Spawn(kRunner, "mannequin").set_root_motion(v1::ROOT_MOTION_MODE_REPORTED);
  batch.SetNumber(kRunner, "velocity_z", 3.8);
}

void Report(const v1::StepResponse& reply) {
  const auto tick = static_cast<int>(reply.tick());
  for (const v1::CommandResult& result : reply.batch().results()) {
    if (result.outcome() == v1::OUTCOME_ERROR)
      std::printf("%3d  %s\n", tick, result.message().c_str());
  }
  for (const v1::Event& event : reply.events()) {
    if (event.kind() != v1::EVENT_KIND_MARKER) continue;
    std::printf("%3d  %s\n", tick, event.payload().text().c_str());
  }
  for (const v1::QueryResult& answer : reply.answers()) {
    if (answer.code() != 0) {
      std::printf("%3d  shot refused: %s\n", tick, answer.message().c_str());
    } else if (answer.hits().empty()) {
      std::printf("%3d  shot missed\n", tick);
    } else {
      const v1::Hit& hit = answer.hits(0);
      std::printf("%3d  shot hit actor %d in the %s, as it was on tick %g\n", tick,
                  static_cast<int>(hit.actor()), hit.hitbox().c_str(), hit.tick());
    }
  }
}

bool Play(client::Stepper stepper) {
  std::vector<double> track{0};  // The runner's z, by tick.
  double runner_z = 0;
  auto due = std::chrono::steady_clock::now();
  for (uint64_t tick = 1; tick <= kTicks; ++tick) {
    client::Batch batch;
    if (tick == 1) Spawn(batch);
    batch.Place(kRunner).mutable_position()->set_z(runner_z);
    track.push_back(runner_z);

    std::vector<v1::Query> shots;
    if (tick % kTicksPerShot == 0) {
      const uint64_t seen = tick - kLagTicks;
      shots.push_back(client::QueryShot(kSniper, kMuzzle, {-kMuzzle[0], 0, track[seen]},
                                        {static_cast<double>(seen), kStreamRate}));
    }

    // One round trip. If the daemon restarts meanwhile, this waits for it, and the tick runs once.
    const auto reply = stepper.Step(std::move(batch), std::move(shots));
    if (!reply) return Complain(reply.error());
    Report(**reply);
    if (const auto move = client::FindRootMove((*reply)->root_motion(), kRunner)) {
      runner_z += move->translation[2];
    }
    std::this_thread::sleep_until(due += std::chrono::microseconds(1'000'000 / kTickRate));
  }
  std::printf("The runner covered %.1f m\n", runner_z);
  return true;
}

bool Run(const client::Client& posed) {
  v1::CreateWorldRequest create;
  create.set_name(kWorld);
  create.set_tick_rate(kTickRate);
  create.set_stepped(true);
  if (const auto world = posed.CreateWorld(create); !world) return Complain(world.error());

  const bool played = Play(posed.OpenStepper(kWorld));

  v1::DeleteWorldRequest remove;
  remove.set_name(kWorld);
  if (const auto removed = posed.DeleteWorld(remove); !removed) return Complain(removed.error());
  return played;
}

}  // namespace

int main(int argc, char** argv) {
  return Run(client::Client(argc > 1 ? argv[1] : client::kDefaultAddress)) ? 0 : 1;
}
