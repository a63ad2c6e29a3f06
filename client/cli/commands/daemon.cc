#include "client/cli/commands/commands.h"
#include "client/cli/output/json.h"
#include "client/cli/output/table.h"
#include "client/cli/remote.h"

namespace posed::cli {
namespace {

struct NoArguments {};

Status ListDaemons(const Context& context, const NoArguments& /*none*/) {
  const v1::ListDaemonsResponse reply = POSED_TRY(Answer(Connect(context).ListDaemons()));
  Json daemons = Json::Array();
  Table table{"ADDRESS", ">WORLDS", ">MOST", ">ACTORS", ">THREADS", "RELAYS", "STATE"};
  for (const v1::Daemon& daemon : reply.daemons()) {
    daemons.Append(Json::Object({{"address", daemon.address()},
                                 {"world_count", daemon.world_count()},
                                 {"max_worlds", daemon.max_worlds()},
                                 {"actor_count", daemon.actor_count()},
                                 {"threads", daemon.threads()},
                                 {"relays", daemon.relays()},
                                 {"draining", daemon.draining()}}));
    table.Add({daemon.address(), std::to_string(daemon.world_count()),
               std::to_string(daemon.max_worlds()), std::to_string(daemon.actor_count()),
               std::to_string(daemon.threads()), daemon.relays() ? "yes" : "no",
               daemon.draining() ? "draining" : "serving"});
  }
  context.json ? Print(Json::Object({{"daemons", daemons}})) : Print(table);
  return {};
}

}  // namespace

void AddDaemonCommands(Command program) {
  program.Subcommand("daemon", "List the daemons of a cluster", "posectl daemon list")
      .Subcommand("list", "List the daemons, with their load")
      .Runs(ListDaemons);
}

}  // namespace posed::cli
