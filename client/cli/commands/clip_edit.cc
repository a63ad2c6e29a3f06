// The commands that send EditClip.

#include <algorithm>
#include <cfloat>

#include <google/protobuf/util/json_util.h>

#include "client/cli/commands/clip_arguments.h"
#include "client/cli/fields.h"
#include "client/cli/output/message_json.h"
#include "client/cli/output/units.h"
#include "client/cli/remote.h"
#include "engine/core/text.h"

namespace posed::cli {
namespace {

struct ClipEditOptions;
using Request = v1::EditClipRequest;

struct Summary {
  std::string text;
  bool ends_with_index = false;  // That of the last edit's result.
};

// Adds a command's edits to the request, and says what they do.
using Composer = Result<Summary> (*)(const client::Client&, const ClipEditOptions&, Request&);

struct ClipEditOptions : ClipArguments {
  Composer compose = nullptr;

  std::optional<double> duration;
  std::optional<double> frame_rate;
  std::optional<v1::Loop> loop;
  std::optional<bool> additive;

  v1::Property track;
  v1::Interpolation mode = v1::INTERPOLATION_UNSPECIFIED;
  std::optional<uint32_t> index;  // Of a key or an event.
  std::optional<double> at;
  double to = 0;
  std::optional<double> end;

  std::optional<std::string> value;
  std::vector<float> in_tangent;
  std::vector<float> out_tangent;
  std::string world;
  uint64_t actor = 0;

