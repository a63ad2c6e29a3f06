// What a clip has and glTF lacks goes in an animation's extras:
//
//   {"additive": true, "events": [{"time": 0.5, "string": "step"},
//                                 {"time": 0.5, "end": 0.75, "integer": 7}]}

#pragma once

#include "engine/asset/clip.h"
#include "engine/format/gltf_document.h"

namespace posed::gltf {

// Extras may hold anything, so what has another form is skipped with a warning. The clip is made
// long enough for its events.
Status ReadExtras(const Json& extras, Clip& clip, Warnings& warnings);

}  // namespace posed::gltf
