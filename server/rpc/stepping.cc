#include "server/rpc/stepping.h"

#include <array>

#include "proto/convert/commands.h"
#include "proto/convert/queries.h"
#include "server/rpc/services.h"
#include "server/rpc/world_messages.h"

namespace posed {
namespace {

using google::protobuf::Arena;

class StepMessages final : public grpc::MessageHolder<v1::StepRequest, v1::StepResponse> {
 public:
  StepMessages() { Renew(); }

  void Renew() {
    arena_.Reset();
    set_request(Arena::CreateMessage<v1::StepRequest>(&arena_));
    set_response(Arena::CreateMessage<v1::StepResponse>(&arena_));
  }

  void Release() override { delete this; }

 private:
  alignas(std::max_align_t) std::array<char, 96 << 10> first_block_;
  Arena arena_{first_block_.data(), first_block_.size()};
};

// It reads the next request only when the last reply has been written, so it queues nothing.
class StepReactor final : public grpc::ServerBidiReactor<v1::StepRequest, v1::StepResponse> {
 public:
  explicit StepReactor(Call& call) : call_(call) { StartRead(messages_.request()); }

  void OnReadDone(bool got_request) override {
    if (!got_request) return Finish(grpc::Status::OK);
    const Status begun =
        BeginStep(call_, *messages_.request(), *messages_.response(), [this](const Status& ran) {
          ran ? StartWrite(messages_.response()) : Finish(ToGrpc(ran));
        });
    if (!begun) Finish(ToGrpc(begun));
  }

  void OnWriteDone(bool written) override {
    if (!written) return Finish(grpc::Status::CANCELLED);
    messages_.Renew();
    StartRead(messages_.request());
  }

  void OnDone() override { delete this; }

 private:
  Call& call_;
  StepMessages messages_;
};

}  // namespace

Status BeginStep(Call& call, const v1::StepRequest& request, v1::StepResponse& response,
                 std::function<void(const Status&)> done) {
  POSED_TRY(convert::CheckQueryCount(request.queries().size()));
  const auto host = POSED_TRY(call.FindWorld(request.world()));
  POSED_TRY(call.SpendCommands(request.batch().commands().size() + request.queries().size()));
  StepOrder order{.ticks = std::max(request.ticks(), 1U),
                  .queries = static_cast<size_t>(request.queries().size())};
  if (request.has_batch()) order.batch = POSED_TRY(convert::Read(request.batch()));
  order.ask = [&](const History& history) {
    convert::AnswerAll(history, request.queries(), *response.mutable_answers());
  };
  host->Step(std::move(order),
             [&, log = host->events(), done = std::move(done)](const Result<Steps>& steps) {
               if (!steps) return done(Failure(steps.error()));
               WriteSteps(*steps, *log, !request.without_root_motion(), response);
               done({});
             });
  return {};
}

grpc::ServerBidiReactor<v1::StepRequest, v1::StepResponse>* NewStepReactor(Call& call) {
  return new StepReactor(call);
}

grpc::MessageAllocator<v1::StepRequest, v1::StepResponse>& StepAllocator() {
  struct Allocator final : grpc::MessageAllocator<v1::StepRequest, v1::StepResponse> {
    StepMessages* AllocateMessages() override { return new StepMessages; }
  };
  static Allocator allocator;
  return allocator;
}

}  // namespace posed
