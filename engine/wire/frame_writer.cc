#include "engine/wire/frame_writer.h"

#include "engine/wire/schema.h"

namespace posed::wire {
namespace {

// The most that a varint or a record's head takes.
constexpr size_t kNumberBytes = 10;

}  // namespace

void FrameWriter::Begin(uint64_t tick, Time time) {
  tick_ = tick;
  time_ = time;
  part_ = 0;
  earlier_bytes_ = 0;
  BeginPart();
}

void FrameWriter::Define(uint32_t schema_id, const Schema& schema) {
  MakeRoom(1 + kNumberBytes + schema.definition().size());
  parts_[part_].push_back(kSchemaRecord);
  PutVarint(schema_id);
  Put(schema.definition());
}

void FrameWriter::Enter(uint64_t id, uint64_t generation, uint32_t schema_id,
                        std::span<const std::string> tags, std::span<const uint8_t> body) {
  size_t most = 4 * kNumberBytes + body.size();
  for (const std::string& tag : tags) most += kNumberBytes + tag.size();
  MakeRoom(most);
  PutHead(RecordKind::kEnter, id);
  PutVarint(generation);
  PutVarint(schema_id);
  PutVarint(tags.size());
  for (const std::string& tag : tags) {
    PutVarint(tag.size());
    Put({reinterpret_cast<const uint8_t*>(tag.data()), tag.size()});
  }
  Put(body);
}

void FrameWriter::Update(uint64_t id, uint64_t age, std::span<const uint8_t> body) {
  MakeRoom(2 * kNumberBytes + body.size());
  PutHead(age == last_age_ ? RecordKind::kUpdate : RecordKind::kUpdateWithAge, id);
  if (age != last_age_) PutVarint(age);
  last_age_ = age;
  Put(body);
}

void FrameWriter::Leave(uint64_t id, LeaveReason reason) {
  MakeRoom(kNumberBytes + 1);
  PutHead(RecordKind::kLeave, id);
  parts_[part_].push_back(static_cast<uint8_t>(reason));
}

std::span<std::vector<uint8_t>> FrameWriter::Finish() {
  parts_[part_].push_back(kEndOfFrame);
  return std::span(parts_).first(part_ + 1);
}

void FrameWriter::BeginPart() {
  if (part_ == parts_.size()) parts_.emplace_back();
  parts_[part_].assign(1, kFormatVersion);
  PutVarint(tick_);
  PutVarint(time_.count());
  PutVarint(part_);
  header_bytes_ = parts_[part_].size();
  last_id_ = 0;
  last_age_ = 1;
}

void FrameWriter::MakeRoom(size_t bytes) {
  std::vector<uint8_t>& part = parts_[part_];
  if (part.size() + bytes < part_bytes_ || part.size() == header_bytes_) return;
  part.push_back(kEndOfPart);
  earlier_bytes_ += part.size();
  ++part_;
  BeginPart();
}

void FrameWriter::PutHead(RecordKind kind, uint64_t id) {
  const uint64_t gap = id - last_id_;
  const uint64_t high = gap >> kGapBits;
  const uint64_t low = gap - (high << kGapBits);
  last_id_ = id;
  parts_[part_].push_back(static_cast<uint8_t>(static_cast<uint64_t>(kind) | low << kKindBits |
                                               (high != 0 ? 0x80 : 0)));
  if (high != 0) PutVarint(high);
}

void FrameWriter::PutVarint(uint64_t value) {
  std::vector<uint8_t>& part = parts_[part_];
  for (; value >= 0x80; value >>= 7) part.push_back(static_cast<uint8_t>(value | 0x80));
  part.push_back(static_cast<uint8_t>(value));
}

void FrameWriter::Put(std::span<const uint8_t> bytes) {
  parts_[part_].insert(parts_[part_].end(), bytes.begin(), bytes.end());
}

}  // namespace posed::wire
