#include "server/rpc/clip_queries.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "engine/asset/marker_list.h"
#include "engine/core/text.h"
#include "engine/graph/arguments.h"
#include "proto/convert/assets.h"
#include "proto/convert/clips.h"
#include "proto/convert/types.h"
#include "proto/convert/values.h"
#include "server/rpc/paging.h"

namespace posed {
namespace {

constexpr size_t kPageBytes = 1'000'000;

// Fills `out` with one page of `count` items, by calling `write` with each index and its message.
// Returns the next page's token: the clip's hash, and the index that the page starts at.
template <typename Message, typename Write>
Result<std::string> FillPage(const Animation& animation, const v1::Page& page, size_t count,
                             google::protobuf::RepeatedPtrField<Message>& out, Write write) {
  const std::string hash = fmt::format("{:016x}", animation.hash());
  size_t index = 0;
  if (const std::string& token = page.token(); !token.empty()) {
    const char* end = token.data() + token.size();
    const auto [stop, error] =
        std::from_chars(token.data() + std::min(hash.size(), token.size()), end, index);
    if (stop != end || error != std::errc()) {
      return Invalid("{} is not a page token of this list", Quoted(token));
    }
    if (!token.starts_with(hash)) {
      return Fail(ErrorCode::kAborted, "clip {} has changed since the page before; start again",
                  Quoted(animation.name()));
    }
  }
  for (size_t bytes = 0, left = PageSize(page); index < count; ++index, --left) {
    if (left == 0 || bytes > kPageBytes) return hash + std::to_string(index);
    Message& message = *out.Add();
    write(index, message);
    bytes += message.ByteSizeLong();
  }
  return std::string();
}

Result<Routes> RoutesOf(StoredClip clip) {
  return Routes::Of(clip.character.skeleton(), clip.animation.source());
}

Result<const Track*> TrackOf(StoredClip clip, const v1::TrackRef& track) {
  const Clip& source = clip.animation.source();
  return &source.tracks[POSED_TRY(Within("clip " + Quoted(source.name),
                                         convert::Read(track, source, clip.character.skeleton())))];
}

// Where a request's interval of playback ends, and how it loops.
template <typename Request>
Result<std::pair<Time, Loop>> ReadEnd(const Animation& animation, const Request& in) {
  const Loop loop = POSED_TRY(convert::Read(in.loop())).value_or(Loop::kOnce);
  if (!in.has_to_time()) return std::pair(animation.timeline().period(), loop);
  return std::pair(POSED_TRY(ToPlaybackTime(in.to_time())), loop);
}

}  // namespace

Status Answer(StoredClip clip, const v1::GetClipRequest& in, v1::GetClipResponse& out) {
  const Clip& source = clip.animation.source();
  if (in.page().token().empty()) {
    convert::Write(clip.character, *out.mutable_asset());
    convert::Write(clip.animation, *out.mutable_clip());
    convert::Write(source.root_motion, *out.mutable_root_motion());
    convert::Write(source.map, *out.mutable_map());
  }
  const Routes routes = POSED_TRY(RoutesOf(clip));
  out.set_next_page_token(
      POSED_TRY(FillPage(clip.animation, in.page(), source.tracks.size(), *out.mutable_tracks(),
                         [&](size_t track, v1::TrackInfo& info) {
                           convert::Write(clip.animation, track, routes, info);
                         })));
  return {};
}

Status Answer(StoredClip clip, const v1::FindTrackRequest& in, v1::FindTrackResponse& out) {
  const Skeleton& skeleton = clip.character.skeleton();
  const PropertyName name = POSED_TRY(convert::Read(in.property()));
  if (const auto track = POSED_TRY(FindTrack(clip.animation.source(), skeleton, name))) {
    convert::Write(clip.animation, *track, POSED_TRY(RoutesOf(clip)), *out.mutable_track());
    out.set_type(out.track().type());
  } else {
    out.set_type(convert::TypeOfKeys(MakeTrack(skeleton, POSED_TRY(FindProperty(skeleton, name)))));
  }
  return {};
}

Status Answer(StoredClip clip, const v1::ListKeysRequest& in, v1::ListKeysResponse& out) {
  const Track& track = *POSED_TRY(TrackOf(clip, in.track()));
  if (std::isnan(in.from_time()) || std::isnan(in.to_time()))
    return Invalid("a time is not a number");
  const auto as_float = [](double time) { return static_cast<float>(time); };
  const float to = in.has_to_time() ? as_float(in.to_time()) : INFINITY;
  const auto begin = std::ranges::lower_bound(track.times, as_float(in.from_time()), {}, as_float);
  const auto end = std::ranges::upper_bound(begin, track.times.end(), to, {}, as_float);
  const auto first = static_cast<uint32_t>(begin - track.times.begin());
  if (in.page().token().empty()) out.set_first_index(first);

  const Field* field = POSED_TRY(RoutesOf(clip)).FieldOf(track);
  out.set_next_page_token(POSED_TRY(FillPage(
      clip.animation, in.page(), end - begin, *out.mutable_keys(), [&](size_t i, v1::Key& message) {
        edit::Key key = edit::KeyAt(track, first + i);
        // TML stores a colour as a u32.
        if (field != nullptr) key.value = std::get<Value>(key.value).As(field->type());
        convert::Write(key, message);
      })));
  return {};
}

Status Answer(StoredClip clip, const v1::ListEventsRequest& in, v1::ListEventsResponse& out) {
  const std::vector<ClipEvent>& events = clip.animation.source().events;
  out.set_next_page_token(POSED_TRY(
      FillPage(clip.animation, in.page(), events.size(), *out.mutable_events(),
               [&](size_t i, v1::ClipEvent& message) { convert::Write(events[i], message); })));
  return {};
}

Status Answer(StoredClip clip, const v1::ListMarkersRequest& in, v1::ListMarkersResponse& out) {
  const auto from =
      POSED_TRY(IfGiven(convert::If(in.has_from_time(), in.from_time()), ToPlaybackTime));
  const auto [to, loop] = POSED_TRY(ReadEnd(clip.animation, in));
  const std::vector<uint32_t> markers = POSED_TRY(ListMarkers(clip.animation, from, to, loop));
  const auto write = [&](size_t i, v1::ListMarkersResponse::Marker& message) {
    const ClipEvent& event = clip.animation.source().events[markers[i]];
    message.set_index(markers[i]);
    message.set_time(event.time);
    convert::Write(event.payload, *message.mutable_payload());
  };
  out.set_next_page_token(POSED_TRY(
      FillPage(clip.animation, in.page(), markers.size(), *out.mutable_markers(), write)));
  return {};
}

Status Answer(StoredClip clip, const v1::SampleTrackRequest& in, v1::SampleTrackResponse& out) {
  const Track& track = *POSED_TRY(TrackOf(clip, in.track()));
  const Field* field = POSED_TRY(RoutesOf(clip)).FieldOf(track);
  if (const auto value = POSED_TRY(edit::SampleTrack(track, in.time(), field))) {
    convert::Write(*value, *out.mutable_value());
  }
  return {};
}

Status Answer(StoredClip clip, const v1::SampleRootRequest& in, v1::SampleRootResponse& out) {
  const Timeline& timeline = clip.animation.timeline();
  if (std::cmp_greater_equal(in.frame(), timeline.frame_count())) {
    return Fail(ErrorCode::kOutOfRange, "clip {} has no frame {}; its last is {}",
                Quoted(clip.animation.name()), in.frame(), timeline.frame_count() - 1);
  }
  const Time time = in.has_frame()
                        ? timeline.TimeOfFrame(static_cast<int>(in.frame()))
                        : timeline.Locate(POSED_TRY(ToPlaybackTime(in.time())), Loop::kOnce).offset;
  const RootTrack* root = clip.animation.root_track();
  convert::Write(root != nullptr ? root->At(time) : Motion(), *out.mutable_root());
  return {};
}

Status Answer(StoredClip clip, const v1::GetRootDeltaRequest& in, v1::GetRootDeltaResponse& out) {
  const Timeline& timeline = clip.animation.timeline();
  const Time from = POSED_TRY(ToPlaybackTime(in.from_time()));
  const auto [to, loop] = POSED_TRY(ReadEnd(clip.animation, in));
  Motion delta;
  if (const RootTrack* root = clip.animation.root_track()) {
    delta = root->Delta(timeline, timeline.Locate(from, loop), timeline.Locate(to, loop), loop);
  }
  convert::Write(delta, *out.mutable_delta());
  return {};
}

}  // namespace posed
