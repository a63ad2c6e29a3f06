#include "client/cli/commands/clip_arguments.h"

#include <array>
#include <cerrno>
#include <cstring>

#include <fmt/format.h>

#include "client/cli/output/asset_view.h"
#include "client/cli/output/event_text.h"
#include "engine/core/text.h"

namespace posed::cli {
namespace {

constexpr size_t kMaxInputBytes = size_t{63} << 20;

// In the order of v1::Channel, which starts with UNSPECIFIED.
constexpr std::array<std::string_view, 4> kChannels = {"translation", "rotation", "scale",
                                                       "curves"};

// The last colon, since joints are often called such things as "mixamorig:Hips".
Status ReadTrack(std::string_view text, v1::Property& out) {
  const size_t colon = text.rfind(':');
  const bool has_node = colon != std::string_view::npos;
  out.set_node(has_node ? ToUtf8(text.substr(0, colon)) : ".");
  if (has_node) text.remove_prefix(colon + 1);
  if (const size_t dot = text.find('.'); dot != std::string_view::npos) {
    out.set_component(ToUtf8(text.substr(0, dot)));
    out.set_field(ToUtf8(text.substr(dot + 1)));
    return {};
  }
  const size_t channel = POSED_TRY(Within("with no COMPONENT.FIELD", ReadChoice(text, kChannels)));
  out.set_channel(static_cast<v1::Channel>(channel + 1));
  return {};
}

Result<std::string> ReadAll(std::FILE* file) {
  if (file == nullptr) return NotFound("{}", std::strerror(errno));
  std::string text;
  std::array<char, 1 << 16> chunk;
  while (const size_t size = std::fread(chunk.data(), 1, chunk.size(), file)) {
    if (text.size() + size > kMaxInputBytes) {
      return OverLimit("it is longer than the limit of {} MiB", kMaxInputBytes >> 20);
    }
    text.append(chunk.data(), size);
  }
  if (std::ferror(file)) return Invalid("{}", std::strerror(errno));
  return text;
}

}  // namespace

void NameClip(Command& command, ClipArguments& arguments) {
  command.Required("ASSET", Name(arguments.asset), "The asset");
  command.Required("CLIP", Name(arguments.clip), "The clip");
}

void NameClipToChange(Command& command, ClipArguments& arguments) {
  NameClip(command, arguments);
  command.Optional("--expected-version V", Name(arguments.expected_version),
                   "Fail unless the asset is at this version");
}

void NameTrack(Command& command, v1::Property& track) {
  command.Required(
      "TRACK", [&track](std::string_view text) { return ReadTrack(text, track); },
      "[NODE:]translation, rotation, scale, curves or COMPONENT.FIELD");
}

std::string TrackLabel(const v1::Property& track) {
  const std::string node = track.node() == "." ? "" : track.node() + ":";
  const auto channel = static_cast<size_t>(track.channel()) - 1;
  if (channel < kChannels.size()) return node + std::string(kChannels[channel]);
  return node + track.component() + "." + track.field();
}

std::string KeyText(const v1::Value& value) {
  if (!value.has_curves_value()) return ToText(value);
  return fmt::format("({})", fmt::join(value.curves_value().values(), ", "));
}

std::string InputName(const std::string& path) {
  return path == "-" ? "standard input" : ToUtf8(path);
}

Result<std::string> ReadInput(const std::string& path) {
  std::FILE* file = path == "-" ? stdin : std::fopen(path.c_str(), "rb");
  Result<std::string> text = ReadAll(file);
  if (file != nullptr && file != stdin) std::fclose(file);
  return Within(InputName(path), std::move(text));
}

void PrintChange(const std::string& done, const v1::AssetInfo& asset, const v1::ClipInfo& clip) {
  for (const v1::UnboundTrack& track : clip.unbound_tracks()) PrintWarning(track.reason());
  fmt::print("{}; asset {} is at version {}\n", done, Quoted(asset.name()),
             Printable(asset.version()));
}

}  // namespace posed::cli
