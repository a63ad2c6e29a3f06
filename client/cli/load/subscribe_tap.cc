#include <algorithm>
#include <cmath>

#include "client/cli/load/stroll.h"
#include "client/cli/load/tap.h"

namespace posed::cli {
namespace {

constexpr double kViewerSpeed = 3;  // Metres a second.
constexpr double kSecondsPerMove = 0.25;
constexpr double kNearShare = 1.0 / 3;  // Of the radius.
constexpr double kBytesPerKbit = 125;

// Among all subscribers, and at least one each. A comparison costs several decodes.
constexpr uint32_t kAuditsPerFrame = 16;

PoseAudit::Streamed ToStreamed(const client::ActorPose& pose) {
  PoseAudit::Streamed streamed;
  const auto& [position, rotation, scale] = pose.placement;
  v1::Vec3& at = *streamed.placement.mutable_position();
  at.set_x(position[0]);
  at.set_y(position[1]);
  at.set_z(position[2]);
  v1::Quat& turn = *streamed.placement.mutable_rotation();
  turn.set_x(rotation[0]);
  turn.set_y(rotation[1]);
  turn.set_z(rotation[2]);
  turn.set_w(rotation[3]);
  streamed.placement.set_scale(scale);

  auto& local = *streamed.pose.mutable_local();
  local.Reserve(static_cast<int>(pose.local.size()) * client::kLocalNumbers);
  for (const client::JointTransform& joint : pose.local) {
    local.Add(joint.translation.begin(), joint.translation.end());
    local.Add(joint.rotation.begin(), joint.rotation.end());
    local.Add(joint.scale.begin(), joint.scale.end());
  }
  streamed.pose.mutable_curves()->Add(pose.curves.begin(), pose.curves.end());
  return streamed;
}

Stroll ViewerStroll(const LoadPlan& plan, uint32_t number) {
  Dice dice(plan.seed, "viewer", number);
  return {PlazaSide(plan.actors), kViewerSpeed, dice};
}

class SubscribeTap final : public Tap {
 public:
  SubscribeTap(const LoadPlan& plan, const Stage& stage, PoseAudit& audit,
               const client::Client& client, uint32_t number)
      : plan_(plan),
        stage_(stage),
        audit_(audit),
        stroll_(ViewerStroll(plan, number)),
        centre_(stroll_.At(0)),
        next_move_(Dice(plan.seed, "move", number).Between(0, kSecondsPerMove)),
        subscription_(Open(client)) {}

  client::Result<void> Next(Delivery& delivery) override {
    const client::Result<const client::SubscriptionFrame*> next = subscription_.Next();
    if (!next) return tl::unexpected(next.error());
    const client::SubscriptionFrame& frame = **next;
    delivery.stamp = {frame.tick, Clock::now()};
    delivery.bytes = frame.bytes;
    delivery.reopened = frame.reopened;
    delivery.range.first = frame.first_sequence;
    delivery.range.end = frame.end_sequence;
    delivery.range.gone = frame.events_lost;
    delivery.range.events.clear();
    for (const v1::Event& event : frame.events) {
      delivery.range.events.push_back({event.sequence(), event.actor()});
    }
    delivery.sound = ReadPoses(frame, delivery);
    Move(Seconds(delivery.stamp.time - start_));
    return {};
  }

  void Cancel() override { subscription_.Cancel(); }
  void Reconnect() override { subscription_.Reconnect(); }

 private:
  v1::Interest Interest() const {
    v1::Interest interest;
    interest.set_rate(plan_.rate);
    interest.set_bytes_per_second(static_cast<uint32_t>(std::ceil(plan_.kbits * kBytesPerKbit)));
    interest.set_all(plan_.radius == 0);
    if (interest.all()) return interest;
    v1::Area& area = *interest.mutable_area();
    area.set_radius(plan_.radius);
    area.mutable_center()->set_x(centre_[0]);
    area.mutable_center()->set_z(centre_[2]);
    return interest;
  }

  client::Subscription Open(const client::Client& client) const {
    v1::OpenSubscription open;
    open.set_world(stage_.name());
    open.set_encoding(recipes_ ? v1::ENCODING_RECIPE : v1::ENCODING_COMPACT);
    open.set_error_mm(plan_.error_mm);
    *open.mutable_interest() = Interest();
    return client.Subscribe(open, {.give_up_after = std::chrono::seconds(3)});
  }

  void Move(double seconds) {
    if (plan_.radius == 0 || seconds < next_move_) return;
    next_move_ += kSecondsPerMove * (1 + std::floor((seconds - next_move_) / kSecondsPerMove));
    centre_ = stroll_.At(seconds);
    subscription_.SetInterest(Interest());
  }

  Sighting::Kind Nearness(const client::ActorPlacement& placement) const {
    const double x = placement.position[0] - centre_[0];
    const double z = placement.position[2] - centre_[2];
    const double near = kNearShare * plan_.radius;
    return x * x + z * z < near * near ? Sighting::Kind::kNear : Sighting::Kind::kFar;
  }

  Status ReadPoses(const client::SubscriptionFrame& frame, Delivery& delivery) {
    using Kind = client::ActorChange::Kind;
    delivery.poses = delivery.unevaluated = 0;
    delivery.sightings.clear();
    if (frame.new_world) return Invalid("the world was replaced");
    if (std::exchange(first_, false) && recipes_ &&
        subscription_.status().subscribed.encoding() != v1::ENCODING_RECIPE) {
      return Invalid("the daemon is of another simulation version, and so sends no recipes");
    }

    const std::vector<uint64_t> panel = audit_.PanelAt(frame.tick);
    uint32_t audits = std::max(kAuditsPerFrame / plan_.subscribers, 1U);
    for (const client::ActorChange& change : frame.changes) {
      if (change.kind == Kind::kDespawned || change.id == 0 || change.id > plan_.actors) {
        return Invalid("tick {} despawns or invents actor {}", frame.tick, change.id);
      }
      if (change.kind == Kind::kDisconnected) continue;
      if (!change.actor) {
        delivery.sightings.push_back({change.id, Sighting::Kind::kLeft});
        continue;
      }

      const client::Result<void> read = change.actor->ReadPose(pose_);
      ++delivery.poses;
      delivery.sightings.push_back({change.id, Nearness(pose_.placement)});
      if (!read && read.error().code == client::ErrorCode::kUnavailable) {
        ++delivery.unevaluated;
      } else if (!read) {
        return Invalid("tick {}, actor {}: {}", frame.tick, change.id, read.error().message);
      } else if (audits > 0 && std::ranges::count(panel, change.id) > 0) {
        --audits;
        audit_.AddStreamed(change.actor->tick(), change.id, ToStreamed(pose_));
      }
    }
    if (!frame.changes.empty()) {
      audit_.Nominate(frame.changes[Wandering(frame.tick, frame.changes.size())].id);
    }
    return {};
  }

  const LoadPlan& plan_;
  const Stage& stage_;
  PoseAudit& audit_;
  bool recipes_ = plan_.encoding == "recipe";
  bool first_ = true;
  Clock::time_point start_ = Clock::now();
  Stroll stroll_;  // A step a second.
  client::Vector centre_;
  double next_move_;  // Seconds from the start.
  client::ActorPose pose_;
  client::Subscription subscription_;
};

}  // namespace

std::unique_ptr<Tap> MakeSubscribeTap(const LoadPlan& plan, const Stage& stage, PoseAudit& audit,
                                      const client::Client& client, uint32_t number) {
  return std::make_unique<SubscribeTap>(plan, stage, audit, client, number);
}

}  // namespace posed::cli
