// What the `posectl clip` commands share.

#pragma once

#include <string>

#include "client/cli/command_line.h"
#include "posed/client/client.h"

namespace posed::cli {

void AddClipEditCommands(Command clip);  // set, add-track, set-key, add-event and the like, edit
void AddClipReadCommands(Command clip);  // show, keys, sample, markers, root, hash

// Every command's arguments start with these.
struct ClipArguments {
  std::string asset;
  std::string clip;
  std::string expected_version;

  template <typename Request>
  Request Make() const {
    Request request;
    request.set_asset(asset);
    request.set_clip(clip);
    if constexpr (requires { request.expected_version(); }) {
      request.set_expected_version(expected_version);
    }
    return request;
  }
};

// ASSET and CLIP.
void NameClip(Command& command, ClipArguments& arguments);

// The same, and --expected-version.
void NameClipToChange(Command& command, ClipArguments& arguments);

// TRACK, which is [NODE:]CHANNEL or [NODE:]COMPONENT.FIELD. With no node it is the actor itself.
void NameTrack(Command& command, v1::Property& track);

// The other way round.
std::string TrackLabel(const v1::Property& track);

// Curves too.
std::string KeyText(const v1::Value& value);

// Any time that the daemon could accept.
template <typename Out>
Reader Seconds(Out& out) {
  return Number(out, -1e9, 1e9);
}

// A file, or standard input for "-", of at most what a request can carry. Errors name it.
Result<std::string> ReadInput(const std::string& path);
std::string InputName(const std::string& path);

// Says what was done and the asset's new version, and warns of tracks that drive nothing.
void PrintChange(const std::string& done, const v1::AssetInfo& asset, const v1::ClipInfo& clip);

}  // namespace posed::cli
