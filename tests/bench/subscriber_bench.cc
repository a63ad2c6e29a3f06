// What one more subscriber costs the real daemon. docs/performance.md has the method.

#include <atomic>
#include <ctime>
#include <thread>

#include <grpcpp/create_channel.h>

#include "posed/v1/stream_service.grpc.pb.h"
#include "tests/bench/crowd.h"
#include "tests/support/corpus.h"
#include "tests/support/process.h"

namespace posed::bench {
namespace {

constexpr int kRate = 30;
constexpr int kFew = 2;
constexpr int kMany = 42;
constexpr int kFramesToAnAcknowledgement = 3;  // Half of the default window.
constexpr std::chrono::milliseconds kWarmUp{500};
constexpr std::chrono::milliseconds kSample{1500};

// Subscribers that decode nothing, each on a connection of its own.
class Readers {
 public:
  // With no world they send nothing at all.
  Readers(std::string address, std::string world)
      : address_(std::move(address)), world_(std::move(world)) {}

  void GrowTo(size_t count) {
    while (threads_.size() < count) {
      threads_.emplace_back([this](const std::stop_token& stop) { Read(stop); });
    }
  }

  uint64_t frames() const { return frames_; }
  uint64_t bytes() const { return bytes_; }

 private:
  void Read(const std::stop_token& stop) {
    grpc::ChannelArguments arguments;
    arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
    const auto stub = v1::StreamService::NewStub(
        grpc::CreateCustomChannel(address_, grpc::InsecureChannelCredentials(), arguments));
    grpc::ClientContext context;
    const std::stop_callback cancel(stop, [&] { context.TryCancel(); });
    const auto stream = stub->Subscribe(&context);
    v1::SubscribeRequest request;
    request.mutable_open()->set_world(world_);
    request.mutable_open()->mutable_interest()->set_all(true);
    request.mutable_open()->mutable_interest()->set_rate(kRate);
    if (!world_.empty()) stream->Write(request);
    v1::SubscribeResponse response;
    for (int count = 1; stream->Read(&response); ++count) {
      ++frames_;
      bytes_ += response.ByteSizeLong();
      request.set_acknowledge(response.frame().tick());
      if (!world_.empty() && count % kFramesToAnAcknowledgement == 0) stream->Write(request);
    }
  }

  const std::string address_;
  const std::string world_;
  std::atomic<uint64_t> frames_ = 0;
  std::atomic<uint64_t> bytes_ = 0;
  std::vector<std::jthread> threads_;
};

double ProcessorSeconds(const test::Process& process) {
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(process.pid(), &clock) != 0 || clock_gettime(clock, &time) != 0) {
    throw std::runtime_error("the server has gone: " + process.err());
  }
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

struct Cost {
  double seconds;  // Of the server's processor time, for one more frame.
  double bytes;    // Of a frame.
};

Cost MarginalCost(test::Process& server, const std::string& world) {
  Readers readers(server.AwaitAddress(), world);
  const auto sample = [&](int count) {
    readers.GrowTo(count);
    std::this_thread::sleep_for(kWarmUp);
    const auto read = [&] {
      return DVec3(ProcessorSeconds(server), readers.frames(), readers.bytes());
    };
    const DVec3 before = read();
    std::this_thread::sleep_for(kSample);
    return read() - before;
  };
  const DVec3 few = sample(kFew);
  const DVec3 more = sample(kMany) - few;
  return {more.x / more.y, more.z / more.y};
}

// The mixer scenario's crowd, left playing. Returns the world's name.
std::string GatherCrowd(const test::Daemon& daemon, int64_t actors) {
  std::vector<std::string> words = {
      "load",   "--scenario", "mixer",    "--subscribers",       "0", "--seconds", "0.1",
      "--keep", "--json",     "--actors", std::to_string(actors)};
  if (test::HaveCorpus()) {
    words.insert(words.end(), {"--asset", test::CorpusPath(test::kQuaternius), "--clips",
                               "Walk_Loop,Jog_Fwd_Loop,Sprint_Loop"});
  }
  const test::Exit exit = daemon.Posectl(words);
  const size_t start = exit.out.find("load-");
  if (start == std::string::npos) throw std::runtime_error(exit.err);
  return exit.out.substr(start, exit.out.find('"', start) - start);
}

void OneMoreSubscriber(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    const Cost posed = [&] {
      test::Daemon daemon;
      return MarginalCost(daemon.process(), GatherCrowd(daemon, state.range()));
    }();
    test::Process writer(POSED_BARE_WRITER,
                         {std::to_string(std::llround(posed.bytes)), std::to_string(kRate)});
    const Cost bare = MarginalCost(writer, "");
    state.counters["frame_bytes"] = posed.bytes;
    state.counters["posed_us"] = 1e6 * posed.seconds;
    state.counters["bare_us"] = 1e6 * bare.seconds;
    state.counters["ratio"] = posed.seconds / bare.seconds;
  }
}

BENCHMARK(OneMoreSubscriber)->Arg(50)->Arg(500)->Iterations(1)->Unit(benchmark::kSecond);

}  // namespace
}  // namespace posed::bench
