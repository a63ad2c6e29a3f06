#include "engine/record/log.h"

#include "engine/record/packing.h"

namespace posed::record {
namespace {

struct WritingLinks {
  WritingLinks(PartWriter& part_writer, std::string& out) : parts(part_writer), file(out) {}

  void PutLink(Packer<WritingLinks>& out, const std::shared_ptr<const Character>& character) {
    const Result<PartId> id = character ? parts.Add(*character, file) : PartId{};
    if (!id) status = Failure(id.error());
    out.Put(character && id ? std::optional(*id) : std::nullopt);
  }

  static void PutLink(Packer<WritingLinks>& /*out*/,
                      const std::shared_ptr<const Checkpoint>& /*never*/) {}

  PartWriter& parts;
  std::string& file;
  Status status;
};

struct ReadingLinks {
  explicit ReadingLinks(PartReader& part_reader) : parts(part_reader) {}

  void GetLink(Unpacker<ReadingLinks>& in, std::shared_ptr<const Character>& character) {
    const auto id = in.Get<std::optional<PartId>>();
    if (!id || !in.ok()) return;
    auto read = parts.ReadCharacter(*id);
    read ? void(character = *std::move(read)) : in.Refuse(read.error().message);
  }

  static void GetLink(Unpacker<ReadingLinks>& in, std::shared_ptr<const Checkpoint>& /*never*/) {
    in.Refuse("an entry is of no known kind");
  }

  PartReader& parts;
};

}  // namespace

std::string PackHeader(const Header& header) { return Pack(header); }
Result<Header> UnpackHeader(std::string_view content) { return Unpack<Header>(content); }

Result<std::string> PackLog(std::span<const Entry> entries, PartWriter& parts, std::string& file) {
  Packer<WritingLinks> out(parts, file);
  out.PutList(entries);
  POSED_TRY(out.status);
  return out.Take();
}

Result<std::vector<Entry>> UnpackLog(std::string_view content, PartReader& parts) {
  Unpacker<ReadingLinks> in(content, parts);
  auto entries = in.Get<std::vector<Entry>>();
  POSED_TRY(in.Finish());
  return entries;
}

}  // namespace posed::record
