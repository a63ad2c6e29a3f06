#include "engine/wire/body.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/wire/codes.h"
#include "engine/wire/joint_codes.h"
#include "engine/wire/recipe_codec.h"
#include "engine/wire/values.h"

namespace posed::wire {
namespace {

using Triple = std::array<int32_t, 3>;

constexpr int kFormBits = 5;
constexpr int kRootOrder = 7;
constexpr int kCurveOrder = 3;

bool IsLevel(int form) { return form <= ActorState::kFinestLevel; }

// Turns a base into the guess for a state of another form.
void Reform(const Schema& schema, int form, ActorState& base) {
  const int from = std::exchange(base.form, form);
  if (IsLevel(from) && IsLevel(form)) {
    const auto shift = [by = form - from](int32_t& code) {
      code = by > 0 ? code << by : code >> -by;
    };
    std::ranges::for_each(base.turn, shift);
    std::ranges::for_each(base.codes, shift);
    std::ranges::for_each(base.scale_codes, shift);
    return;
  }
  base.turn = {};
  base.codes.assign(IsLevel(form) ? schema.origin().codes.size() : 0, 0);
  base.scale_codes.clear();
  base.rotation = kNoRotation;
  base.floats.clear();
  base.curves.resize(base.is_recipe() ? 0 : schema.origin().curves.size());
  base.recipe.Clear();
}

// Whether `value` is exactly a small number of `steps` from `base`.
bool StepsBetween(double base, double value, double step, int32_t& steps) {
  const double exact = (value - base) / step;
  if (!(std::abs(exact) < kLargestCode)) return false;
  steps = static_cast<int32_t>(exact);
  return base + steps * step == value;
}

void WriteTriple(const Triple& triple, BitWriter& out) {
  const bool any = (triple[0] | triple[1] | triple[2]) != 0;
  out.WriteBool(any);
  if (!any) return;
  for (const int32_t number : triple) {
    out.WriteBool(number != 0);
    if (number != 0) out.WriteExpGolomb(ZigZag(number) - 1, kRootOrder);
  }
}

Triple ReadTriple(BitReader& in) {
  Triple triple{};
  if (!in.ReadBool()) return triple;
  for (int32_t& number : triple) {
    if (in.ReadBool()) number = UnZigZag(in.ReadExpGolomb(kRootOrder) + 1);
  }
  return triple;
}

// The items that differ, each after its distance from the last. Nothing if there are no items.
template <typename T, typename WriteItem>
void WriteChanges(const std::vector<T>& items, const std::vector<T>& base, BitWriter& out,
                  WriteItem write) {
  if (items.empty()) return;
  uint32_t count = 0;
  for (size_t i = 0; i < items.size(); ++i) count += items[i] == base[i] ? 0 : 1;
  out.WriteExpGolomb(count);
  for (uint32_t i = 0, next = 0; count != 0; ++i) {
    if (items[i] == base[i]) continue;
    out.WriteExpGolomb(i - next);
    write(items[i], base[i]);
    next = i + 1;
    --count;
  }
}

template <typename T, typename ReadItem>
Status ReadChanges(BitReader& in, std::string_view what, std::vector<T>& items, ReadItem read) {
  if (items.empty()) return {};
  size_t index = 0;
  for (uint32_t count = in.ReadExpGolomb(); count != 0; --count, ++index) {
    index += in.ReadExpGolomb();
    if (index >= items.size()) {
      return Invalid("{} {} is not among the schema's {}", what, index, items.size());
    }
    Status status = read(items[index]);
    if (!status) return Within(fmt::format("{} {}", what, index), std::move(status));
  }
  return {};
}

// What seldom changes, and then the position.
void WriteHeader(const Schema& schema, const ActorState& state, const ActorState& base,
                 BitWriter& out) {
  Triple move{};
  bool jumped = false;
  for (int c = 0; c < 3; ++c) {
    jumped |= !StepsBetween(base.position[c], state.position[c], schema.position_step(), move[c]);
  }
  const bool reformed = state.form != base.form;
  const bool teleported = state.teleports != base.teleports;
  const bool resized = state.scale != base.scale;
  const bool rare = reformed || teleported || resized || jumped;
  out.WriteBool(rare);
  if (rare) {
    out.WriteBool(reformed);
    if (reformed) out.Write(state.form, kFormBits);
    out.WriteBool(teleported);
    if (teleported) out.WriteExpGolomb(state.teleports);
    out.WriteBool(resized);
    if (resized) out.WriteFloat(state.scale);
    out.WriteBool(jumped);
  }
  if (!jumped) WriteTriple(move, out);
  for (int c = 0; jumped && c < 3; ++c) out.WriteDouble(state.position[c]);
}

Status ReadHeader(const Schema& schema, BitReader& in, ActorState& state) {
  bool jumped = false;
  if (in.ReadBool()) {
    const int form = in.ReadBool() ? static_cast<int>(in.Read(kFormBits)) : state.form;
    if (form > ActorState::kRecipe) return Invalid("its pose has the unknown form {}", form);
    if (form != state.form) Reform(schema, form, state);
    if (in.ReadBool()) state.teleports = in.ReadExpGolomb();
    if (in.ReadBool()) state.scale = in.ReadFloat();
    if (!(state.scale > 0 && std::isfinite(state.scale))) {
      return Invalid("its scale of {} is not a positive number", state.scale);
    }
    jumped = in.ReadBool();
  }
  const Triple move = jumped ? Triple{} : ReadTriple(in);
  for (int c = 0; c < 3; ++c) {
    double& place = state.position[c];
    place = jumped ? in.ReadDouble() : place + move[c] * schema.position_step();
    if (!std::isfinite(place)) return Invalid("its position is not finite");
  }
  return {};
}

// `base` has the form of `state`.
void WritePose(const Schema& schema, const ActorState& state, const ActorState& base,
               BitWriter& out) {
  if (state.form == ActorState::kFloats) {
    WriteQuat(state.rotation, out);
    for (const Transform& transform : state.floats) WriteTransform(transform, out);
  } else {
    WriteTriple({Difference(state.turn[0], base.turn[0]), Difference(state.turn[1], base.turn[1]),
                 Difference(state.turn[2], base.turn[2])},
                out);
    if (state.is_recipe()) {
      EncodeRecipe(state.recipe, base.recipe.empty() ? nullptr : &base.recipe,
                   base.recipe.empty() ? Time() : state.time - base.time, out);
    } else {
      WriteJointCodes(state, base, out);
    }
  }
  WriteChanges(state.curves, base.curves, out, [&](float value, float before) {
    int32_t steps = 0;
    const bool near = StepsBetween(before, value, schema.curve_step(), steps) && steps != 0;
    out.WriteSignedExpGolomb(near ? steps : 0, kCurveOrder);
    if (!near) out.WriteFloat(value);
  });
}

Status ReadFloats(const Schema& schema, BitReader& in, ActorState& state) {
  state.rotation = ReadQuat(in);
  if (!IsRotation(state.rotation)) return Invalid("its rotation is zero or not finite");
  state.floats.clear();
  for (const Slot& slot : schema.slots()) {
    if (!IsTransform(state.floats.emplace_back(ReadTransform(in)))) {
      return Invalid("joint {} is not finite, or has a rotation of zero", slot.joint);
    }
  }
  return {};
}

Status ReadCodes(const Schema& schema, BitReader& in, bool reformed, ActorState& state) {
  const std::span<const Slot> slots = schema.slots();
  bool rescaled = reformed;
  POSED_TRY(ReadJointCodes(in, slots.size(), state, rescaled));
  if (!rescaled) return {};
  state.DropScalesAtRest();
  if (state.scale_codes.empty()) return {};
  for (size_t i = 0; i < slots.size(); ++i) {
    if (!IsFinite(ScalesOf(slots[i], state.form, &state.scale_codes[CodeIndex(Part::kScale, i)]))) {
      return Invalid("the scale of joint {} is not finite", slots[i].joint);
    }
  }
  return {};
}

}  // namespace

void EncodeBody(const Schema& schema, const ActorState& state, const ActorState* base,
                std::vector<uint8_t>& out) {
  if (base == nullptr) base = &schema.origin();
  BitWriter bits(out);
  WriteHeader(schema, state, *base, bits);
  if (state.form == base->form) {
    WritePose(schema, state, *base, bits);
  } else {
    thread_local ActorState guess;
    guess = *base;
    Reform(schema, state.form, guess);
    WritePose(schema, state, guess, bits);
  }
  WriteChanges(state.fields, base->fields, bits,
               [&](const Value& value, const Value& /*before*/) { WriteValue(value, bits); });
}

Status DecodeBody(const Schema& schema, BitReader& in, Time time, ActorState& state,
                  RecipeState& spare) {
  const Time elapsed = time - std::exchange(state.time, time);
  const int base_form = state.form;
  POSED_TRY(ReadHeader(schema, in, state));
  if (state.form != ActorState::kFloats) {
    const Triple turn = ReadTriple(in);
    for (int c = 0; c < 3; ++c) state.turn[c] = Sum(state.turn[c], turn[c]);
  }
  if (state.is_recipe()) {
    const bool first = state.recipe.empty();
    POSED_TRY(DecodeRecipe(in, first ? nullptr : &state.recipe, first ? Time() : elapsed, spare));
    std::swap(state.recipe, spare);
    const PoseLayout& layout = state.recipe.layout;
    if (layout.joints() != schema.skeleton().joint_count() ||
        layout.curves() != schema.skeleton().curve_count()) {
      return Invalid("its recipe is for another skeleton than its schema");
    }
  } else if (state.form == ActorState::kFloats) {
    POSED_TRY(ReadFloats(schema, in, state));
  } else {
    POSED_TRY(ReadCodes(schema, in, state.form != base_form, state));
  }

  POSED_TRY(ReadChanges(in, "curve", state.curves, [&](float& value) -> Status {
    const int32_t steps = in.ReadSignedExpGolomb(kCurveOrder);
    value = steps != 0 ? static_cast<float>(value + steps * schema.curve_step()) : in.ReadFloat();
    if (!std::isfinite(value)) return Invalid("it is not finite");
    return {};
  }));
  POSED_TRY(ReadChanges(in, "field", state.fields, [&](Value& value) -> Status {
    value = POSED_TRY(ReadValue(value.type(), in));
    return {};
  }));
  if (in.failed()) return Invalid("it is cut short");
  in.Align();
  return {};
}

}  // namespace posed::wire
