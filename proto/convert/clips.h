#pragma once

#include <vector>

#include "engine/asset/animation.h"
#include "engine/asset/clip_edit.h"
#include "posed/v1/clip_service.pb.h"

namespace posed::convert {

Result<PropertyName> Read(const v1::Property& in);

// The index of a track that exists.
Result<size_t> Read(const v1::TrackRef& in, const Clip& clip, const Skeleton& skeleton);

// Makes the edits in order. A failure names the edit, and leaves `clip` with those before it.
Result<std::vector<v1::EditResult>> Edit(
    Clip& clip, const Skeleton& skeleton,
    const google::protobuf::RepeatedPtrField<v1::ClipEdit>& edits);

void Write(const PropertyValue& in, v1::Value& out);
void Write(const edit::Key& in, v1::Key& out);
void Write(const RootMotionSource& in, v1::RootMotionSource& out);
void Write(const std::vector<MapEntry>& in, v1::TargetMap& out);

// One of an animation's tracks. `routes` are those of its clip.
void Write(const Animation& in, size_t track, const Routes& routes, v1::TrackInfo& out);

// Unspecified for curves.
v1::ValueType TypeOfKeys(const Track& track);

}  // namespace posed::convert
