#include "engine/graph/field_set.h"

#include <algorithm>

namespace posed {
namespace {

using Writer = Effects::Writer;

const Binding::Write* FindWrite(const Writer& writer, int field) {
  const auto writes = writer.animation->binding().writes(kToComponents);
  const auto found = std::ranges::lower_bound(writes, field, {}, &Binding::Write::slot);
  return found != writes.end() && found->slot == field ? &*found : nullptr;
}

Value Mixed(const Field& field, int index, std::span<const Writer> writers) {
  const bool blends = Blends(field.type()) && !field.stepped;
  Value mixed;
  float total = 0;
  float heaviest = 0;
  for (const Writer& writer : writers) {
    const Binding::Write* write = FindWrite(writer, index);
    if (write == nullptr) continue;
    Value value = *SampleValue(*write->track, ToSeconds(writer.time), &field);
    if (blends && total > 0) {
      mixed = Blend(mixed, value, writer.weight / (total + writer.weight));
    } else if (writer.weight >= heaviest) {
      mixed = std::move(value);
    }
    total += writer.weight;
    heaviest = std::max(heaviest, writer.weight);
  }
  return mixed;
}

}  // namespace

FieldSet::FieldSet(const Skeleton& skeleton, uint64_t tick) {
  states_.reserve(skeleton.fields().size());
  for (const Field& field : skeleton.fields()) states_.push_back({field.initial, tick});
}

void FieldSet::Set(int field, const Value& value, uint64_t tick) {
  if (states_[field].value != value) states_[field] = {value, tick};
}

void FieldSet::Write(const Skeleton& skeleton, std::span<const Writer> writers, uint64_t tick) {
  for (size_t i = 0; i < writers.size(); ++i) {
    for (const Binding::Write& write : writers[i].animation->binding().writes(kToComponents)) {
      const auto wrote_it = [&](const Writer& earlier) {
        return FindWrite(earlier, write.slot) != nullptr;
      };
      if (std::ranges::any_of(writers.first(i), wrote_it)) continue;
      Set(write.slot, Mixed(skeleton.fields()[write.slot], write.slot, writers.subspan(i)), tick);
    }
  }
}

void FieldSet::Hash(Hasher& hasher) const {
  for (const FieldState& state : states_) state.value.Hash(hasher.Add(state.changed));
}

}  // namespace posed
