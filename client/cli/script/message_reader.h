// YAML into any message of the API, by reflection. docs/scripts.md lists the short forms.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "engine/asset/value.h"
#include "engine/core/math.h"
#include "engine/format/yaml.h"
#include "posed/v1/types.pb.h"

namespace posed::cli {

using format::Yaml;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// One actor's handles, by the names that `as` gave them.
using Handles = std::map<std::string, uint32_t, std::less<>>;

// The fields that a script wrote, since proto3 cannot tell a zero from nothing.
using Mentions = std::set<std::pair<const Message*, const FieldDescriptor*>>;

class MessageReader {
 public:
  explicit MessageReader(const Handles& handles) : handles_(handles) {}

  // A map by its keys. Anything else goes to the message's first field.
  Status Read(const Yaml& yaml, Message& out);

  // Into the field that the key of `yaml` names.
  Status ReadEntry(const Yaml& yaml, Message& out);

  Mentions TakeMentions() { return std::move(mentions_); }

 private:
  Status ReadParameter(const Yaml& yaml, Message& out);
  Status ReadField(const Yaml& yaml, Message& out, const FieldDescriptor& field);
  Status ReadOne(const Yaml& yaml, Message& out, const FieldDescriptor& field);
  Result<uint32_t> ReadHandle(const Yaml& yaml) const;

  const Handles& handles_;
  Mentions mentions_;
};

// Scripts give these in degrees, and messages hold radians.
bool IsAngle(const FieldDescriptor& field);

// [x, y, z, w]; or degrees of `yaw`, `pitch` and `roll`, which make Ry * Rx * Rz.
Result<Quat> ReadRotation(const Yaml& yaml);

// Without a type, it goes by the form: a flag, an i32, a float, a vector or text.
Result<v1::Value> ReadValue(const Yaml& yaml, std::optional<ValueType> type = {});

// Whether it is written with its type, as in {u32_value: 3}.
bool SpellsOutType(const Yaml& value);

}  // namespace posed::cli
