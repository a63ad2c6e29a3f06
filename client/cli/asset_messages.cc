#include "client/cli/asset_messages.h"

#include "client/cli/remote.h"
#include "engine/asset/graph_source.h"
#include "engine/core/text.h"
#include "proto/convert/assets.h"
#include "proto/convert/values.h"

namespace posed::cli {
namespace {

// PutClip carries only the tracks of joints, so a field's goes as edits.
Status SendFieldTrack(const client::Client& client, const v1::PutClipRequest& clip,
                      const Track& track) {
  constexpr int kEditsInACall = 5000;
  v1::TrackRef reference;
  v1::Property& property = *reference.mutable_property();
  property.set_node(track.target.path);
  property.set_component(std::to_string(track.field.component));
  property.set_field(track.field.name);

  v1::EditClipRequest request;
  request.set_asset(clip.asset());
  request.set_clip(clip.clip());
  *request.add_edits()->mutable_add_track() = property;
  for (size_t key = 0; key < track.times.size(); ++key) {
    v1::ClipEdit::SetKey& set = *request.add_edits()->mutable_set_key();
    *set.mutable_track() = reference;
    set.mutable_key()->set_time(track.times[key]);
    convert::Write(KeyValue(track, key), *set.mutable_key()->mutable_value());
    if (request.edits_size() < kEditsInACall) continue;
    POSED_TRY(Answer(client.EditClip(request)));
    request.clear_edits();
  }
  v1::ClipEdit::SetInterpolation& mode = *request.add_edits()->mutable_set_interpolation();
  *mode.mutable_track() = reference;
  mode.set_interpolation(static_cast<v1::Interpolation>(static_cast<int>(track.interpolation) + 1));
  POSED_TRY(Answer(client.EditClip(request)));
  return {};
}

}  // namespace

Status SendAsset(const client::Client& client, const std::string& name, const SourceAsset& source) {
  v1::CreateAssetRequest create;
  create.set_name(name);
  convert::Write(*source.skeleton, *create.mutable_skeleton());
  POSED_TRY(Answer(client.CreateAsset(create)));
  for (const Clip& clip : source.clips) {
    v1::PutClipRequest put;
    put.set_asset(name);
    convert::Write(clip, put);
    POSED_TRY(Answer(client.PutClip(put)));
    for (const Track& track : clip.tracks) {
      if (track.channel == Channel::kField) POSED_TRY(SendFieldTrack(client, put, track));
    }
  }
  if (!source.graph) return {};
  v1::PutGraphRequest put;
  put.set_asset(name);
  put.set_file_name(ToUtf8(source.graph->file));
  put.set_document(source.graph->document);
  POSED_TRY(Answer(client.PutGraph(put)));
  return {};
}

}  // namespace posed::cli
