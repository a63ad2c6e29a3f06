#include "server/rpc/gatekeeper.h"

#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/support/server_interceptor.h>

#include "server/rpc/call.h"

namespace posed {
namespace {

namespace hooks = grpc::experimental;

class CallAllocator final : public grpc::ContextAllocator {
 public:
  explicit CallAllocator(const Backend& backend) : backend_(backend) {}

  grpc::CallbackServerContext* NewCallbackServerContext() override { return new Call(backend_); }
  // For methods that do not exist. gRPC would release even one that it had made itself.
  grpc::GenericCallbackServerContext* NewGenericCallbackServerContext() override {
    return new grpc::GenericCallbackServerContext;
  }
  void Release(grpc::CallbackServerContext* context) override { delete context; }
  void Release(grpc::GenericCallbackServerContext* context) override { delete context; }

 private:
  const Backend& backend_;
};

// For health and reflection, whose handlers ask nobody. They change nothing, so it is enough that
// they cannot answer.
class Chaperone final : public hooks::Interceptor {
 public:
  Chaperone(Access& access, hooks::ServerRpcInfo& info) : access_(access), info_(info) {}

  void Intercept(hooks::InterceptorBatchMethods* batch) override {
    if (batch->QueryInterceptionHookPoint(
            hooks::InterceptionHookPoints::POST_RECV_INITIAL_METADATA)) {
      pass_ = Admit(access_, info_);
      if (!pass_) CutOff(info_.server_context()->c_call(), pass_.error());
    }
    batch->Proceed();
  }

 private:
  Access& access_;
  hooks::ServerRpcInfo& info_;
  Result<Pass> pass_;
};

// Only here does gRPC name a call's method. Posed's own get no interceptor, which would run for
// each of their messages.
class Gatekeeper final : public hooks::ServerInterceptorFactoryInterface {
 public:
  explicit Gatekeeper(Access& access) : access_(access) {}

  hooks::Interceptor* CreateServerInterceptor(hooks::ServerRpcInfo* info) override {
    grpc::ServerContextBase* context = info->server_context();
    auto* call = dynamic_cast<Call*>(context);
    if (call != nullptr && std::string_view(info->method()).starts_with("/posed.")) {
      call->Begin(Admit(access_, *info));
      return nullptr;
    }
    const bool unimplemented =
        dynamic_cast<grpc::GenericCallbackServerContext*>(context) != nullptr;
    return unimplemented ? nullptr : new Chaperone(access_, *info);
  }

 private:
  Access& access_;
};

}  // namespace

void PostGatekeeper(grpc::ServerBuilder& builder, const Backend& backend) {
  builder.SetContextAllocator(std::make_unique<CallAllocator>(backend));
  std::vector<std::unique_ptr<hooks::ServerInterceptorFactoryInterface>> factories;
  factories.push_back(std::make_unique<Gatekeeper>(backend.access));
  builder.experimental().SetInterceptorCreators(std::move(factories));
}

}  // namespace posed
