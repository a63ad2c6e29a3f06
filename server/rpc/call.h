#pragma once

#include <string_view>

#include <grpcpp/server_context.h>

#include "engine/core/text.h"
#include "server/rpc/directory.h"
#include "server/rpc/pass.h"
#include "server/rpc/rpc_server.h"

namespace posed {

// One call of a Posed service: who makes it, and the worlds as that caller may reach them. It is
// the context that gRPC gives the handler, and so lives until the call is done.
class Call final : public grpc::CallbackServerContext {
 public:
  static Call& Of(grpc::CallbackServerContext* context) { return static_cast<Call&>(*context); }

  explicit Call(const Backend& backend) : backend_(backend) {}

  void Begin(Result<Pass> pass);

  // If this fails, the handler must not run. All that follows is for a call that was admitted.
  Status admission() const { return pass_ ? Status() : Failure(pass_.error()); }

  const Method& method() const { return *pass_->method; }
  const token::Claims& claims() const { return pass_->caller->claims; }

  // The two ways to a world that a request names. In a cluster, both tell the caller where it is.
  // The second may start a relay, and may call `done` on any thread, even before it returns.
  Result<WorldRegistry::Host> FindWorld(const std::string& name);
  void FindStream(const std::string& name, const WorldHost::Callback<WorldRegistry::Host>& done);

  // For a call that any daemon may serve, whichever has the world.
  Status CheckWorld(std::string_view name) const;

  // While it lives, errors suggest only names that the caller may know of.
  SuggestionBudget Suggestions() const;

  // Counts against the caller's rate, as one if there are none.
  Status SpendCommands(size_t commands) const;

  // A stream of requests that breaks off looks like one that ends. This tells them apart.
  Status CheckWhole() const;

 private:
  Result<WorldRegistry::Host> Follow(Directory::Sighting sighting);
  void TellRoute();

  const Backend& backend_;
  Result<Pass> pass_ = Failure(Error{ErrorCode::kDenied, "not admitted"});
  std::optional<v1::Route> route_;  // Until it has been told.
};

}  // namespace posed
