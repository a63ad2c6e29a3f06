#include "tests/engine/format/gltf_builder.h"

#include <cstdint>

#include <nlohmann/json.hpp>

namespace posed::test {
namespace {

using nlohmann::json;

std::string Word(size_t value) { return Bytes({static_cast<uint32_t>(value)}); }

std::string Padded(std::string bytes, char filler) {
  bytes.resize((bytes.size() + 3) / 4 * 4, filler);
  return bytes;
}

}  // namespace

GltfBuilder::GltfBuilder()
    : json_(std::make_unique<json>(json::parse(R"({
      "asset": {"version": "2.0"},
      "buffers": [{"uri": "rig.bin"}],
      "nodes": [{"name": "root", "children": [1]}, {"name": "arm", "translation": [0, 1, 0]}],
      "animations": [{"name": "wave", "channels": [{"sampler": 0, "target": {"node": 1}}]}]
    })"))) {
  Animate("translation", {0, 1}, {1, 2, 3, 4, 5, 6});
}

GltfBuilder::~GltfBuilder() = default;

GltfBuilder& GltfBuilder::Set(const std::string& pointer, std::string_view text) {
  (*json_)[json::json_pointer(pointer)] = json::parse(text);
  return *this;
}

GltfBuilder& GltfBuilder::Set(const std::string& pointer, size_t number) {
  return Set(pointer, std::to_string(number));
}

GltfBuilder& GltfBuilder::Erase(const std::string& pointer) {
  const json::json_pointer place(pointer);
  json_->at(place.parent_pointer()).erase(place.back());
  return *this;
}

size_t GltfBuilder::AddView(std::string_view bytes) {
  Set("/bufferViews/-", fmt::format(R"({{"buffer": 0, "byteOffset": {}, "byteLength": {}}})",
                                    buffer_.size(), bytes.size()));
  buffer_ += Padded(std::string(bytes), '\0');
  Set("/buffers/0/byteLength", buffer_.size());
  return (*json_)["bufferViews"].size() - 1;
}

size_t GltfBuilder::AddAccessor(std::string_view type, size_t count, std::string_view bytes,
                                int component_type) {
  Set("/accessors/-",
      fmt::format(R"({{"bufferView": {}, "type": "{}", "count": {}, "componentType": {}}})",
                  AddView(bytes), type, count, component_type));
  return (*json_)["accessors"].size() - 1;
}

GltfBuilder& GltfBuilder::Animate(std::string_view path, std::initializer_list<float> times,
                                  std::initializer_list<float> values,
                                  std::string_view interpolation) {
  const size_t width = path == "weights" ? 1 : path == "rotation" ? 4 : 3;
  const size_t input = AddAccessor("SCALAR", times.size(), Floats(times));
  const size_t output = AddAccessor(width == 1 ? "SCALAR" : fmt::format("VEC{}", width),
                                    values.size() / width, Floats(values));
  Set("/animations/0/channels/0/target/path", fmt::format("\"{}\"", path));
  return Set("/animations/0/samplers/0",
             fmt::format(R"({{"input": {}, "output": {}, "interpolation": "{}"}})", input, output,
                         interpolation));
}

std::string GltfBuilder::Text() const { return json_->dump(1); }

std::string GltfBuilder::Glb() const {
  json embedded = *json_;
  embedded["buffers"][0].erase("uri");
  return PackGlb(Padded(embedded.dump(), ' '), buffer_);
}

FileSet GltfBuilder::Files() const {
  return {"rig.gltf", {{"rig.gltf", Text()}, {"rig.bin", buffer_}}};
}

std::string PackGlb(std::string_view text, std::string_view binary) {
  return fmt::format("glTF{}{}{}JSON{}{}BIN{}{}", Word(2), Word(28 + text.size() + binary.size()),
                     Word(text.size()), text, Word(binary.size()), '\0', binary);
}

}  // namespace posed::test
