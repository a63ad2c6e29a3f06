#include "posed/client/query.h"

#include <utility>

namespace posed::client {
namespace {

void Write(const Vector& from, v1::Vec3& to) {
  to.set_x(from[0]);
  to.set_y(from[1]);
  to.set_z(from[2]);
}

v1::Query At(const Moment& moment) {
  v1::Query query;
  if (moment.tick) query.set_tick(*moment.tick);
  query.set_stream_rate(moment.stream_rate);
  return query;
}

}  // namespace

v1::Query QueryShot(uint64_t shooter, const Vector& origin, const Vector& direction,
                    const Moment& moment) {
  v1::Query query = At(moment);
  Write(origin, *query.mutable_ray()->mutable_origin());
  Write(direction, *query.mutable_ray()->mutable_direction());
  if (shooter != 0) query.mutable_filter()->add_ignore_actors(shooter);
  return query;
}

v1::Query QueryOverlap(const Vector& center, double radius, const Moment& moment) {
  v1::Query query = At(moment);
  v1::Sphere& sphere = *query.mutable_overlap()->mutable_sphere();
  Write(center, *sphere.mutable_center());
  sphere.set_radius(radius);
  query.set_mode(v1::HIT_MODE_EACH_ACTOR);
  return query;
}

v1::Query QuerySocket(uint64_t actor, std::string socket, const Moment& moment) {
  v1::Query query = At(moment);
  query.mutable_sockets()->set_actor(actor);
  query.mutable_sockets()->add_names(std::move(socket));
  return query;
}

v1::Query QueryPose(uint64_t actor, v1::Space space, const Moment& moment) {
  v1::Query query = At(moment);
  query.mutable_pose()->set_actor(actor);
  query.mutable_pose()->add_spaces(space);
  return query;
}

}  // namespace posed::client
