#include <cstdio>
#include <vector>

#include "client/cli/commands/commands.h"
#include "client/cli/interrupt.h"
#include "client/cli/output/event_text.h"
#include "client/cli/output/message_json.h"
#include "client/cli/output/units.h"
#include "client/cli/script/runner.h"
#include "engine/core/text.h"

namespace posed::cli {
namespace {

struct RunOptions {
  std::vector<std::string> scripts;
  bool quiet = false;
};

std::string CommandText(const v1::Command& command, const v1::CommandResult& result) {
  v1::Command action = command;
  action.clear_actor();
  std::string text = action.Utf8DebugString();
  // Onto one line.
  for (size_t at = 0; (at = text.find('\n', at)) != std::string::npos;) {
    text.replace(at, text.find_first_not_of(" \n", at) - at, " ");
  }
  text.pop_back();
  if (result.handle() != 0) text += fmt::format(", handle {}", result.handle());
  if (result.outcome() == v1::OUTCOME_DECLINED) text += ", declined: " + result.message();
  if (result.outcome() == v1::OUTCOME_ERROR) text += ", error: " + result.message();
  for (const v1::UnboundTrack& track : result.unbound_tracks()) text += "; " + track.reason();
  return Printable(text);
}

// Prints a run as it goes, or gathers it as JSON.
class Transcript final : public RunListener {
 public:
  Transcript(bool json, bool quiet) : gathers_(json && !quiet), prints_(!json && !quiet) {}

  void OnEvent(const v1::Event& event) override {
    if (gathers_) events_.Append(ToJson(event));
    if (prints_) fmt::print("{}\n", TickLine(event));
  }

  void OnCommand(uint64_t tick, const v1::Command& command,
                 const v1::CommandResult& result) override {
    if (gathers_) commands_.Append(ToJson(command).Set("tick", tick).Set("result", ToJson(result)));
    if (prints_) fmt::print("{}\n", TickLine(tick, command.actor(), CommandText(command, result)));
  }

  void OnReading(uint64_t tick, uint64_t actor, const Reading& reading) override {
    if (gathers_) {
      readings_.Append(Json::Object(
          {{"tick", tick}, {"actor", actor}, {"what", reading.what}, {"found", reading.found}}));
    }
    if (prints_)
      fmt::print("{}\n", TickLine(tick, actor, "ok " + reading.what + " = " + reading.found));
  }

  Json Document(const std::string& file, const RunReport& report) const {
    Json document = Json::Object({{"file", file},
                                  {"passed", report.status.has_value()},
                                  {"tick", report.tick},
                                  {"checks", report.checks}});
    if (!report.status)
      document.Set("actor", report.actor).Set("message", report.status.error().message);
    if (gathers_)
      document.Set("commands", commands_).Set("events", events_).Set("readings", readings_);
    return document;
  }

 private:
  bool gathers_;
  bool prints_;
  Json commands_ = Json::Array();
  Json events_ = Json::Array();
  Json readings_ = Json::Array();
};

// Fails if the script cannot start.
Result<RunReport> RunFile(const Context& context, const std::string& file, RunListener& listener) {
  const Script script = POSED_TRY(ReadScript(file));
  const std::unique_ptr<Backend> backend =
      context.server_given ? POSED_TRY(MakeDaemonBackend(context, script.tick_rate))
                           : MakeLocalBackend(script.tick_rate);
  return RunScript(script, *backend, listener);
}

Status Run(const Context& context, const RunOptions& arguments) {
  CatchInterrupts();
  Json documents = Json::Array();
  Status first_failure;
  size_t failed = 0;
  for (const std::string& file : arguments.scripts) {
    Transcript transcript(context.json, arguments.quiet);
    const Result<RunReport> ran = RunFile(context, file, transcript);
    const RunReport report = ran ? *ran : RunReport{.status = Failure(ran.error())};
    if (!report.status && failed++ == 0) first_failure = report.status;
    if (context.json) {
      documents.Append(transcript.Document(file, report));
    } else if (report.status) {
      fmt::print("PASS {}: {} in {}\n", Printable(file), Counted(report.checks, "check"),
                 Counted(report.tick, "tick"));
    } else {
      const std::string cause = ": " + Printable(report.status.error().message);
      fmt::print("FAIL {}{}\n", Printable(file), arguments.scripts.size() > 1 ? cause : "");
    }
    if (Interrupted()) {
      first_failure = Fail(ErrorCode::kAborted, "interrupted");
      break;
    }
  }
  if (context.json)
    Print(Json::Object({{"passed", first_failure.has_value()}, {"scripts", documents}}));
  if (arguments.scripts.size() == 1 || Interrupted()) return first_failure;
  return Within(fmt::format("{} of {} scripts failed; the first", failed, arguments.scripts.size()),
                first_failure);
}

}  // namespace

void AddRunCommand(Command program) {
  Command command = program.Subcommand(
      "run", "Run scripts of commands and expected results, in process or with --server",
      "posectl run roll.yaml\nposectl run tests/*.yaml --quiet --server 127.0.0.1:7470");
  RunOptions& arguments = command.Runs(Run);
  command.Required("SCRIPT...", Text(arguments.scripts),
                   "YAML files, as docs/scripts.md describes");
  command.Switch("--quiet", arguments.quiet, "Leave out the commands, events and states");
}

}  // namespace posed::cli
