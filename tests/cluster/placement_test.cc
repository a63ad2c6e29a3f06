#include "server/cluster/placement.h"

#include <gmock/gmock.h>

namespace posed {
namespace {

using ::testing::ElementsAre;
using ::testing::Pair;

void Enrol(Roll& roll, int id, uint64_t actors, uint32_t threads = 1, uint32_t max_worlds = 100) {
  peer::v1::Member& record = roll.members[LeaseId{id}].record;
  record.set_address("host:" + std::to_string(id));
  record.set_actors(actors);
  record.set_threads(threads);
  record.set_max_worlds(max_worlds);
}

TEST(Placement, LoadIsActorsAndWorldsForEachThread) {
  Roll roll;
  Enrol(roll, 1, 120);
  Enrol(roll, 2, 400, 4);
  Enrol(roll, 3, 10);
  roll.owners = {{"a", {LeaseId{3}}}, {"b", {LeaseId{3}}}};  // 10 + 2 x 50.
  std::vector<std::pair<LeaseId, double>> found;
  for (const Load& load : Loads(roll)) found.emplace_back(load.member, load.for_each_thread());
  EXPECT_THAT(found,
              ElementsAre(Pair(LeaseId{2}, 100), Pair(LeaseId{3}, 110), Pair(LeaseId{1}, 120)));
}

TEST(Placement, OrphansAreDealtToTheLightestThatHaveRoom) {
  Roll roll;
  Enrol(roll, 1, 0, 1, 2);
  Enrol(roll, 2, 70, 1, 2);
  Enrol(roll, 3, 0);
  roll.members[LeaseId{3}].record.set_draining(true);
  roll.stored = {"a", "b", "c", "d", "e", "owned"};
  roll.owners = {{"owned", {LeaseId{3}}}};
  EXPECT_THAT(PlaceOrphans(roll),
              ElementsAre(Pair("a", LeaseId{1}), Pair("b", LeaseId{1}), Pair("c", LeaseId{2}),
                          Pair("d", LeaseId{2}), Pair("e", LeaseId::kNone)));
}

}  // namespace
}  // namespace posed
