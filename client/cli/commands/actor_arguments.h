// What the commands that are about one actor share.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "client/cli/command_line.h"
#include "posed/client/batch.h"

namespace posed::cli {

// Every such command's arguments start with these.
struct ActorArguments {
  std::string world;
  uint64_t actor = 0;
};

// Command::Runs, and then WORLD and ID.
template <typename Arguments>
Arguments& RunsOnActor(Command& command, Status (*run)(const Context&, const Arguments&)) {
  Arguments& arguments = command.Runs(run);
  command.Required("WORLD", Name(arguments.world), "The world");
  command.Required("ID", ActorNumber(arguments.actor), "The actor's id, from 1");
  return arguments;
}

// Applies all of a batch or none, and reports it as "<done> actor 7 at tick 12". A command that is
// declined is a failure, and says so.
Status Send(const Context& context, const ActorArguments& arguments, client::Batch batch,
            std::string_view done);

}  // namespace posed::cli
