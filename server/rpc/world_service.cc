#include <charconv>

#include "posed/v1/world_service.grpc.pb.h"
#include "proto/convert/actors.h"
#include "proto/convert/commands.h"
#include "proto/convert/poses.h"
#include "proto/convert/queries.h"
#include "server/rpc/paging.h"
#include "server/rpc/services.h"
#include "server/rpc/stepping.h"
#include "server/rpc/world_messages.h"

namespace posed {
namespace {

using Context = grpc::CallbackServerContext;
using Reactor = grpc::ServerUnaryReactor;

Status ListActorsOnPage(const World& world, const v1::Page& page, v1::ListActorsResponse& out) {
  uint64_t first = 0;
  const std::string& token = page.token();
  const char* end = token.data() + token.size();
  const auto [stop, error] = std::from_chars(token.data(), end, first);
  if (stop != end || error == std::errc::result_out_of_range) {
    return Invalid("{} is not a page token of this list", Quoted(token));
  }
  std::vector<const Actor*> actors = world.List(ActorId{first}, PageSize(page) + 1);
  if (actors.size() > PageSize(page)) {
    out.set_next_page_token(std::to_string(Number(actors.back()->view().id)));
    actors.pop_back();
  }
  for (const Actor* actor : actors) convert::Write(actor->view(), *out.add_actors());
  return {};
}

class WorldService final : public v1::WorldService::CallbackService {
 public:
  WorldService(const Backend& backend, const OwnAddress& address)
      : worlds_(backend.worlds), address_(address) {
    SetMessageAllocatorFor_Step(&StepAllocator());
  }

  Reactor* CreateWorld(Context* context, const v1::CreateWorldRequest* request,
                       v1::CreateWorldResponse* response) override {
    return Later(context, [&](Reply reply) -> Status {
      WorldSeed seed = POSED_TRY(NewWorld(POSED_TRY(ReadSettings(*request))));
      worlds_.Establish(std::move(seed), false, [=, this](const Result<WorldRegistry::Host>& host) {
        if (!host) return reply(Failure(host.error()));
        Describe(**host, *response->mutable_world());
        reply({});
      });
      return {};
    });
  }

  Reactor* GetWorld(Context* context, const v1::GetWorldRequest* request,
                    v1::GetWorldResponse* response) override {
    return Now(context, [&]() -> Status {
      Describe(*POSED_TRY(worlds_.Find(request->name())), *response->mutable_world());
      return {};
    });
  }

  Reactor* ListWorlds(Context* context, const v1::ListWorldsRequest* request,
                      v1::ListWorldsResponse* response) override {
    return Now(context, [&]() -> Status {
      response->set_next_page_token(
          ForPage(worlds_.List(), request->page(),
                  [&](const WorldHost& host) { Describe(host, *response->add_worlds()); }));
      return {};
    });
  }

  Reactor* DeleteWorld(Context* context, const v1::DeleteWorldRequest* request,
                       v1::DeleteWorldResponse* response) override {
    return Later(context, [&](Reply reply) -> Status {
      worlds_.Delete(request->name(), [=](const Result<Tick>& tick) {
        if (!tick) return reply(Failure(tick.error()));
        response->set_tick(Number(*tick));
        reply({});
      });
      return {};
    });
  }

  Reactor* Apply(Context* context, const v1::ApplyRequest* request,
                 v1::ApplyResponse* response) override {
    return Later(context, [&](Reply reply) -> Status {
      const auto host = POSED_TRY(worlds_.Find(request->world()));
      host->Submit(POSED_TRY(convert::Read(request->batch())),
                   [=](const Result<BatchResult>& result) {
                     if (!result) return reply(Failure(result.error()));
                     convert::Write(*result, *response);
                     reply({});
                   });
      return {};
    });
  }

  Reactor* Step(Context* context, const v1::StepRequest* request,
                v1::StepResponse* response) override {
    return Later(context,
                 [&](Reply reply) { return BeginStep(worlds_, *request, *response, reply); });
  }

  grpc::ServerBidiReactor<v1::StepRequest, v1::StepResponse>* StepStream(
      Context* /*context*/) override {
    return NewStepReactor(worlds_);
  }

  Reactor* Rewind(Context* context, const v1::RewindRequest* request,
                  v1::RewindResponse* response) override {
    return Later(context, [&](Reply reply) -> Status {
      POSED_TRY(convert::CheckQueryCount(request->queries().size()));
      const auto answer = [=](const Simulation& simulation) {
        response->set_tick(Number(simulation.world().tick()));
        convert::AnswerAll(simulation.history(), request->queries(), *response->mutable_answers());
        return Status();
      };
      POSED_TRY(worlds_.Find(request->world()))->Read(answer, reply);
      return {};
    });
  }

  Reactor* GetActor(Context* context, const v1::GetActorRequest* request,
                    v1::GetActorResponse* response) override {
    return Read(context, request, response, [=](const World& world) -> Status {
      convert::Write(*POSED_TRY(world.Find(ActorId{request->actor()})), *response);
      return {};
    });
  }

  Reactor* ListActors(Context* context, const v1::ListActorsRequest* request,
                      v1::ListActorsResponse* response) override {
    return Read(context, request, response, [=](const World& world) {
      return ListActorsOnPage(world, request->page(), *response);
    });
  }

  Reactor* GetPose(Context* context, const v1::GetPoseRequest* request,
                   v1::GetPoseResponse* response) override {
    return Read(context, request, response, [=](const World& world) -> Status {
      return convert::GetPose(*POSED_TRY(world.Find(ActorId{request->actor()})), *request,
                              *response);
    });
  }

 private:
  // Runs `read` between two ticks of the request's world, and names the tick in the response.
  template <typename Request, typename Response, typename Reader>
  Reactor* Read(Context* context, const Request* request, Response* response, Reader read) {
    return Later(context, [&](Reply reply) -> Status {
      const auto read_with_tick = [=](const Simulation& simulation) {
        response->set_tick(Number(simulation.world().tick()));
        return read(simulation.world());
      };
      POSED_TRY(worlds_.Find(request->world()))->Read(read_with_tick, reply);
      return {};
    });
  }

  void Describe(const WorldHost& host, v1::World& out) const {
    posed::Describe(host, address_.ToString(), out);
  }

  WorldRegistry& worlds_;
  const OwnAddress& address_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeWorldService(const Backend& backend, const OwnAddress& address) {
  return std::make_unique<WorldService>(backend, address);
}

}  // namespace posed
