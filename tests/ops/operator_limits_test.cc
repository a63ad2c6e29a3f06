#include "tests/e2e/fixture.h"

namespace posed::test {
namespace {

client::Batch Mannequins(uint64_t first, uint64_t count) {
  client::Batch batch;
  for (uint64_t id = first; id < first + count; ++id) batch.Spawn(id, "mannequin");
  return batch;
}

TEST(OperatorLimits, RefusedBatchesLeaveNoTraceAndLoweredLimitsLoseNothing) {
  const ScratchFolder folder;
  const std::string data = folder.path() / "data";
  const std::string snapshot = folder.path() / "demo.snapshot";
  {
    // The demo has 200 actors.
    const Daemon first({"--data-dir", data, "--demo", "--max-actors=203"});
    const client::Client client(first.address());
    Must(client.SaveSnapshot("demo", snapshot));
    Must(client.CreateWorld(Text("name: 'w' tick_rate: 200")));
    Must(client.Apply("w", Mannequins(1, 2)));
    EXPECT_TRUE(Fails(client.Apply("w", Mannequins(3, 2)), Code::kResourceExhausted,
                      "--max-actors is 203"));
    Must(client.Apply("w", Mannequins(3, 1)));
    EXPECT_TRUE(Fails(client.RestoreWorld(Text("name: 'copy'"), snapshot), Code::kResourceExhausted,
                      "--max-actors"));
  }
  const Exit verified = Posectl({"verify", data});
  EXPECT_EQ(verified.code, 0) << verified.err;

  const Daemon second(
      {"--data-dir", data, "--max-worlds=0", "--max-actors=1", "--max-asset-mib=0.01"});
  const client::Client client(second.address());
  EXPECT_EQ(Must(client.ListActors(Text("world: 'w'"))).actors_size(), 3);
  EXPECT_TRUE(
      Fails(client.CreateWorld(Text("name: 'x'")), Code::kResourceExhausted, "--max-worlds"));
  EXPECT_TRUE(
      Fails(client.CreateAsset(Text("name: 'a' skeleton { name: 's' joints { name: 'j' } }")),
            Code::kResourceExhausted, "--max-asset-mib"));
  EXPECT_TRUE(Fails(client.RestoreWorld(Text("name: 'w' replace: true"), snapshot),
                    Code::kResourceExhausted, "--max-asset-mib"));
  EXPECT_EQ(Must(client.ListActors(Text("world: 'w'"))).actors_size(), 3);
}

}  // namespace
}  // namespace posed::test
