#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "posed/client/address.h"
#include "posed/client/batch.h"
#include "posed/client/options.h"
#include "posed/client/result.h"
#include "posed/client/stepper.h"
#include "posed/client/subscription.h"
#include "posed/client/watcher.h"
#include "posed/v1/asset_service.pb.h"
#include "posed/v1/clip_service.pb.h"
#include "posed/v1/daemon_service.pb.h"
#include "posed/v1/recording_service.pb.h"
#include "posed/v1/stream_service.pb.h"
#include "posed/v1/world_service.pb.h"

namespace posed::client {

// A file in the caller's memory.
struct File {
  std::string_view path;  // Relative, with '/', as the other files refer to it.
  std::string_view data;
};

// Called on the uploading thread after each chunk, with counts of bytes.
using UploadProgress = std::function<void(uint64_t sent, uint64_t total)>;

// A connection to a daemon, made at the first call and again whenever it is lost. Each method waits
// for the call of its name in proto/posed/v1, where the messages are described. Any number of
// threads may call at once, and copies share the connection.
//
// In a cluster, calls and streams go to their world's owner, and on to the next if that is lost.
class Client {
 public:
  // `address` is HOST:PORT, or those of several daemons of one cluster with commas between.
  explicit Client(std::string_view address = kDefaultAddress, const Options& options = {});

  const std::string& address() const;

  Result<v1::GetDaemonResponse> GetDaemon(const v1::GetDaemonRequest& request = {}) const;
  Result<v1::ListDaemonsResponse> ListDaemons(const v1::ListDaemonsRequest& request = {}) const;

  // Sends `header`, which names the asset, and then the files in chunks.
  Result<v1::UploadAssetResponse> UploadAsset(const v1::UploadAssetRequest& header,
                                              std::span<const File> files,
                                              const UploadProgress& progress = {}) const;
  Result<v1::CreateAssetResponse> CreateAsset(const v1::CreateAssetRequest& request) const;
  Result<v1::PutClipResponse> PutClip(const v1::PutClipRequest& request) const;
  Result<v1::PutGraphResponse> PutGraph(const v1::PutGraphRequest& request) const;
  Result<v1::GetAssetResponse> GetAsset(const v1::GetAssetRequest& request) const;
  Result<v1::DeleteAssetResponse> DeleteAsset(const v1::DeleteAssetRequest& request) const;
  Result<v1::SampleClipResponse> SampleClip(const v1::SampleClipRequest& request) const;

  Result<v1::CreateClipResponse> CreateClip(const v1::CreateClipRequest& request) const;
  Result<v1::CopyClipResponse> CopyClip(const v1::CopyClipRequest& request) const;
  Result<v1::DeleteClipResponse> DeleteClip(const v1::DeleteClipRequest& request) const;
  Result<v1::EditClipResponse> EditClip(const v1::EditClipRequest& request) const;
  Result<v1::FindTrackResponse> FindTrack(const v1::FindTrackRequest& request) const;
  Result<v1::SampleTrackResponse> SampleTrack(const v1::SampleTrackRequest& request) const;
  Result<v1::SampleRootResponse> SampleRoot(const v1::SampleRootRequest& request) const;
  Result<v1::GetRootDeltaResponse> GetRootDelta(const v1::GetRootDeltaRequest& request) const;
  Result<v1::ReadPropertyResponse> ReadProperty(const v1::ReadPropertyRequest& request) const;
  Result<v1::LoadClipResponse> LoadClip(const v1::LoadClipRequest& request) const;
  Result<v1::ValidateClipResponse> ValidateClip(const v1::ValidateClipRequest& request) const;
  Result<v1::HashPathResponse> HashPath(const v1::HashPathRequest& request) const;
  Result<v1::ResolveHashResponse> ResolveHash(const v1::ResolveHashRequest& request) const;
  // Returns the pieces as one.
  Result<v1::SaveClipResponse> SaveClip(const v1::SaveClipRequest& request) const;

  Result<v1::CreateWorldResponse> CreateWorld(const v1::CreateWorldRequest& request) const;
  Result<v1::GetWorldResponse> GetWorld(const v1::GetWorldRequest& request) const;
  Result<v1::DeleteWorldResponse> DeleteWorld(const v1::DeleteWorldRequest& request) const;
  Result<v1::StepResponse> Step(const v1::StepRequest& request) const;
  Result<v1::RewindResponse> Rewind(const v1::RewindRequest& request) const;
  Result<v1::GetActorResponse> GetActor(const v1::GetActorRequest& request) const;
  Result<v1::GetPoseResponse> GetPose(const v1::GetPoseRequest& request) const;

  // These succeed when the batch was taken. Each command has an outcome of its own in the reply.
  Result<v1::ApplyResponse> Apply(const v1::ApplyRequest& request) const;
  Result<v1::ApplyResponse> Apply(std::string world, Batch batch) const;

  // These return the last tick in the file. If they fail, any file of that name stays as it was.
  Result<uint64_t> SaveSnapshot(const std::string& world, const std::filesystem::path& file) const;
  Result<uint64_t> SaveRecording(const std::string& world, const std::filesystem::path& file) const;
  Result<v1::RestoreWorldResponse> RestoreWorld(const v1::RestoreOptions& options,
                                                const std::filesystem::path& file) const;
  Result<v1::ControlReplayResponse> ControlReplay(const v1::ControlReplayRequest& request) const;

  // These follow the pages to the end, and return them as one. Its tick is the last page's.
  Result<v1::ListAssetsResponse> ListAssets(v1::ListAssetsRequest request = {}) const;
  Result<v1::ListWorldsResponse> ListWorlds(v1::ListWorldsRequest request = {}) const;
  Result<v1::ListActorsResponse> ListActors(v1::ListActorsRequest request) const;
  Result<v1::GetClipResponse> GetClip(v1::GetClipRequest request) const;
  Result<v1::ListKeysResponse> ListKeys(v1::ListKeysRequest request) const;
  Result<v1::ListEventsResponse> ListEvents(v1::ListEventsRequest request) const;
  Result<v1::ListMarkersResponse> ListMarkers(v1::ListMarkersRequest request) const;

  // A stream has no timeout. If it cannot start, its first Next says why.
  Watcher Watch(const v1::WatchRequest& request) const;

  // The same holds here. It fills in both versions where they are 0. A `window` of 0 follows the
  // round trip.
  Subscription Subscribe(v1::OpenSubscription open, const SubscribeOptions& options = {}) const;

  // For a game server that steps a world on every tick. It connects at its first step.
  Stepper OpenStepper(std::string world, const StepperOptions& options = {}) const;

 private:
  std::shared_ptr<const Connection> connection_;
};

}  // namespace posed::client
