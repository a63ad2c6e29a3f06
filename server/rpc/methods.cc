#include "server/rpc/methods.h"

#include <unordered_map>

namespace posed {
namespace rules {
namespace {

using enum token::Role;
using enum Method::Scope;
using enum Method::Place;

// NOLINTNEXTLINE(modernize-avoid-c-arrays)
constexpr Method kMethods[] = {
    {"/grpc.health.v1.Health/Check", kWatch, kNoToken},
    {"/grpc.health.v1.Health/Watch", kWatch, kNoToken},
    {"/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo", kWatch, kPart},
    {"/posed.v1.DaemonService/GetDaemon", kAdmin, kPart, kHere},
    {"/posed.v1.DaemonService/ListDaemons", kAdmin, kPart},

    {"/posed.v1.WorldService/ListWorlds", kWatch, kPart},
    {"/posed.v1.WorldService/GetWorld", kWatch, kPart},
    {"/posed.v1.WorldService/GetActor", kWatch, kPart, kOwnerOrRelay},
    {"/posed.v1.WorldService/ListActors", kWatch, kPart, kOwnerOrRelay},
    {"/posed.v1.WorldService/GetPose", kWatch, kPart, kOwnerOrRelay},
    {"/posed.v1.WorldService/Rewind", kWatch, kPart, kOwner},
    {"/posed.v1.ClipService/ReadProperty", kWatch, kPart, kOwner},
    {"/posed.v1.StreamService/Watch", kWatch, kPart, kOwnerOrRelay},
    {"/posed.v1.StreamService/Subscribe", kWatch, kPart, kOwnerOrRelay},
    {"/posed.v1.WorldService/Apply", kControl, kPart, kOwner},
    {"/posed.v1.WorldService/Step", kControl, kWorld, kOwner},
    {"/posed.v1.WorldService/StepStream", kControl, kWorld, kOwner},
    {"/posed.v1.RecordingService/ControlReplay", kControl, kWorld, kOwner},
    {"/posed.v1.WorldService/CreateWorld", kAdmin, kWorld},
    {"/posed.v1.WorldService/DeleteWorld", kAdmin, kWorld},
    {"/posed.v1.RecordingService/RestoreWorld", kAdmin, kWorld, kOwnerOrRoom},
    {"/posed.v1.RecordingService/SaveSnapshot", kAdmin, kWorld, kOwner},
    {"/posed.v1.RecordingService/SaveRecording", kAdmin, kWorld, kOwner},

    // All worlds share the assets, so anyone may read them.
    {"/posed.v1.StreamService/GetPack", kWatch, kPart, kHere},
    {"/posed.v1.AssetService/GetAsset", kWatch, kPart},
    {"/posed.v1.AssetService/GetMesh", kWatch, kPart},
    {"/posed.v1.AssetService/ListAssets", kWatch, kPart},
    {"/posed.v1.AssetService/SampleClip", kWatch, kPart},
    {"/posed.v1.ClipService/GetClip", kWatch, kPart},
    {"/posed.v1.ClipService/FindTrack", kWatch, kPart},
    {"/posed.v1.ClipService/ListKeys", kWatch, kPart},
    {"/posed.v1.ClipService/ListEvents", kWatch, kPart},
    {"/posed.v1.ClipService/ListMarkers", kWatch, kPart},
    {"/posed.v1.ClipService/SampleTrack", kWatch, kPart},
    {"/posed.v1.ClipService/SampleRoot", kWatch, kPart},
    {"/posed.v1.ClipService/GetRootDelta", kWatch, kPart},
    {"/posed.v1.ClipService/HashPath", kWatch, kPart},
    {"/posed.v1.ClipService/ResolveHash", kWatch, kPart},

    // These change them, or keep the loader busy.
    {"/posed.v1.AssetService/UploadAsset", kAdmin, kDaemon},
    {"/posed.v1.AssetService/CreateAsset", kAdmin, kDaemon},
    {"/posed.v1.AssetService/PutClip", kAdmin, kDaemon},
    {"/posed.v1.AssetService/PutGraph", kAdmin, kDaemon},
    {"/posed.v1.AssetService/DeleteAsset", kAdmin, kDaemon},
    {"/posed.v1.ClipService/CreateClip", kAdmin, kDaemon},
    {"/posed.v1.ClipService/CopyClip", kAdmin, kDaemon},
    {"/posed.v1.ClipService/DeleteClip", kAdmin, kDaemon},
    {"/posed.v1.ClipService/EditClip", kAdmin, kDaemon},
    {"/posed.v1.ClipService/LoadClip", kAdmin, kDaemon},
    {"/posed.v1.ClipService/SaveClip", kAdmin, kDaemon},
    {"/posed.v1.ClipService/ValidateClip", kAdmin, kDaemon},

    // For the other daemons of a cluster.
    {"/posed.peer.v1.PeerService/Create", kAdmin, kDaemon, kHere},
    {"/posed.peer.v1.PeerService/Delete", kAdmin, kDaemon, kHere},
    {"/posed.peer.v1.PeerService/Describe", kAdmin, kDaemon, kHere},
    {"/posed.peer.v1.PeerService/CatchUp", kAdmin, kDaemon, kHere},
    {"/posed.peer.v1.PeerService/Follow", kAdmin, kDaemon, kHere},
};

}  // namespace
}  // namespace rules

const Method* FindRule(std::string_view path) {
  static const auto by_path = [] {
    std::unordered_map<std::string_view, const Method*> all;
    for (const Method& method : rules::kMethods) all[method.path] = &method;
    return all;
  }();
  const auto found = by_path.find(path);
  return found == by_path.end() ? nullptr : found->second;
}

Status Permit(const Method& method, const token::Claims& claims) {
  const std::string_view name = method.path.substr(method.path.rfind('/') + 1);
  if (claims.role < method.role) {
    return Fail(ErrorCode::kDenied, "{} needs the role {}, and the token has {}", name,
                NameOf(method.role), NameOf(claims.role));
  }
  if (method.scope >= Method::Scope::kWorld && claims.names_actors()) {
    return Fail(ErrorCode::kDenied, "{} bears on every actor, and the token is for only some",
                name);
  }
  if (method.scope == Method::Scope::kDaemon && !claims.CoversEveryWorld()) {
    return Fail(ErrorCode::kDenied, "{} bears on every world, and the token is for only some",
                name);
  }
  return {};
}

}  // namespace posed
