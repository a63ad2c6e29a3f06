#include <algorithm>

#include <google/protobuf/util/json_util.h>

#include "client/cli/commands/clip_arguments.h"
#include "client/cli/commands/commands.h"
#include "client/cli/output/message_json.h"
#include "client/cli/output/table.h"
#include "client/cli/output/units.h"
#include "client/cli/remote.h"

namespace posed::cli {
namespace {

struct ApplyOptions {
  std::string world;
  std::string file = "-";
};

Result<v1::Batch> ReadBatch(const std::string& path) {
  std::string text = POSED_TRY(ReadInput(path));
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  v1::Batch batch;
  const auto status = google::protobuf::util::JsonStringToMessage(text, &batch);
  if (status.ok()) return batch;
  std::string cause = status.message().ToString();
  std::ranges::replace(cause, '\n', ' ');
  return Invalid("{}: not a posed.v1.Batch in JSON: {}", InputName(path), cause);
}

void PrintOutcomes(const v1::Batch& batch, const v1::ApplyResponse& reply) {
  if (reply.pending()) {
    return fmt::print("Pending: {} will take effect on tick {}{}\n",
                      Counted(batch.commands_size(), "command"), reply.tick(),
                      reply.repeated_batch() ? ", as when this batch was first sent" : "");
  }
  Table table{">INDEX", ">ACTOR", "COMMAND", "OUTCOME", ">HANDLE", "MESSAGE"};
  for (int index = 0; index < std::min(batch.commands_size(), reply.results_size()); ++index) {
    const v1::Command& command = batch.commands(index);
    const v1::CommandResult& result = reply.results(index);
    const auto* action = v1::Command::descriptor()->FindFieldByNumber(command.action_case());
    table.Add({std::to_string(index), std::to_string(command.actor()),
               action ? action->name() : "-",
               result.outcome() == v1::OUTCOME_DONE       ? "done"
               : result.outcome() == v1::OUTCOME_DECLINED ? "declined"
                                                          : "error",
               result.handle() ? std::to_string(result.handle()) : "", result.message()});
  }
  fmt::print("Tick {}{}{}\n{}", reply.tick(),
             reply.ticks_late() > 0 ? ", " + Counted(reply.ticks_late(), "tick") + " late" : "",
             reply.repeated_batch() ? ", when this batch was first sent" : "", table.Text());
}

Status Apply(const Context& context, const ApplyOptions& arguments) {
  v1::ApplyRequest request;
  request.set_world(arguments.world);
  *request.mutable_batch() = POSED_TRY(ReadBatch(arguments.file));
  const v1::ApplyResponse reply = POSED_TRY(Answer(Connect(context).Apply(request)));
  if (context.json) {
    Print(ToJson(reply));
  } else {
    PrintOutcomes(request.batch(), reply);
  }
  const auto failed =
      std::ranges::count(reply.results(), v1::OUTCOME_ERROR, &v1::CommandResult::outcome);
  return Within(fmt::format("{} of {} failed", failed, Counted(reply.results_size(), "command")),
                CheckOutcomes(reply));
}

}  // namespace

void AddApplyCommand(Command program) {
  Command command = program.Subcommand(
      "apply", "Send any commands, as a posed.v1.Batch in JSON",
      "posectl apply demo batch.json\n"
      R"(echo '{"commands": [{"actor": 1, "set_mixer": {"speed": 0.5}}]}' | posectl apply demo)");
  ApplyOptions& arguments = command.Runs(Apply);
  command.Required("WORLD", Name(arguments.world), "The world");
  command.Optional("FILE", Text(arguments.file), "The batch (default: -, for standard input)");
}

}  // namespace posed::cli
