#include <fmt/format.h>

#include "client/cli/commands/clip_arguments.h"
#include "client/cli/output/event_text.h"
#include "client/cli/output/message_json.h"
#include "client/cli/output/table.h"
#include "client/cli/output/units.h"
#include "client/cli/remote.h"
#include "engine/asset/property.h"
#include "engine/core/text.h"

namespace posed::cli {
namespace {

struct ClipReadOptions : ClipArguments {
  v1::Property track;
  std::optional<double> at;
  std::optional<uint32_t> frame;
  std::optional<double> from;
  std::optional<double> to;
  v1::Loop loop = v1::LOOP_UNSPECIFIED;
  std::string path;

  template <typename Request>
  Request MakeInterval() const {
    auto request = Make<Request>();
    if (from) request.set_from_time(*from);
    if (to) request.set_to_time(*to);
    if constexpr (requires { request.loop(); }) request.set_loop(loop);
    return request;
  }
};

// Prints a reply as JSON, or else through `print`.
template <typename Response, typename Printer>
Status Report(const Context& context, client::Result<Response> result, Printer print) {
  const Response reply = POSED_TRY(Answer(std::move(result)));
  if (context.json) {
    Print(ToJson(reply));
  } else {
    print(reply);
  }
  return {};
}

template <typename Enum>
std::string NameOf(Enum value) {
  const auto* known = google::protobuf::GetEnumDescriptor<Enum>()->FindValueByNumber(value);
  return known != nullptr ? ShortName(*known) : std::to_string(value);
}

void PrintSettings(const v1::GetClipResponse& reply) {
  const v1::ClipInfo& clip = reply.clip();
  fmt::print("Clip {} of asset {}, version {}\n{} s, {} at {:g} a second", Quoted(clip.name()),
             Quoted(reply.asset().name()), Printable(reply.asset().version()),
             Short(clip.duration()), Counted(clip.frame_count(), "frame"), clip.frame_rate());
  if (clip.loop() != v1::LOOP_UNSPECIFIED) fmt::print(", loop {}", NameOf(clip.loop()));
  fmt::print("{}{}\n", clip.additive() ? ", additive" : "",
             clip.has_root_motion() ? ", with root motion" : "");
  const v1::RootMotionSource& root = reply.root_motion();
  if (root.kind() != v1::ROOT_MOTION_KIND_UNSPECIFIED) {
    fmt::print("Root motion: {}{}\n", NameOf(root.kind()),
               root.joint().empty() ? "" : " " + Quoted(root.joint()));
  }
  for (const v1::TargetMap::Entry& entry : reply.map().entries()) {
    fmt::print("Map: {} to {}\n", Quoted(entry.target()), Quoted(entry.node()));
  }
}

void PrintTracks(const v1::GetClipResponse& reply) {
  Table table{">INDEX", "TRACK", "TYPE", "MODE", ">KEYS", "BOUND TO"};
  for (const v1::TrackInfo& track : reply.tracks()) {
    const bool curves = track.type() == v1::VALUE_TYPE_UNSPECIFIED;
    const bool obvious = track.bound_to_size() == 1 && track.bound_to(0) == track.property().node();
    table.Add({std::to_string(track.index()), TrackLabel(track.property()),
               curves ? Counted(track.width(), "curve") : NameOf(track.type()),
               NameOf(track.interpolation()), std::to_string(track.key_count()),
               !track.unbound_reason().empty() ? "unbound: " + track.unbound_reason()
               : obvious                       ? "its node"
                         : fmt::to_string(fmt::join(track.bound_to(), ", "))});
  }
  if (!reply.tracks().empty()) fmt::print("\n{}", table.Text());
}

Status ShowClip(const Context& context, const ClipReadOptions& arguments) {
  const client::Client client = Connect(context);
  const auto clip = POSED_TRY(Answer(client.GetClip(arguments.Make<v1::GetClipRequest>())));
  const auto list = POSED_TRY(Answer(client.ListEvents(arguments.Make<v1::ListEventsRequest>())));
  if (context.json) {
    Json events = Json::Array();
    for (const v1::ClipEvent& event : list.events()) events.Append(ToJson(event));
    Print(ToJson(clip).Set("events", events));
    return {};
  }
  PrintSettings(clip);
  PrintTracks(clip);
  Table table{">EVENT", ">TIME", ">END", "PAYLOAD"};
  for (int index = 0; const v1::ClipEvent& event : list.events()) {
    table.Add({std::to_string(index++), Short(event.time()),
               event.has_end() ? Short(event.end()) : "", ToText(event.payload())});
  }
  if (!list.events().empty()) fmt::print("\n{}", table.Text());
  return {};
}

void PrintKeys(const v1::ListKeysResponse& reply) {
  Table table{">KEY", ">TIME", "VALUE"};
  for (uint32_t index = reply.first_index(); const v1::Key& key : reply.keys()) {
    std::string value = KeyText(key.value());
    if (!key.in_tangent().empty()) {
      value += fmt::format(", in ({}), out ({})", fmt::join(key.in_tangent(), ", "),
                           fmt::join(key.out_tangent(), ", "));
    }
    // With the digits that name this key in --at.
    table.Add({std::to_string(index++), fmt::to_string(static_cast<float>(key.time())), value});
  }
  Print(table);
}

Status Keys(const Context& context, const ClipReadOptions& arguments) {
  auto request = arguments.MakeInterval<v1::ListKeysRequest>();
  *request.mutable_track()->mutable_property() = arguments.track;
  return Report(context, Connect(context).ListKeys(request), PrintKeys);
}

Status Sample(const Context& context, const ClipReadOptions& arguments) {
  auto request = arguments.Make<v1::SampleTrackRequest>();
  *request.mutable_track()->mutable_property() = arguments.track;
  request.set_time(*arguments.at);
  return Report(context, Connect(context).SampleTrack(request), [](const auto& reply) {
    fmt::print("{}\n", reply.has_value() ? KeyText(reply.value()) : "The track has no keys");
  });
}

Status Markers(const Context& context, const ClipReadOptions& arguments) {
  const auto request = arguments.MakeInterval<v1::ListMarkersRequest>();
  return Report(context, Connect(context).ListMarkers(request), [](const auto& reply) {
    Table table{">EVENT", ">TIME", "PAYLOAD"};
    for (const v1::ListMarkersResponse::Marker& marker : reply.markers()) {
      table.Add({std::to_string(marker.index()), Short(marker.time()), ToText(marker.payload())});
    }
    Print(table);
  });
}

Status Root(const Context& context, const ClipReadOptions& arguments) {
  const client::Client client = Connect(context);
  if (!arguments.at && !arguments.frame) {
    return Report(context, client.GetRootDelta(arguments.MakeInterval<v1::GetRootDeltaRequest>()),
                  [](const auto& reply) { fmt::print("{}\n", ToText(reply.delta())); });
  }
  auto request = arguments.Make<v1::SampleRootRequest>();
  if (arguments.at) request.set_time(*arguments.at);
  if (arguments.frame) request.set_frame(*arguments.frame);
  return Report(context, client.SampleRoot(request),
                [](const auto& reply) { fmt::print("{}\n", ToText(reply.root())); });
}

Result<v1::HashPathResponse> HashOf(const client::Client& client,
                                    const ClipReadOptions& arguments) {
  v1::HashPathResponse reply;
  if (!arguments.asset.empty()) {
    v1::HashPathRequest request;
    request.set_asset(arguments.asset);
    request.set_node(arguments.path);
    return Answer(client.HashPath(request));
  }
  PathHash hash = PathHash::kRoot;
  for (std::string_view rest = arguments.path; !rest.empty() && rest != ".";) {
    const std::string_view name = rest.substr(0, rest.find('/'));
    hash = Extend(hash, name);
    rest.remove_prefix(std::min(name.size() + 1, rest.size()));
  }
  reply.set_hash(static_cast<uint64_t>(hash));
  return reply;
}

Status Hash(const Context& context, const ClipReadOptions& arguments) {
  const client::Client client = Connect(context);
  if (const std::optional<PathHash> hash = ParseHash(arguments.path)) {
    v1::ResolveHashRequest request;
    request.set_asset(arguments.asset);
    request.set_hash(static_cast<uint64_t>(*hash));
    return Report(context, client.ResolveHash(request),
                  [](const auto& reply) { fmt::print("{}\n", Printable(reply.path())); });
  }
  // As text even in JSON, whose readers often round numbers of 64 bits.
  const std::string hash = fmt::format("0x{:016x}", POSED_TRY(HashOf(client, arguments)).hash());
  fmt::print("{}\n", context.json ? Json::Object({{"hash", hash}}).text() : hash);
  return {};
}

void AddInterval(Command& command, ClipReadOptions& arguments) {
  command.Optional("--from SECONDS", Seconds(arguments.from), "Default: the beginning");
  command.Optional("--to SECONDS", Seconds(arguments.to), "Default: the end");
}

void AddPlayback(Command& command, ClipReadOptions& arguments) {
  NameClip(command, arguments);
  AddInterval(command, arguments);
  command.Optional("--loop MODE",
                   Choice(arguments.loop, {{"once", v1::LOOP_ONCE},
                                           {"repeat", v1::LOOP_REPEAT},
                                           {"ping_pong", v1::LOOP_PING_PONG}}),
                   "once, repeat or ping_pong (default: once)");
}

void AddRoot(Command clip) {
  Command command = clip.Subcommand(
      "root", "Print the root motion of an interval, or where the root is",
      "posectl clip root hero roll\nposectl clip root hero walk --to 10 --loop repeat");
  ClipReadOptions& arguments = command.Runs(Root);
  AddPlayback(command, arguments);
  command.Optional("--at SECONDS", Seconds(arguments.at), "Read the root track at a time");
  command.Optional("--frame N", Whole(arguments.frame, 0, UINT32_MAX), "Or at a frame");
  command.Rule(
      [&] {
        const bool interval =
            arguments.from || arguments.to || arguments.loop != v1::LOOP_UNSPECIFIED;
        return int{interval} + int{arguments.at.has_value()} + int{arguments.frame.has_value()} <=
               1;
      },
      "give only one of --at, --frame and an interval");
}

void AddHash(Command clip) {
  Command command = clip.Subcommand(
      "hash", "Print the hash by which TML names a node, or the node that has a hash",
      "posectl clip hash door/handle\nposectl clip hash 0xcbf29ce484222325 --asset hero");
  ClipReadOptions& arguments = command.Runs(Hash);
  command.Required("PATH", Name(arguments.path), "Names joined by '/'; '.'; or 0x and 16 digits");
  command.Optional("--asset ASSET", Name(arguments.asset), "Look the node up in this asset");
  command.Rule([&] { return !ParseHash(arguments.path) || !arguments.asset.empty(); },
               "a hash needs --asset to be looked up in");
}

}  // namespace

void AddClipReadCommands(Command clip) {
  Command show = clip.Subcommand("show", "Show a clip's settings, tracks and events");
  NameClip(show, show.Runs(ShowClip));

  Command keys = clip.Subcommand("keys", "List a track's keys");
  ClipReadOptions& listing = keys.Runs(Keys);
  NameClip(keys, listing);
  NameTrack(keys, listing.track);
  AddInterval(keys, listing);

  Command sample = clip.Subcommand("sample", "Print a track's value at a time");
  ClipReadOptions& sampling = sample.Runs(Sample);
  NameClip(sample, sampling);
  NameTrack(sample, sampling.track);
  sample.Required("--at SECONDS", Seconds(sampling.at), "The time");

  Command markers = clip.Subcommand("markers", "List the markers that playing would fire");
  AddPlayback(markers, markers.Runs(Markers));
  AddRoot(clip);
  AddHash(clip);
}

}  // namespace posed::cli
