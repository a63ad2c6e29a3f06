#include "engine/asset/path_hash.h"

#include <algorithm>

namespace posed {
namespace {

constexpr size_t kHashedNameBytes = 31;

// One byte of FNV-1a.
uint64_t Fold(uint64_t hash, uint8_t byte) { return (hash ^ byte) * 0x100000001b3; }

}  // namespace

uint64_t HashName(std::string_view name) {
  if (name.empty()) return 0;
  auto hash = static_cast<uint64_t>(PathHash::kRoot);
  for (const char byte : name.substr(0, kHashedNameBytes)) hash = Fold(hash, byte);
  return std::max<uint64_t>(hash, 1);
}

PathHash Extend(PathHash parent, std::string_view name) {
  const uint64_t name_hash = HashName(name);
  if (parent == PathHash::kNone || name_hash == 0) return PathHash::kNone;
  auto hash = static_cast<uint64_t>(parent);
  for (int shift = 0; shift < 64; shift += 8) hash = Fold(hash, name_hash >> shift & 0xff);
  return PathHash{std::max<uint64_t>(hash, 1)};
}

ComponentId HashComponent(std::string_view name) {
  uint32_t hash = 2166136261;
  for (const char byte : name) hash = (hash ^ static_cast<uint8_t>(byte)) * 16777619;
  return std::max<uint32_t>(hash, 1);
}

}  // namespace posed
