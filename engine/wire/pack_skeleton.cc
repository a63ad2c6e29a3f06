// A skeleton's pack holds what its hash covers. Skeleton::Create does the checking.

#include "engine/asset/limits.h"
#include "engine/asset/skeleton.h"
#include "engine/wire/pack_body.h"

namespace posed::wire {
namespace {

static_assert(sizeof(Transform) == 40 && sizeof(Affine) == 48, "they are copied as they lie");

constexpr size_t kMaxSkins = 65'536;

void WriteInitial(const Value& value, PackWriter& out) {
  out.Put(value.type());
  if (value.type() == ValueType::kString) {
    out.PutText(value.text());
  } else if (FloatCount(value.type()) > 0) {
    out.PutAll(value.floats());
  } else {
    out.Put(value.integer());
  }
}

Result<Value> ReadInitial(PackReader& in) {
  const auto type = in.Get<ValueType>();
  if (type > ValueType::kString) return Invalid("there is no type {}", static_cast<int>(type));
  if (type == ValueType::kString) return Value::Text(in.GetText());
  if (FloatCount(type) == 0) return Value::Integer(type, in.Get<int64_t>());
  std::array<float, 4> numbers{};
  for (int i = 0; i < FloatCount(type); ++i) numbers[i] = in.Get<float>();
  return Value::Floats(type, numbers);
}

}  // namespace

void WriteBody(const Skeleton& skeleton, PackWriter& out) {
  out.PutCount(skeleton.joints().size());
  for (const Joint& joint : skeleton.joints()) {
    out.PutText(joint.name);
    out.Put(joint.parent, joint.rest, joint.inverse_bind.has_value());
    if (joint.inverse_bind) out.Put(*joint.inverse_bind);
  }
  out.PutCount(skeleton.curves().size());
  for (const Curve& curve : skeleton.curves()) {
    out.PutText(curve.name);
    out.Put(curve.joint, curve.rest);
  }
  out.PutCount(skeleton.skins().size());
  for (const Skin& skin : skeleton.skins()) {
    out.PutCount(skin.joints.size());
    out.PutAll(skin.joints);
    out.PutAll(skin.inverse_binds);
  }
  out.PutCount(skeleton.fields().size());
  for (const Field& field : skeleton.fields()) {
    out.PutText(field.component);
    out.PutText(field.name);
    out.Put(field.node, field.component_id, field.editable, field.stepped);
    WriteInitial(field.initial, out);
  }
}

Result<Packed> ReadSkeleton(PackReader& in) {
  SkeletonDefinition definition;
  definition.joints.resize(POSED_TRY(in.GetCount("joints", limits::kJoints)));
  for (Joint& joint : definition.joints) {
    joint.name = in.GetText();
    joint.parent = in.Get<int>();
    joint.rest = in.Get<Transform>();
    if (in.GetBool()) joint.inverse_bind = in.Get<Affine>();
  }
  definition.curves.resize(POSED_TRY(in.GetCount("curves", limits::kCurves)));
  for (Curve& curve : definition.curves) {
    curve.name = in.GetText();
    curve.joint = in.Get<int>();
    curve.rest = in.Get<float>();
  }
  definition.skins.resize(POSED_TRY(in.GetCount("skins", kMaxSkins)));
  for (Skin& skin : definition.skins) {
    const auto count = in.Get<uint32_t>();
    in.Append(count, skin.joints);
    in.Append(count, skin.inverse_binds);
  }
  definition.fields.resize(POSED_TRY(in.GetCount("fields", limits::kFields)));
  for (Field& field : definition.fields) {
    field.component = in.GetText();
    field.name = in.GetText();
    field.node = in.Get<int>();
    field.component_id = in.Get<ComponentId>();
    field.editable = in.GetBool();
    field.stepped = in.GetBool();
    field.initial = POSED_TRY(ReadInitial(in));
  }
  POSED_TRY(in.status());
  return Packed(POSED_TRY(Skeleton::Create(std::move(definition))));
}

}  // namespace posed::wire
