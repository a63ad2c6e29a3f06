#include "client/cli/commands/actor_arguments.h"

#include "client/cli/output/asset_view.h"
#include "client/cli/output/message_json.h"
#include "client/cli/remote.h"

namespace posed::cli {

Status Send(const Context& context, const ActorArguments& arguments, client::Batch batch,
            std::string_view done) {
  batch.message().set_all_or_nothing(true);
  const v1::ApplyResponse reply =
      POSED_TRY(Answer(Connect(context).Apply(arguments.world, std::move(batch))));
  POSED_TRY(CheckOutcomes(reply));
  std::string handle;
  for (const v1::CommandResult& result : reply.results()) {
    for (const v1::UnboundTrack& track : result.unbound_tracks()) PrintWarning(track.reason());
    if (result.outcome() == v1::OUTCOME_DECLINED) return Invalid("declined: {}", result.message());
    if (result.handle() != 0) handle = fmt::format(" (handle {})", result.handle());
  }
  if (context.json) {
    Print(ToJson(reply));
  } else {
    fmt::print("{} actor {} at tick {}{}\n", done, arguments.actor, reply.tick(), handle);
  }
  return {};
}

}  // namespace posed::cli
