#pragma once

#include <string>

#include "engine/graph/character.h"
#include "posed/v1/asset_service.pb.h"

namespace posed::convert {

Result<std::shared_ptr<const Skeleton>> Read(const v1::Skeleton& in);
Result<Clip> Read(const v1::PutClipRequest& in, const Skeleton& skeleton);
Result<ClipEvent> Read(const v1::ClipEvent& in);
Result<uint64_t> ReadVersion(const std::string& text);

// Keeps one reply small however many tracks are unbound: past 1 MB of them, a list gets only the
// index of its first.
class UnboundWriter {
 public:
  void Write(std::span<const Binding::Dropped> in,
             google::protobuf::RepeatedPtrField<v1::UnboundTrack>& out);

 private:
  size_t bytes_ = 0;
};

void Write(const Skeleton& in, v1::Skeleton& out);
void Write(const Clip& in, v1::PutClipRequest& out);  // Without its fields' tracks.
void Write(const ClipEvent& in, v1::ClipEvent& out);
void Write(const Animation& in, v1::ClipInfo& out);
void Write(const Character& in, v1::AssetInfo& out);
void Write(const Character& in, v1::GetAssetResponse& out);
void WriteVersion(uint64_t version, std::string& out);

}  // namespace posed::convert