  v1::Payload payload;
  int payloads = 0;
  std::string file = "-";
};

Status Edit(const Context& context, const ClipEditOptions& arguments) {
  const client::Client client = Connect(context);
  auto request = arguments.Make<Request>();
  Summary summary = POSED_TRY(arguments.compose(client, arguments, request));
  const v1::EditClipResponse reply = POSED_TRY(Answer(client.EditClip(request)));
  if (context.json) {
    Print(ToJson(reply));
    return {};
  }
  if (summary.ends_with_index && !reply.results().empty()) {
    summary.text += " " + std::to_string(reply.results().rbegin()->index());
  }
  PrintChange(summary.text, reply.asset(), reply.clip());
  return {};
}

Result<v1::Value> Capture(const client::Client& client, const ClipEditOptions& arguments) {
  v1::ReadPropertyRequest request;
  request.set_world(arguments.world);
  request.set_actor(arguments.actor);
  *request.mutable_property() = arguments.track;
  return POSED_TRY(Answer(client.ReadProperty(request))).value();
}

// The text of --value, read as the track's type.
Result<v1::Value> TypedValue(const client::Client& client, const ClipEditOptions& arguments) {
  auto request = arguments.Make<v1::FindTrackRequest>();
  *request.mutable_property() = arguments.track;
  const v1::ValueType type = POSED_TRY(Answer(client.FindTrack(request))).type();
  if (!v1::ValueType_IsValid(type)) return Invalid("the track's type is newer than this posectl");
  const std::string text = ToUtf8(*arguments.value);
  if (type == v1::VALUE_TYPE_UNSPECIFIED) {
    std::vector<float> numbers;
    POSED_TRY(Within("--value", List(Number(numbers, -FLT_MAX, FLT_MAX))(text)));
    v1::Value curves;
    curves.mutable_curves_value()->mutable_values()->Assign(numbers.begin(), numbers.end());
    return curves;
  }
  std::vector<std::string_view> words;
  POSED_TRY((type == v1::VALUE_TYPE_STRING ? Text(words) : List(Text(words)))(text));
  return Within("--value", ParseValue(static_cast<ValueType>(type - 1), words));
}

template <typename Message>
Message& OnTrack(Message* edit, const ClipEditOptions& arguments) {
  *edit->mutable_track()->mutable_property() = arguments.track;
  return *edit;
}

template <typename Message>
Message& OnKey(Message* edit, const ClipEditOptions& arguments) {
  if (arguments.at) edit->mutable_key()->set_time(*arguments.at);
  if (arguments.index) edit->mutable_key()->set_index(*arguments.index);
  return OnTrack(edit, arguments);
}

Result<Summary> Set(const client::Client& /*client*/, const ClipEditOptions& arguments,
                    Request& out) {
  if (arguments.duration) out.add_edits()->set_set_duration(*arguments.duration);
  if (arguments.frame_rate) out.add_edits()->set_set_frame_rate(*arguments.frame_rate);
  if (arguments.loop) out.add_edits()->set_set_loop(*arguments.loop);
  if (arguments.additive) out.add_edits()->set_set_additive(*arguments.additive);
  return Summary{"Changed " + Counted(out.edits_size(), "setting")};
}

Result<Summary> Clear(const client::Client& /*client*/, const ClipEditOptions& /*arguments*/,
                      Request& out) {
  out.add_edits()->mutable_clear();
  return Summary{"Removed every track and event"};
}

Result<Summary> AddTrack(const client::Client& /*client*/, const ClipEditOptions& arguments,
                         Request& out) {
  *out.add_edits()->mutable_add_track() = arguments.track;
  return Summary{"It is track", true};
}

Result<Summary> RemoveTrack(const client::Client& /*client*/, const ClipEditOptions& arguments,
                            Request& out) {
  *out.add_edits()->mutable_remove_track()->mutable_property() = arguments.track;
  return Summary{"Removed the track"};
}

Result<Summary> SetInterpolation(const client::Client& /*client*/, const ClipEditOptions& arguments,
                                 Request& out) {
  OnTrack(out.add_edits()->mutable_set_interpolation(), arguments)
      .set_interpolation(arguments.mode);
  return Summary{"Set the track's mode"};
}

Result<Summary> SetKey(const client::Client& client, const ClipEditOptions& arguments,
                       Request& out) {
  *out.add_edits()->mutable_add_track() = arguments.track;
  v1::Key& key = *OnTrack(out.add_edits()->mutable_set_key(), arguments).mutable_key();
  key.set_time(*arguments.at);
  *key.mutable_value() =
      POSED_TRY(arguments.value ? TypedValue(client, arguments) : Capture(client, arguments));
  key.mutable_in_tangent()->Assign(arguments.in_tangent.begin(), arguments.in_tangent.end());
  key.mutable_out_tangent()->Assign(arguments.out_tangent.begin(), arguments.out_tangent.end());
  return Summary{KeyText(key.value()) + " is key", true};
}

Result<Summary> MoveKey(const client::Client& /*client*/, const ClipEditOptions& arguments,
                        Request& out) {
  OnKey(out.add_edits()->mutable_move_key(), arguments).set_to_time(arguments.to);
  return Summary{"It is now key", true};
}

Result<Summary> RemoveKey(const client::Client& /*client*/, const ClipEditOptions& arguments,
                          Request& out) {
  OnKey(out.add_edits()->mutable_remove_key(), arguments);
  return Summary{"Removed the key"};
}

Result<Summary> AddEvent(const client::Client& /*client*/, const ClipEditOptions& arguments,
                         Request& out) {
  v1::ClipEvent& event = *out.add_edits()->mutable_add_event();
  event.set_time(*arguments.at);
  if (arguments.end) event.set_end(*arguments.end);
  *event.mutable_payload() = arguments.payload;
  return Summary{"Added event", true};
}

Result<Summary> MoveEvent(const client::Client& /*client*/, const ClipEditOptions& arguments,
                          Request& out) {
  v1::ClipEdit::MoveEvent& move = *out.add_edits()->mutable_move_event();
  move.set_event(*arguments.index);
  move.set_to_time(arguments.to);
  if (arguments.end) move.set_end(*arguments.end);
  return Summary{"It is now event", true};
}

Result<Summary> RemoveEvent(const client::Client& /*client*/, const ClipEditOptions& arguments,
                            Request& out) {
  out.add_edits()->set_remove_event(*arguments.index);
  return Summary{"Removed the event"};
}

Result<Summary> SetPayload(const client::Client& /*client*/, const ClipEditOptions& arguments,
                           Request& out) {
  v1::ClipEdit::SetPayload& set = *out.add_edits()->mutable_set_payload();
  set.set_event(*arguments.index);
  *set.mutable_payload() = arguments.payload;
  return Summary{"Set the payload"};
}

Result<Summary> FromJson(const client::Client& /*client*/, const ClipEditOptions& arguments,
                         Request& out) {
  std::string text = POSED_TRY(ReadInput(arguments.file));
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  Request given;
  if (const auto status = google::protobuf::util::JsonStringToMessage(text, &given); !status.ok()) {
    std::string cause = status.message().ToString();
    std::ranges::replace(cause, '\n', ' ');
    return Invalid("{}: not a posed.v1.EditClipRequest in JSON: {}", InputName(arguments.file),
                   cause);
  }
  given.MergeFrom(out);  // The command line has the last word.
  out = std::move(given);
  return Summary{"Made " + Counted(out.edits_size(), "edit")};
}

// A subcommand that is being declared. Its methods add the flags that several commands have.
struct Declared {
  Command command;
  ClipEditOptions& arguments;

