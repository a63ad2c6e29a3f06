#include "engine/wire/pack_cache.h"

#include <fstream>
#include <random>
#include <vector>

#include "engine/pose/recipe.h"

namespace posed::wire {

namespace fs = std::filesystem;

Status PackCache::Add(uint64_t hash, std::span<const uint8_t> bytes) {
  POSED_TRY(Within(fmt::format("pack {:016x}", hash), Hold(hash, bytes)));
  return folder_.empty() ? Status() : Save(hash, bytes);
}

bool PackCache::Load(uint64_t hash) {
  if (Find(hash)) return true;
  if (folder_.empty()) return false;
  std::error_code error;
  const uintmax_t size = fs::file_size(FileOf(hash), error);
  if (error || size > kMaxPackBytes) return false;
  std::vector<uint8_t> bytes(size);
  std::ifstream file(FileOf(hash), std::ios::binary);
  return file.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes)) && Hold(hash, bytes);
}

std::optional<Packed> PackCache::Find(uint64_t hash) const {
  const std::scoped_lock lock(mutex_);
  const auto found = packs_.find(hash);
  return found == packs_.end() ? std::nullopt : std::optional(found->second);
}

Status PackCache::Hold(uint64_t hash, std::span<const uint8_t> bytes) {
  Packed packed = POSED_TRY(Unpack(bytes));
  if (HashOf(packed) != hash) return Invalid("its content has the hash {:016x}", HashOf(packed));
  const std::scoped_lock lock(mutex_);
  packs_.try_emplace(hash, std::move(packed));
  return {};
}

// Under another name first, so that no reader sees half a file.
Status PackCache::Save(uint64_t hash, std::span<const uint8_t> bytes) const {
  const fs::path path = FileOf(hash);
  const fs::path partial = fmt::format("{}.{:08x}", path.string(), std::random_device()());
  std::error_code error;
  if (fs::create_directories(folder_, error); !error) {
    std::ofstream file(partial, std::ios::binary);
    file.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
    file.close();
    if (!file) error = std::make_error_code(std::errc::io_error);
  }
  if (!error) fs::rename(partial, path, error);
  if (!error) return {};
  std::error_code ignored;
  fs::remove(partial, ignored);
  return Fail(ErrorCode::kUnavailable, "cannot write {}: {}", path.string(), error.message());
}

fs::path PackCache::FileOf(uint64_t hash) const {
  return folder_ / fmt::format("{:016x}-{}-{}.pack", hash, kPackFormatVersion, kSimulationVersion);
}

}  // namespace posed::wire
