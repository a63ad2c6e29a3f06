#include "engine/record/data_folder.h"

#include <algorithm>
#include <charconv>
#include <fstream>

#include "engine/core/text.h"

namespace posed::record {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kAssetExtension = ".asset";
constexpr std::string_view kSegmentExtension = ".rec";

// The names in a folder that end so, without that. A folder that is not there has none.
Result<std::vector<std::string>> Stems(const fs::path& folder, std::string_view extension) {
  std::vector<std::string> stems;
  std::error_code error;
  for (fs::directory_iterator it(folder, error); !error && it != end(it); it.increment(error)) {
    std::string name = it->path().filename();
    if (!name.ends_with(extension)) continue;
    name.resize(name.size() - extension.size());
    if (CheckName("file", name)) stems.push_back(std::move(name));
  }
  if (error && error != std::errc::no_such_file_or_directory &&
      error != std::errc::not_a_directory) {
    return Invalid("cannot list {}: {}", Printable(folder.string()), error.message());
  }
  std::ranges::sort(stems);
  return stems;
}

Result<std::string> ReadAll(const fs::path& path) {
  std::error_code error;
  const uintmax_t size = fs::file_size(path, error);
  if (error) return NotFound("cannot read it: {}", error.message());
  POSED_TRY(CheckCount(size, "bytes", Recording::kMaxBytes));
  std::string bytes(size, '\0');
  std::ifstream in(path, std::ios::binary);
  if (!in.read(bytes.data(), std::ssize(bytes))) return Invalid("cannot read it");
  return bytes;
}

}  // namespace

std::string StoredFile::TornWarning() const {
  return fmt::format("{}: its last {} bytes are a write that was cut off, and are left out",
                     Printable(path.string()), torn_bytes);
}

Result<StoredFile> ReadStoredFile(const fs::path& path) {
  const std::string place = Printable(path.string());
  StoredFile file{path, POSED_TRY(Within(place, ReadAll(path)))};
  const size_t whole = POSED_TRY(Within(place, CheckBlocks(file.bytes)));
  file.torn_bytes = file.bytes.size() - whole;
  file.bytes.resize(whole);
  return file;
}

fs::path DataFolder::AssetFile(const std::string& name) const {
  return assets() / (name + std::string(kAssetExtension));
}

fs::path DataFolder::SegmentFile(const std::string& world, uint64_t number) const {
  return worlds() / world / fmt::format("{:08}{}", number, kSegmentExtension);
}

Result<std::vector<std::string>> DataFolder::ListAssets() const {
  return Stems(assets(), kAssetExtension);
}

// A folder with no file yet is of a world whose creation was never acknowledged.
Result<std::vector<std::string>> DataFolder::ListWorlds() const {
  std::vector<std::string> names;
  for (std::string& name : POSED_TRY(Stems(worlds(), ""))) {
    if (!POSED_TRY(ListSegments(name)).empty()) names.push_back(std::move(name));
  }
  return names;
}

Result<std::vector<DataFolder::Segment>> DataFolder::ListSegments(const std::string& world) const {
  std::vector<Segment> segments;
  for (const std::string& stem : POSED_TRY(Stems(worlds() / world, kSegmentExtension))) {
    uint64_t number = 0;
    std::from_chars(stem.data(), stem.data() + stem.size(), number);
    fs::path path = SegmentFile(world, number);
    if (path.stem() == stem) segments.push_back({number, std::move(path)});
  }
  std::ranges::sort(segments, {}, &Segment::number);
  return segments;
}

Result<DataFolder::StoredWorld> DataFolder::ReadWorld(const std::string& name,
                                                      std::optional<Time> enough) const {
  std::vector<Segment> segments = POSED_TRY(ListSegments(name));
  if (segments.empty()) return NotFound("world {} has no files", Quoted(name));
  StoredWorld world;
  std::vector<std::shared_ptr<const Recording>> newest_first;
  for (; !segments.empty(); segments.pop_back()) {
    StoredFile file = POSED_TRY(ReadStoredFile(segments.back().path));
    const std::string place = Printable(file.path.string());
    if (newest_first.empty()) {
      world.last_file = file.path;
      world.whole_bytes = file.bytes.size();
      if (file.torn_bytes > 0) world.warnings.push_back(file.TornWarning());
    }
    auto piece = POSED_TRY(Within(place, Recording::Open(std::move(file.bytes))));
    if (!newest_first.empty()) {
      const Header& header = newest_first.front()->header();
      if (piece->header().world_id != header.world_id ||
          piece->header().simulation_version != header.simulation_version) {
        break;
      }
      // A file is whole on the disk before the next is begun.
      if (file.torn_bytes > 0 || piece->last_tick() != newest_first.back()->first_tick()) {
        return Fail(ErrorCode::kDamaged, "{}: it ends at tick {}, and the next file begins at {}",
                    place, Number(piece->last_tick()), Number(newest_first.back()->first_tick()));
      }
    }
    newest_first.push_back(piece);
    const uint64_t ticks = Number(newest_first.front()->last_tick()) - Number(piece->first_tick());
    if (enough && static_cast<double>(ticks) > ToSeconds(*enough) * piece->header().tick_rate)
      break;
  }
  world.recording = newest_first.front();
  if (newest_first.size() == 1) return world;
  std::string joined;
  for (; !newest_first.empty(); newest_first.pop_back()) joined += newest_first.back()->bytes();
  world.recording = POSED_TRY(Recording::Open(std::move(joined)));
  return world;
}

}  // namespace posed::record
