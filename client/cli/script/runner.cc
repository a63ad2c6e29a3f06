#include "client/cli/script/runner.h"

#include <algorithm>
#include <map>

#include "client/cli/interrupt.h"
#include "client/cli/script/expectation.h"
#include "engine/core/text.h"

namespace posed::cli {
namespace {

std::string OutcomeText(v1::Outcome outcome) {
  return outcome == v1::OUTCOME_DONE       ? "success"
         : outcome == v1::OUTCOME_DECLINED ? "a decline"
                                           : "an error";
}

Status CheckOutcome(const Script::Item& item, const v1::CommandResult& result) {
  if (result.outcome() == item.outcome &&
      result.message().find(item.message_part) != std::string::npos) {
    return {};
  }
  return item.body.Refuse("{}: wanted {}{}, found {}{}", item.action->name(),
                          OutcomeText(item.outcome),
                          item.message_part.empty() ? "" : " with " + Quoted(item.message_part),
                          OutcomeText(result.outcome()),
                          result.message().empty() ? "" : ": " + Printable(result.message()));
}

class Runner {
 public:
  Runner(const Script& script, Backend& backend, RunListener& listener, RunReport& report)
      : script_(script),
        backend_(backend),
        listener_(listener),
        report_(report),
        cursors_(script.items.size()) {}

  Status Run() {
    for (const Script::Asset& asset : script_.assets) {
      skeletons_[asset.name] =
          POSED_TRY(Within(asset.place, backend_.Load(asset.name, asset.origin)));
    }
    for (const Script::Cue& cue : script_.cues) {
      POSED_TRY(Reach(cue.tick));
      const Script::Item& item = script_.items[cue.item];
      const Status done = item.action ? Command(item) : Expect(item, cursors_[cue.item]);
      if (done) continue;
      report_.actor = item.actor;
      return Within(fmt::format("tick {}, actor {}", cue.tick, item.actor), done);
    }
    return {};
  }

 private:
  Status Reach(uint64_t tick) {
    while (!Interrupted()) {
      if (report_.tick >= tick) return {};
      const uint64_t ticks = std::min<uint64_t>(tick - report_.tick, Backend::kMaxStepTicks);
      v1::StepResponse reply = POSED_TRY(backend_.Step(static_cast<uint32_t>(ticks)));
      if (reply.tick() <= report_.tick || reply.tick() > tick) {
        return Invalid("a step from tick {} came to tick {}", report_.tick, reply.tick());
      }
      report_.tick = reply.tick();
      if (reply.events_omitted() > 0)
        return OverLimit("tick {} has more events than a reply holds", reply.tick());
      event_count_ += reply.events_size();
      POSED_TRY(Within(fmt::format("tick {}", reply.tick()),
                       CheckCount(event_count_, "events", kMaxRunEvents)));
      for (v1::Event& event : *reply.mutable_events()) {
        listener_.OnEvent(event);
        std::vector<v1::Event>& events = events_[event.actor()];
        events.push_back(std::move(event));
      }
    }
    return Fail(ErrorCode::kAborted, "interrupted");
  }

  Result<const Skeleton*> SkeletonOf(uint64_t actor) {
    const std::string asset = POSED_TRY(backend_.GetActor(actor)).actor().asset();
    if (const auto found = skeletons_.find(asset); found != skeletons_.end())
      return found->second.get();
    return NotFound("its asset {} is not one of the script's", Quoted(asset));
  }

  // Each is a batch of its own, so that the next can use its handle.
  Status Command(const Script::Item& item) {
    Handles& handles = handles_[item.actor];
    v1::Command command = POSED_TRY(MakeCommand(item, handles));
    if (command.has_set_field()) {
      // An actor that does not exist is left for the world to refuse.
      const Result<const Skeleton*> skeleton = SkeletonOf(item.actor);
      if (skeleton) POSED_TRY(CompleteSetField(item, **skeleton, *command.mutable_set_field()));
    }
    const v1::ApplyResponse reply = POSED_TRY(backend_.Apply(command));
    if (reply.results_size() != 1) return Invalid("the command got no result");
    const v1::CommandResult& result = reply.results(0);
    listener_.OnCommand(report_.tick, command, result);
    POSED_TRY(CheckOutcome(item, result));
    if (item.outcome != v1::OUTCOME_DONE) ++report_.checks;
    if (item.handle_name.empty()) return {};
    if (result.handle() == 0)
      return item.body.Refuse("{} gives no handle for 'as' to name", item.action->name());
    handles[item.handle_name] = result.handle();
    return {};
  }

  Status Expect(const Script::Item& item, std::vector<EventCursor>& cursors) {
    const Scene scene{.backend = backend_,
                      .tick = report_.tick,
                      .actor = item.actor,
                      .events = events_[item.actor],
                      .skeleton = [&] { return SkeletonOf(item.actor); },
                      .agreed =
                          [&](const Reading& reading) {
                            ++report_.checks;
                            listener_.OnReading(report_.tick, item.actor, reading);
                          }};
    return POSED_TRY(Expectation::Read(item.body, handles_[item.actor])).Check(scene, cursors);
  }

  const Script& script_;
  Backend& backend_;
  RunListener& listener_;
  RunReport& report_;
  std::map<std::string, std::shared_ptr<const Skeleton>> skeletons_;  // By asset.
  std::map<uint64_t, Handles> handles_;                               // By actor.
  std::map<uint64_t, std::vector<v1::Event>> events_;                 // By actor.
  size_t event_count_ = 0;
  std::vector<std::vector<EventCursor>> cursors_;  // By item.
};

}  // namespace

RunReport RunScript(const Script& script, Backend& backend, RunListener& listener) {
  RunReport report;
  report.status = Runner(script, backend, listener, report).Run();
  return report;
}

}  // namespace posed::cli
