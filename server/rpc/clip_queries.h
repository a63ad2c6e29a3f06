// The calls of ClipService that only read a clip.

#pragma once

#include "engine/asset/animation.h"
#include "posed/v1/clip_service.pb.h"

namespace posed {

class Character;

// A clip, and the version of the asset that it was found in.
struct StoredClip {
  const Character& character;
  const Animation& animation;
};

Status Answer(StoredClip clip, const v1::GetClipRequest& in, v1::GetClipResponse& out);
Status Answer(StoredClip clip, const v1::FindTrackRequest& in, v1::FindTrackResponse& out);
Status Answer(StoredClip clip, const v1::ListKeysRequest& in, v1::ListKeysResponse& out);
Status Answer(StoredClip clip, const v1::ListEventsRequest& in, v1::ListEventsResponse& out);
Status Answer(StoredClip clip, const v1::ListMarkersRequest& in, v1::ListMarkersResponse& out);
Status Answer(StoredClip clip, const v1::SampleTrackRequest& in, v1::SampleTrackResponse& out);
Status Answer(StoredClip clip, const v1::SampleRootRequest& in, v1::SampleRootResponse& out);
Status Answer(StoredClip clip, const v1::GetRootDeltaRequest& in, v1::GetRootDeltaResponse& out);

}  // namespace posed
