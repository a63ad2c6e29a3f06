// A schema's bytes.

#include <cmath>

#include "engine/asset/limits.h"
#include "engine/wire/actor_state.h"
#include "engine/wire/bits.h"
#include "engine/wire/quantizer_plan.h"
#include "engine/wire/schema.h"
#include "engine/wire/values.h"

namespace posed::wire {
namespace {

constexpr int kMaxScaleShift = 23;
// No code times a step of this size is too large for a float.
constexpr float kMaxTranslationStep = 1e20F;

Failure CutShort() { return Invalid("it is cut short"); }

// A count of things that each take at least `least_bytes`.
Result<size_t> ReadCount(BitReader& in, std::string_view things, size_t limit, size_t least_bytes) {
  const uint64_t count = in.ReadVarint();
  POSED_TRY(CheckCount(count, things, limit));
  if (in.failed() || count * least_bytes > in.bits_left() / 8) return CutShort();
  return count;
}

// Anything too large stays too large, for Skeleton::Create to refuse.
int ReadIndex(BitReader& in) {
  return static_cast<int>(std::min<uint64_t>(in.ReadVarint(), INT32_MAX));
}

void WriteSkeleton(const Skeleton& skeleton, BitWriter& out) {
  out.WriteVarint(skeleton.joints().size());
  for (int i = 0; i < skeleton.joint_count(); ++i) {
    const Joint& joint = skeleton.joints()[i];
    out.WriteString(joint.name);
    out.WriteVarint(joint.parent + 1);
    WriteTransform(joint.rest, out);
    const Affine& bind = skeleton.inverse_binds()[i];
    // The inverse of a rest pose that is nearly flat may have overflowed.
    const Affine sent = IsFinite(bind) ? bind : Affine{};
    for (const Vec3 column : {sent.x, sent.y, sent.z, sent.origin}) WriteVec3(column, out);
  }
  out.WriteVarint(skeleton.curves().size());
  for (const Curve& curve : skeleton.curves()) {
    out.WriteString(curve.name);
    out.WriteVarint(curve.joint);
    out.WriteFloat(curve.rest);
  }
  out.WriteVarint(skeleton.fields().size());
  for (const Field& field : skeleton.fields()) {
    out.WriteVarint(field.node + 1);
    out.WriteString(field.component);
    out.Write(field.component_id, 32);
    out.WriteString(field.name);
    out.Write(static_cast<uint32_t>(field.type()), 7);
    out.WriteBool(field.stepped);
    WriteValue(field.initial, out);
    out.Align();
  }
}

Result<Field> ReadField(BitReader& in) {
  Field field;
  field.node = ReadIndex(in) - 1;
  field.component = in.ReadString();
  field.component_id = in.Read(32);
  field.name = in.ReadString();
  const uint32_t type = in.Read(7);
  if (type > static_cast<uint32_t>(ValueType::kString)) {
    return Invalid("a field has the unknown type {}", type);
  }
  field.stepped = in.ReadBool();
  field.initial = POSED_TRY(ReadValue(static_cast<ValueType>(type), in));
  in.Align();
  return field;
}

Result<std::shared_ptr<const Skeleton>> ReadSkeleton(BitReader& in, std::string_view name) {
  SkeletonDefinition definition{.name = std::string(name)};
  definition.joints.resize(POSED_TRY(ReadCount(in, "joints", limits::kJoints, 90)));
  for (Joint& joint : definition.joints) {
    joint.name = in.ReadString();
    joint.parent = ReadIndex(in) - 1;
    joint.rest = ReadTransform(in);
    joint.inverse_bind = Affine{ReadVec3(in), ReadVec3(in), ReadVec3(in), ReadVec3(in)};
  }
  definition.curves.resize(POSED_TRY(ReadCount(in, "curves", limits::kCurves, 6)));
  for (Curve& curve : definition.curves) {
    curve.name = in.ReadString();
    curve.joint = ReadIndex(in);
    curve.rest = in.ReadFloat();
  }
  definition.fields.resize(POSED_TRY(ReadCount(in, "fields", limits::kFields, 9)));
  for (Field& field : definition.fields) field = POSED_TRY(ReadField(in));
  if (in.failed()) return CutShort();
  return Skeleton::Create(std::move(definition));
}

bool IsStep(float step, float most) { return step > 0 && step <= most; }

}  // namespace

void Schema::Define() {
  BitWriter out(definition_);
  out.WriteString(asset_);
  out.WriteU64(asset_version_);
  out.WriteDouble(error_);
  WriteSkeleton(*skeleton_, out);
  out.Write(-std::ilogb(position_step_), 8);
  out.Write(-std::ilogb(curve_step_), 8);
  out.WriteFloat(rotation_step_);
  out.WriteVarint(slots_.size());
  for (const Slot& slot : slots_) {
    out.WriteVarint(slot.joint);
    out.WriteFloat(slot.rotation_step);
    out.WriteFloat(slot.translation_step);
    out.Write(slot.scale_shift, 8);
  }
}

Result<std::shared_ptr<const Schema>> Schema::Read(BitReader& in) {
  std::shared_ptr<Schema> schema(new Schema());
  schema->asset_ = in.ReadString();
  schema->asset_version_ = in.ReadU64();
  schema->error_ = in.ReadDouble();
  schema->skeleton_ = POSED_TRY(ReadSkeleton(in, schema->asset_));
  if (!(schema->error_ > 0 && schema->error_ <= SchemaOptions::kMaxError)) {
    return Invalid("its error of {} m is out of range", schema->error_);
  }
  POSED_TRY(schema->ReadQuantizers(in));
  schema->plan_ = std::make_unique<QuantizerPlan>(
      *schema->skeleton_, schema->slots_, std::vector<float>(schema->skeleton_->joints().size()),
      schema->error_);
  schema->MakeOrigin();
  schema->Define();
  return schema;
}

Status Schema::ReadQuantizers(BitReader& in) {
  const std::span<const Joint> joints = skeleton_->joints();
  position_step_ = std::ldexp(1.0, -static_cast<int>(in.Read(8)));
  curve_step_ = std::ldexp(1.0, -static_cast<int>(in.Read(8)));
  rotation_step_ = in.ReadFloat();
  slots_.resize(POSED_TRY(ReadCount(in, "slots", joints.size(), 10)));
  if (!IsStep(rotation_step_, 1)) return Invalid("the root's step is out of range");
  std::vector<bool> sent(joints.size());
  for (Slot& slot : slots_) {
    slot.joint = ReadIndex(in);
    slot.rotation_step = in.ReadFloat();
    slot.translation_step = in.ReadFloat();
    slot.scale_shift = static_cast<int>(in.Read(8));
    if (in.failed()) return CutShort();
    if (slot.joint >= std::ssize(joints) || sent[slot.joint]) {
      return Invalid("joint {} does not exist or has two slots", slot.joint);
    }
    const Joint& joint = joints[slot.joint];
    if (joint.parent != kNoJoint && !sent[joint.parent]) {
      return Invalid("the slot of joint {} does not follow its parent's", slot.joint);
    }
    if (!IsStep(slot.rotation_step, 1) || !IsStep(slot.translation_step, kMaxTranslationStep) ||
        slot.scale_shift > kMaxScaleShift) {
      return Invalid("a step of joint {} is out of range", slot.joint);
    }
    sent[slot.joint] = true;
    slot.rest = joint.rest;
  }
  return {};
}

}  // namespace posed::wire
