// Walks a mannequin in the world of `posed --demo`, makes it jump, and prints what happens.
// usage: walk_and_jump [HOST:PORT]

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <utility>

#include <unistd.h>

#include "posed/client/client.h"

namespace {

namespace client = posed::client;
namespace v1 = posed::v1;

constexpr const char* kWorld = "demo";

[[noreturn]] void Fail(const std::string& message) {
  std::fprintf(stderr, "%s\n", message.c_str());
  std::fflush(stdout);
  std::_Exit(1);  // gRPC's threads are still running.
}

// A call that succeeds may still hold a command that failed.
void Apply(const client::Client& daemon, client::Batch batch) {
  const auto reply = daemon.Apply(kWorld, std::move(batch));
  if (!reply) Fail(reply.error().message);
  for (const v1::CommandResult& result : reply->results()) {
    if (result.outcome() != v1::OUTCOME_DONE) Fail(result.message());
  }
}

std::string Describe(const v1::Event& event) {
  if (event.kind() == v1::EVENT_KIND_STATE_ENTERED) return "entered " + event.state();
  if (event.kind() == v1::EVENT_KIND_STATE_LEFT) return "left " + event.state();
  return event.kind() == v1::EVENT_KIND_MARKER ? event.payload().text() : "";
}

// This actor is neither turned nor scaled, so model space is only moved.
client::Vector HeadOf(const client::Actor& actor) {
  client::ActorPose pose;
  const auto read = actor.ReadPose(pose, client::Detail::kModel);
  if (!read) Fail(read.error().message);
  int head = 0;
  while (pose.skeleton->joints(head).name() != "head") ++head;
  client::Vector position = pose.placement.position;
  for (int axis = 0; axis < 3; ++axis) position[axis] += pose.model[head][9 + axis];
  return position;
}

void JumpAfterThreeSteps(const client::Client& daemon, uint64_t id) {
  v1::OpenSubscription open;
  open.set_world(kWorld);
  open.mutable_interest()->add_actors(id);
  client::Subscription subscription = daemon.Subscribe(open);
  for (int steps = 0;;) {
    const auto frame = subscription.Next();
    if (!frame) Fail(frame.error().message);
    const auto actor = subscription.Find(id);
    if (!actor) Fail("actor " + std::to_string(id) + " was despawned");

    for (const v1::Event& event : (*frame)->events) {
      const std::string text = Describe(event);
      if (text.empty()) continue;
      const auto [x, y, z] = HeadOf(*actor);
      std::printf("tick %ju: %s, head at %.2f %.2f %.2f\n", uintmax_t{(*frame)->tick}, text.c_str(),
                  x, y, z);
      if (text == "left jump") return;
      if (text.starts_with("footstep") && ++steps == 3) {
        client::Batch jump;
        jump.Trigger(id, "jump");
        Apply(daemon, jump);
      }
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  const client::Client daemon(argc > 1 ? argv[1] : client::kDefaultAddress);
  const uint64_t id = 1000 + getpid();  // The demo's own actors have the ids up to 200.

  client::Batch start;
  start.Spawn(id, "mannequin").set_root_motion(v1::ROOT_MOTION_MODE_APPLIED);
  start.SetNumber(id, "velocity_z", 1.4);
  Apply(daemon, start);

  JumpAfterThreeSteps(daemon, id);

  client::Batch end;
  end.Despawn(id);
  Apply(daemon, end);
}