  Declared& Track() {
    NameTrack(command, arguments.track);
    return *this;
  }

  Declared& Key() {
    command.Optional("--at SECONDS", Seconds(arguments.at), "The key's time");
    command.Optional("--key N", Whole(arguments.index, 0, UINT32_MAX), "Or its index");
    command.Rule([&a = arguments] { return a.at.has_value() != a.index.has_value(); },
                 "give either --at or --key");
    return *this;
  }

  Declared& Event() {
    command.Required("EVENT", Whole(arguments.index, 0, UINT32_MAX), "Its index, as `show` lists");
    return *this;
  }

  Declared& At() {
    command.Required("--at SECONDS", Seconds(arguments.at), "The time; the clip grows to hold it");
    return *this;
  }

  Declared& To() {
    command.Required("--to SECONDS", Seconds(arguments.to), "The new time");
    return *this;
  }

  Declared& End() {
    command.Optional("--end SECONDS", Seconds(arguments.end), "The end of a window");
    return *this;
  }

  Declared& Payload() {
    const Reader text = [&a = arguments](std::string_view given) -> Status {
      a.payload.set_text(ToUtf8(given));
      ++a.payloads;
      return {};
    };
    const Reader integer = [&a = arguments](std::string_view given) -> Status {
      a.payload.set_integer(POSED_TRY(ParseValue(ValueType::kI32, {&given, 1})).i32_value());
      ++a.payloads;
      return {};
    };
    command.Optional("--text TEXT", text, "What the event carries");
    command.Optional("--integer N", integer, "Or a number");
    command.Rule([&a = arguments] { return a.payloads == 1; }, "give either --text or --integer");
    return *this;
  }
};

Declared Declare(Command clip, const std::string& name, Composer compose,
                 const std::string& summary, const std::string& examples = {}) {
  Command command = clip.Subcommand(name, summary, examples);
  ClipEditOptions& arguments = command.Runs(Edit);
  arguments.compose = compose;
  NameClipToChange(command, arguments);
  return {command, arguments};
}

template <typename T>
Reader OptionalChoice(std::optional<T>& out,
                      const std::vector<std::pair<std::string_view, T>>& choices) {
  return [&out, choices](std::string_view text) { return Choice(out.emplace(), choices)(text); };
}

void DeclareSet(Command clip) {
  Declared set = Declare(clip, "set", Set, "Change a clip's settings");
  ClipEditOptions& a = set.arguments;
  set.command.Optional("--duration SECONDS", Seconds(a.duration),
                       "It must hold every key and event");
  set.command.Optional("--frame-rate HZ", Number(a.frame_rate, 0, 1e4), "Frames a second");
  set.command.Optional("--loop MODE",
                       OptionalChoice(a.loop, {{"once", v1::LOOP_ONCE},
                                               {"repeat", v1::LOOP_REPEAT},
                                               {"ping_pong", v1::LOOP_PING_PONG},
                                               {"default", v1::LOOP_UNSPECIFIED}}),
                       "once, repeat, ping_pong, or default for the mixer's");
  set.command.Optional("--additive BOOL",
                       OptionalChoice(a.additive, {{"true", true}, {"false", false}}),
                       "Whether its tracks hold differences");
  set.command.Rule([&a] { return a.duration || a.frame_rate || a.loop || a.additive; },
                   "give --duration, --frame-rate, --loop or --additive");
}

void DeclareSetKey(Command clip) {
  Declared set =
      Declare(clip, "set-key", SetKey, "Insert or replace a key, adding its track if need be",
              "posectl clip set-key hero wave hand:light.power --at 0.5 --value 2\n"
              "posectl clip set-key hero wave hand:rotation --at 1 --from-actor 7 --world arena");
  ClipEditOptions& a = set.Track().At().arguments;
  set.command.Optional("--value VALUE", Text(a.value), "Of the track's type; numbers as X,Y,Z");
  set.command.Optional("--from-actor ID", ActorNumber(a.actor),
                       "Or take the value that an actor has");
  set.command.Optional("--world WORLD", Name(a.world), "That actor's world");
  set.command.Optional("--in X,Y,Z", List(Number(a.in_tangent, -FLT_MAX, FLT_MAX)),
                       "A cubic key's change a second on the way in");
  set.command.Optional("--out X,Y,Z", List(Number(a.out_tangent, -FLT_MAX, FLT_MAX)),
                       "And on the way out");
  set.command.Rule(
      [&a] {
        return a.value.has_value() == (a.actor == 0) && a.value.has_value() == a.world.empty();
      },
      "give either --value, or --from-actor and --world");
}

}  // namespace

void AddClipEditCommands(Command clip) {
  DeclareSet(clip);
  Declare(clip, "clear", Clear, "Remove every track and event");
  Declare(clip, "add-track", AddTrack, "Add a track with no keys").Track();
  Declare(clip, "remove-track", RemoveTrack, "Remove a track").Track();
  Declared mode =
      Declare(clip, "set-interpolation", SetInterpolation, "Set how a track goes from key to key")
          .Track();
  mode.command.Required("MODE",
                        Choice(mode.arguments.mode, {{"step", v1::INTERPOLATION_STEP},
                                                     {"linear", v1::INTERPOLATION_LINEAR},
                                                     {"normalized", v1::INTERPOLATION_NORMALIZED},
                                                     {"cubic", v1::INTERPOLATION_CUBIC}}),
                        "step, linear, normalized or cubic");
  DeclareSetKey(clip);
  Declare(clip, "move-key", MoveKey, "Move a key to another time").Track().Key().To();
  Declare(clip, "remove-key", RemoveKey, "Remove a key").Track().Key();
  Declare(clip, "add-event", AddEvent, "Add a marker or a window").At().End().Payload();
  Declare(clip, "move-event", MoveEvent, "Move an event to another time").Event().To().End();
  Declare(clip, "remove-event", RemoveEvent, "Remove an event").Event();
  Declare(clip, "set-payload", SetPayload, "Change what an event carries").Event().Payload();
  Declared json =
      Declare(clip, "edit", FromJson, "Make a list of edits from JSON: all, or none",
              R"(echo '{"edits": [{"set_duration": 2}]}' | posectl clip edit hero wave)");
  json.command.Optional("FILE", Text(json.arguments.file),
                        "A posed.v1.EditClipRequest (default: standard input)");
}

}  // namespace posed::cli
