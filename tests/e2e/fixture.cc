#include "tests/e2e/fixture.h"

#include <array>

#include <google/protobuf/text_format.h>

namespace posed::test {

void Text::Fill(const std::string& value) { text_.replace(text_.find('$'), 1, value); }

void Text::Parse(google::protobuf::Message& message) const {
  if (google::protobuf::TextFormat::ParseFromString(text_, &message)) return;
  throw std::logic_error("this is no " + message.GetTypeName() + ": " + text_);
}

FileSet LegFiles(size_t mesh_bytes) {
  // clang-format off
  constexpr std::array<float, 31> kKeys = {
      0, 0.5, 1,                                         // The times of "bend",
      0, 0, 0, 1,  0.6, 0, 0, 0.8,  0, 0.28, 0, 0.96,    // and its rotations.
      0, 0.75,                                           // The times of "sway",
      0, 0, 0.6, 0.8,  0, 0, -0.6, 0.8,                  // its rotations,
      0, 0, 0,  3, 0, 0};                                // and its translations.
  // clang-format on
  const std::string buffer =
      std::string(mesh_bytes, 'm').append(reinterpret_cast<const char*>(&kKeys), sizeof(kKeys));
  const std::string places = fmt::format(
      R"("buffers": [{{"uri": "leg.bin", "byteLength": {}}}],
         "bufferViews": [{{"buffer": 0, "byteOffset": {}, "byteLength": {}}}])",
      buffer.size(), mesh_bytes, sizeof(kKeys));
  const std::string document = R"({
    "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}],
    "nodes": [{"name": "hip", "children": [1]},
              {"name": "knee", "children": [2], "translation": [0, -1, 0]},
              {"name": "foot", "translation": [0, -1, 0]}],
    "accessors": [
      {"bufferView": 0, "componentType": 5126, "byteOffset": 0, "count": 3, "type": "SCALAR"},
      {"bufferView": 0, "componentType": 5126, "byteOffset": 12, "count": 3, "type": "VEC4"},
      {"bufferView": 0, "componentType": 5126, "byteOffset": 60, "count": 2, "type": "SCALAR"},
      {"bufferView": 0, "componentType": 5126, "byteOffset": 68, "count": 2, "type": "VEC4"},
      {"bufferView": 0, "componentType": 5126, "byteOffset": 100, "count": 2, "type": "VEC3"}],
    "animations": [
      {"name": "sway", "samplers": [{"input": 2, "output": 3}, {"input": 2, "output": 4}],
       "channels": [{"sampler": 0, "target": {"node": 1, "path": "rotation"}},
                    {"sampler": 1, "target": {"node": 0, "path": "translation"}}]},
      {"name": "bend", "samplers": [{"input": 0, "output": 1}],
       "channels": [{"sampler": 0, "target": {"node": 1, "path": "rotation"}}]}],
  )" + places + "}";
  return {"leg.gltf", {{"leg.gltf", document}, {"leg.bin", buffer}}};
}

client::Result<v1::UploadAssetResponse> DaemonTest::Upload(const std::string& name,
                                                           const FileSet& set,
                                                           const std::string& header) const {
  std::vector<client::File> files;
  for (const auto& [path, data] : set.files) files.push_back({path, data});
  return client_.UploadAsset(Text("name: '$' main_file: '$' $", name, set.main, header), files);
}

void DaemonTest::CreateArm() const {
  Must(client_.CreateAsset(Text(R"(name: 'arm' skeleton {
    name: 'bones'
    joints { name: 'root' }
    joints { name: 'elbow' parent: 0 rest { translation { y: 1 } } }
    joints { name: 'hand' parent: 1 rest { translation { y: 1 } } }
    curves { name: 'grip' joint: 2 rest: 0.25 }
    skins { name: 'glove' joints: 2 inverse_binds: [1, 0, 0,  0, 1, 0,  0, 0, 1,  0, 0, 5] }
  })")));
  for (const auto& [clip, end] : {std::pair{"slide", "1, 0, 0"}, {"rise", "0, 1, 0"}}) {
    Must(client_.PutClip(Text(R"(asset: 'arm' clip: '$' frame_rate: 10 tracks {
      joint: 'root' channel: CHANNEL_TRANSLATION times: [0, 1] values: [0, 0, 0, $]
    })",
                              clip, end)));
  }
}

void DaemonTest::CreateWorld() const {
  Must(client_.CreateWorld(Text("name: 'w' tick_rate: 10 stepped: true")));
}

void DaemonTest::SpawnCrowd(int count, const std::string& asset) const {
  client::Batch batch;
  for (int actor = 1; actor <= count; ++actor) batch.Spawn(actor, asset);
  const v1::ApplyResponse reply = Must(client_.Apply("w", batch));
  for (const v1::CommandResult& result : reply.results()) Must(AsResult(result));
}

client::Result<v1::CommandResult> DaemonTest::Do(uint64_t actor, const std::string& action) const {
  const Text request("world: 'w' batch { commands { actor: $ $ } }", actor, action);
  return AsResult(Must(client_.Apply(request)).results(0));
}

uint64_t DaemonTest::Step(int ticks) const {
  return Must(client_.Step(Text("world: 'w' ticks: $", ticks))).tick();
}

client::Result<v1::CommandResult> AsResult(const v1::CommandResult& result) {
  if (result.outcome() == v1::OUTCOME_DONE) return result;
  return tl::unexpected(client::Error{static_cast<Code>(result.code()), result.message()});
}

}  // namespace posed::test
