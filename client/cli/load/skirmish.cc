#include "client/cli/load/skirmish.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>
#include <glm/common.hpp>

#include "engine/core/trig.h"
#include "posed/client/query.h"

namespace posed::cli {
namespace {

constexpr double kSquareMetresPerFighter = 25;

// Standing, strafing, backing off, walking and running, in metres a second.
constexpr std::array<DVec3, 8> kWishes{DVec3(0, 0, 0),   DVec3(0.6, 0, 0),   DVec3(-0.6, 0, 0),
                                       DVec3(0, 0, -1),  DVec3(0.4, 0, 1.4), DVec3(-0.4, 0, 1.4),
                                       DVec3(0, 0, 3.8), DVec3(0, 0, 3.8)};
constexpr double kTopSpeed = 3.8;
constexpr double kAcceleration = 16;  // Metres a second, each second.

// The share of the way that each turns in a tick: the view to its target, and the body after it.
constexpr double kViewTurn = 0.15;
constexpr double kBodyTurn = 0.08;

constexpr double kEyeHeight = 1.55;
constexpr double kChestHeight = 1.25;
constexpr double kSpread = 0.02;  // Radians either way.
constexpr double kRange = 100;
constexpr double kSecondsPerRound = 0.1;

constexpr double kReach = 1.2;  // Metres from a mannequin's place to any hitbox, seen from above.
constexpr double kOffRay = 1e-3;

constexpr std::array kParameters{"velocity_x", "velocity_z", "aim_yaw", "aim_pitch"};

DVec3 Turned(const DVec3& v, double yaw) {
  const double sine = Sin(yaw);
  const double cosine = Cos(yaw);
  return {v.x * cosine + v.z * sine, v.y, v.z * cosine - v.x * sine};
}

double Wrapped(double angle) { return std::remainder(angle, 2 * kPi); }

DVec3 Read(const v1::Vec3& v) { return {v.x(), v.y(), v.z()}; }

void Write(const DVec3& position, double yaw, v1::Placement& placement) {
  placement.mutable_position()->set_x(position.x);
  placement.mutable_position()->set_z(position.z);
  placement.mutable_rotation()->set_y(static_cast<float>(Sin(yaw / 2)));
  placement.mutable_rotation()->set_w(static_cast<float>(Cos(yaw / 2)));
}

}  // namespace

Skirmish::Skirmish(uint32_t actors, uint64_t seed, std::vector<std::string> clips)
    : clips_(std::move(clips)), side_(std::sqrt(kSquareMetresPerFighter * actors)) {
  players_.reserve(actors);
  for (uint64_t id = 1; id <= actors; ++id) {
    Player& player = players_.emplace_back(Player{.id = id, .dice = {seed, "player", id}});
    // Its round trip, and the two frames that it interpolates behind.
    player.lag = (player.dice.Between(0.02, 0.12) + 2.0 / kStreamRate) * kTickRate;
    player.position = Anywhere(player);
    player.trail.fill(player.position);
    player.view_yaw = player.body_yaw = player.dice.Between(-kPi, kPi);
    player.next_shot = Within(player, 0.25, 2.25);  // By then there is a past to rewind to.
    player.next_respawn = Within(player, 1, 30);
  }
}

client::Batch Skirmish::Spawn(const std::string& asset) const {
  client::Batch batch;
  for (const Player& player : players_) {
    v1::Spawn& spawn = batch.Spawn(player.id, asset);
    Write(player.position, player.body_yaw, *spawn.mutable_placement());
    spawn.set_root_motion(v1::ROOT_MOTION_MODE_REPORTED);
    spawn.set_bare(!clips_.empty());
    if (clips_.empty()) batch.StopLayer(player.id, "gesture").set_fade(0);  // For the one-shots.
  }
  return batch;
}

void Skirmish::Play(v1::StepRequest& request) {
  ++tick_;
  request.clear_queries();
  client::Batch batch;
  for (Player& player : players_) {
    Look(player);
    Move(player, batch);
    if (clips_.empty()) Tell(player, batch);
    if (tick_ >= player.next_shot) Fire(player, batch, request);
  }
  *request.mutable_batch() = std::move(batch.message());
}

uint64_t Skirmish::Within(Player& player, double least_seconds, double most_seconds) const {
  return tick_ +
         static_cast<uint64_t>(player.dice.Between(least_seconds, most_seconds) * kTickRate);
}

DVec3 Skirmish::Anywhere(Player& player) const {
  return {player.dice.Between(0, side_), 0, player.dice.Between(0, side_)};
}

DVec3 Skirmish::SeenBy(const Player& viewer, const Player& other) const {
  return other.trail[(tick_ + kTrailTicks - std::llround(viewer.lag)) % kTrailTicks];
}

void Skirmish::Look(Player& player) const {
  if (tick_ >= player.next_target) {
    player.next_target = Within(player, 2, 5);
    // Anyone else, if there is anyone.
    const size_t others = std::max<size_t>(players_.size() - 1, 1);
    player.target = (player.id + player.dice.Below(others)) % players_.size();
  }
  const DVec3 way = SeenBy(player, players_[player.target]) - player.position;
  const double pitch = Atan2(kChestHeight - kEyeHeight, glm::length(way));
  player.view_yaw += kViewTurn * Wrapped(Atan2(way.x, way.z) - player.view_yaw);
  player.view_pitch += kViewTurn * (pitch - player.view_pitch);
  player.body_yaw += kBodyTurn * (player.view_yaw - player.body_yaw);
}

void Skirmish::Move(Player& player, client::Batch& batch) const {
  if (tick_ >= player.next_wish) {
    player.next_wish = Within(player, 0.4, 2);
    player.wish = kWishes[player.dice.Below(kWishes.size())];
    if (!clips_.empty()) {
      const double rank =
          glm::length(player.wish) / kTopSpeed * static_cast<double>(clips_.size() - 1);
      batch.SwitchTo(player.id, clips_[std::lround(rank)], 0.2).set_loop(v1::LOOP_REPEAT);
    }
  }
  const DVec3 change = Turned(player.wish, player.view_yaw) - player.velocity;
  const double most = kAcceleration * kTickSeconds;
  player.velocity += change * (most / std::max(most, glm::length(change)));
  player.position = glm::clamp(player.position + player.velocity * kTickSeconds, 0.0, side_);

  const bool respawns = tick_ >= player.next_respawn;
  if (respawns) {
    player.next_respawn = Within(player, 10, 50);
    player.position = Anywhere(player);
  }
  player.trail[tick_ % kTrailTicks] = player.position;
  Write(player.position, player.body_yaw,
        respawns ? batch.Teleport(player.id) : batch.Place(player.id));
}

// Each parameter that has changed at all, which for one that moves or tracks is all of them.
void Skirmish::Tell(Player& player, client::Batch& batch) const {
  const DVec3 own = Turned(player.velocity, -player.body_yaw);
  const std::array values{own.x, own.z, Degrees(player.view_yaw - player.body_yaw),
                          Degrees(player.view_pitch)};
  for (size_t index = 0; index < values.size(); ++index) {
    if (std::exchange(player.parameters[index], values[index]) == values[index]) continue;
    batch.SetNumber(player.id, kParameters[index], values[index]);
  }
}

void Skirmish::Fire(Player& player, client::Batch& batch, v1::StepRequest& request) const {
  if (player.rounds == 0) {
    player.rounds = 3 + player.dice.Below(3);
    if (clips_.empty()) {
      v1::PlayOneShot& recoil = batch.PlayOneShot(player.id, "attack");
      recoil.set_layer("gesture");
      recoil.set_speed(2);
    }
  }
  player.next_shot = --player.rounds > 0 ? Within(player, kSecondsPerRound, kSecondsPerRound)
                                         : Within(player, 1, 2.5);

  const double yaw = player.view_yaw + player.dice.Between(-kSpread, kSpread);
  const double pitch = player.view_pitch + player.dice.Between(-kSpread, kSpread);
  const DVec3 way = Turned({0, Sin(pitch), Cos(pitch)}, yaw);
  v1::Query& shot = *request.add_queries();
  shot = client::QueryShot(player.id, {player.position.x, kEyeHeight, player.position.z},
                           {way.x, way.y, way.z},
                           {static_cast<double>(tick_) - player.lag, kStreamRate});
  shot.mutable_ray()->set_max_distance(kRange);
}

void Skirmish::Check(const v1::StepRequest& request, const v1::StepResponse& reply, Score& score) {
  const auto wrong = [&](std::string_view what) {
    score.wrong_answers.Add(fmt::format("the reply for tick {} {}", tick_, what));
  };
  score.commands += request.batch().commands_size();
  score.shots += request.queries_size();
  for (const v1::CommandResult& result : reply.batch().results()) {
    if (result.outcome() == v1::OUTCOME_ERROR) score.failed_commands.Add(result.message());
  }

  if (reply.tick() != tick_) wrong(fmt::format("names tick {}", reply.tick()));
  if (reply.batch().results_size() != request.batch().commands_size()) wrong("lacks results");
  if (std::cmp_not_equal(reply.root_motion().actors_size(), players_.size())) {
    wrong("lacks root motion");
  }
  for (const v1::Event& event : reply.events()) {
    if (next_event_ != 0 && event.sequence() != next_event_) {
      wrong(fmt::format("has event {} in place of {}", event.sequence(), next_event_));
    }
    next_event_ = event.sequence() + 1;
  }
  if (reply.events_omitted() > 0) next_event_ = 0;

  if (reply.answers_size() != request.queries_size()) return wrong("lacks answers");
  for (int index = 0; index < reply.answers_size(); ++index) {
    const v1::QueryResult& answer = reply.answers(index);
    if (answer.code() != 0) wrong("refuses a shot: " + answer.message());
    if (answer.hits().empty()) continue;
    ++score.hits;
    const std::string fault = FaultOf(request.queries(index), answer.hits(0));
    if (!fault.empty()) wrong(fmt::format("hits actor {}, {}", answer.hits(0).actor(), fault));
  }
}

std::string Skirmish::FaultOf(const v1::Query& shot, const v1::Hit& hit) const {
  if (hit.actor() == 0 || hit.actor() > players_.size()) return "which does not exist";
  if (hit.actor() == shot.filter().ignore_actors(0)) return "which is the shooter";
  if (hit.tick() != shot.tick()) return "at another time than the shot's";

  const DVec3 point = Read(hit.point());
  const DVec3 on_ray = Read(shot.ray().origin()) + Read(shot.ray().direction()) * hit.distance();
  // One that starts inside a hitbox has its point on the surface.
  if (hit.distance() != 0 && !(glm::length(point - on_ray) <= kOffRay)) return "off the ray";
  if (!clips_.empty()) return {};

  // Across a respawn it is held as on the stream's frame before, so any tick of those will do.
  constexpr uint64_t kTicksPerFrame = kTickRate / kStreamRate;
  const auto seen = static_cast<uint64_t>(shot.tick());
  for (uint64_t tick = seen - kTicksPerFrame; tick <= seen; ++tick) {
    const DVec3 gap = point - players_[hit.actor() - 1].trail[tick % kTrailTicks];
    if (std::hypot(gap.x, gap.z) <= kReach) return {};
  }
  return "which was elsewhere then";
}

}  // namespace posed::cli
