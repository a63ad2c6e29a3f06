#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

#include "engine/format/import.h"

namespace posed::test {

template <typename T>
std::string Bytes(std::initializer_list<T> values) {
  return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(T)};
}

inline std::string Floats(std::initializer_list<float> values) { return Bytes(values); }

// A small glTF file for a test to change. It starts as node 0, "root", with a child "arm" at
// (0, 1, 0). The one animation, "wave", has one channel and sampler that move the arm from
// (1, 2, 3) at 0 s to (4, 5, 6) at 1 s. Accessors 0 and 1, in views 0 and 1, hold those.
class GltfBuilder {
 public:
  GltfBuilder();
  ~GltfBuilder();

  // Puts JSON text at a JSON pointer. "-" appends to an array.
  GltfBuilder& Set(const std::string& pointer, std::string_view text);
  GltfBuilder& Set(const std::string& pointer, size_t number);
  GltfBuilder& Erase(const std::string& pointer);

  // These return the index. An accessor gets a view of its own.
  size_t AddView(std::string_view bytes);
  size_t AddAccessor(std::string_view type, size_t count, std::string_view bytes,
                     int component_type = 5126);

  // Gives the first channel new keys.
  GltfBuilder& Animate(std::string_view path, std::initializer_list<float> times,
                       std::initializer_list<float> values,
                       std::string_view interpolation = "LINEAR");

  const std::string& buffer() const { return buffer_; }
  std::string Text() const;
  std::string Glb() const;
  FileSet Files() const;  // rig.gltf and rig.bin.
  Result<SourceAsset> Import() const { return posed::Import(Files()); }

 private:
  std::unique_ptr<nlohmann::json> json_;
  std::string buffer_;
};

// The chunks go in as they are, with no padding.
std::string PackGlb(std::string_view text, std::string_view binary);

}  // namespace posed::test
