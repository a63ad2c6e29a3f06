#include <charconv>

#include "posed/v1/world_service.grpc.pb.h"
#include "proto/convert/actors.h"
#include "proto/convert/commands.h"
#include "proto/convert/poses.h"
#include "proto/convert/queries.h"
#include "server/rpc/actor_rights.h"
#include "server/rpc/paging.h"
#include "server/rpc/services.h"
#include "server/rpc/stepping.h"

namespace posed {
namespace {

using Context = grpc::CallbackServerContext;
using Reactor = grpc::ServerUnaryReactor;

// As World::List.
std::vector<const Actor*> ListVisible(const World& world, const token::Claims& claims,
                                      ActorId first, size_t count) {
  const std::optional<std::vector<ActorId>> visible = VisibleActors(claims);
  if (!visible) return world.List(first, count);
  std::vector<const Actor*> actors;
  for (const ActorId id : *visible) {
    if (id < first || actors.size() == count) continue;
    if (const Result<const Actor*> actor = world.Find(id)) actors.push_back(*actor);
  }
  return actors;
}

Status ListActorsOnPage(const World& world, const token::Claims& claims, const v1::Page& page,
                        v1::ListActorsResponse& out) {
  uint64_t first = 0;
  const std::string& token = page.token();
  const char* end = token.data() + token.size();
  const auto [stop, error] = std::from_chars(token.data(), end, first);
  if (stop != end || error == std::errc::result_out_of_range) {
    return Invalid("{} is not a page token of this list", Quoted(token));
  }
  std::vector<const Actor*> actors = ListVisible(world, claims, ActorId{first}, PageSize(page) + 1);
  if (actors.size() > PageSize(page)) {
    out.set_next_page_token(std::to_string(Number(actors.back()->view().id)));
    actors.pop_back();
  }
  for (const Actor* actor : actors) convert::Write(actor->view(), *out.add_actors());
  return {};
}

// Takes out what would tell of hidden actors.
void Censor(const token::Claims& claims, v1::World& world) {
  if (!claims.see) return;
  world.clear_actor_count();
  world.clear_tick_work_seconds();
  if (world.has_replay()) world.mutable_replay()->clear_error();
}

// Replies with the world that it is given.
template <typename Response>
WorldHost::Callback<v1::World> Describing(Context* context, Response& response, Reply reply) {
  return [=, &response](Result<v1::World> world) {
    if (!world) return reply(Failure(world.error()));
    Censor(Call::Of(context).claims(), *world);
    *response.mutable_world() = *std::move(world);
    reply({});
  };
}

class WorldService final : public v1::WorldService::CallbackService {
 public:
  explicit WorldService(const Backend& backend) : directory_(backend.directory) {
    SetMessageAllocatorFor_Step(&StepAllocator());
  }

  Reactor* CreateWorld(Context* context, const v1::CreateWorldRequest* request,
                       v1::CreateWorldResponse* response) override {
    return Later(context, [&](Reply reply) -> Status {
      POSED_TRY(Call::Of(context).CheckWorld(request->name()));
      directory_.Create(*request, Describing(context, *response, reply));
      return {};
    });
  }

  Reactor* GetWorld(Context* context, const v1::GetWorldRequest* request,
                    v1::GetWorldResponse* response) override {
    return Later(context, [&](Reply reply) -> Status {
      POSED_TRY(Call::Of(context).CheckWorld(request->name()));
      const SuggestionBudget suggestions = Call::Of(context).Suggestions();
      directory_.Get(request->name(), Describing(context, *response, reply));
      return {};
    });
  }

  Reactor* ListWorlds(Context* context, const v1::ListWorldsRequest* request,
                      v1::ListWorldsResponse* response) override {
    return Later(context, [&](Reply reply) {
      const token::Claims& claims = Call::Of(context).claims();
      const auto covered = [&](const std::string& name) { return claims.Covers(name); };
      directory_.List(request->page(), covered, [=, &claims](Result<v1::ListWorldsResponse> list) {
        if (!list) return reply(Failure(list.error()));
        *response = *std::move(list);
        for (v1::World& world : *response->mutable_worlds()) Censor(claims, world);
        reply({});
      });
      return Status();
    });
  }

  Reactor* DeleteWorld(Context* context, const v1::DeleteWorldRequest* request,
                       v1::DeleteWorldResponse* response) override {
    return Later(context, [&](Reply reply) -> Status {
      POSED_TRY(Call::Of(context).CheckWorld(request->name()));
      const SuggestionBudget suggestions = Call::Of(context).Suggestions();
      directory_.Delete(request->name(), [=](const Result<Tick>& tick) {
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
      Call& call = Call::Of(context);
      const auto host = POSED_TRY(call.FindWorld(request->world()));
      POSED_TRY(call.SpendCommands(request->batch().commands().size()));
      Batch batch = POSED_TRY(convert::Read(request->batch()));
      host->Submit(POSED_TRY(Confine(call.claims(), std::move(batch))),
                   [=](const Result<BatchResult>& result) {
                     if (!result) return reply(Failure(result.error()));
                     convert::Write(*result, *response);
                     response->set_batch_id(request->batch().id());
                     reply({});
                   });
      return {};
    });
  }

  Reactor* Step(Context* context, const v1::StepRequest* request,
                v1::StepResponse* response) override {
    return Later(context, [&](Reply reply) {
      return BeginStep(Call::Of(context), *request, *response, reply);
    });
  }

  grpc::ServerBidiReactor<v1::StepRequest, v1::StepResponse>* StepStream(
      Context* context) override {
    return Stream<grpc::ServerBidiReactor<v1::StepRequest, v1::StepResponse>>(context,
                                                                              NewStepReactor);
  }

  Reactor* Rewind(Context* context, const v1::RewindRequest* request,
                  v1::RewindResponse* response) override {
    return Later(context, [&](Reply reply) -> Status {
      POSED_TRY(convert::CheckQueryCount(request->queries().size()));
      POSED_TRY(CheckQueries(Call::Of(context).claims(), request->queries()));
      POSED_TRY(Call::Of(context).SpendCommands(request->queries().size()));
      const auto answer = [=](const Simulation& simulation) {
        response->set_tick(Number(simulation.world().tick()));
        convert::AnswerAll(simulation.history(), request->queries(), *response->mutable_answers());
        return Status();
      };
      POSED_TRY(Call::Of(context).FindWorld(request->world()))->Read(answer, reply);
      return {};
    });
  }

  Reactor* GetActor(Context* context, const v1::GetActorRequest* request,
                    v1::GetActorResponse* response) override {
    return Read(context, request, response, [=](const World& world) -> Status {
      POSED_TRY(CheckSees(Call::Of(context).claims(), request->actor()));
      convert::Write(*POSED_TRY(world.Find(ActorId{request->actor()})), *response);
      return {};
    });
  }

  Reactor* ListActors(Context* context, const v1::ListActorsRequest* request,
                      v1::ListActorsResponse* response) override {
    return Read(context, request, response, [=](const World& world) {
      return ListActorsOnPage(world, Call::Of(context).claims(), request->page(), *response);
    });
  }

  Reactor* GetPose(Context* context, const v1::GetPoseRequest* request,
                   v1::GetPoseResponse* response) override {
    return Read(context, request, response, [=](const World& world) -> Status {
      POSED_TRY(CheckSees(Call::Of(context).claims(), request->actor()));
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
      POSED_TRY(Call::Of(context).FindWorld(request->world()))->Read(read_with_tick, reply);
      return {};
    });
  }

  const Directory& directory_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeWorldService(const Backend& backend) {
  return std::make_unique<WorldService>(backend);
}

}  // namespace posed
