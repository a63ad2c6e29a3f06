#include "engine/wire/pack.h"

#include "engine/asset/baked_clip.h"
#include "engine/asset/limits.h"
#include "engine/asset/skeleton.h"
#include "engine/core/hash.h"
#include "engine/core/overloaded.h"
#include "engine/pose/recipe.h"
#include "engine/wire/pack_body.h"

namespace posed::wire {
namespace {

using Magic = std::array<char, 4>;
constexpr Magic kMagic = {'P', 'S', 'D', 'P'};

enum class PackKind : uint8_t { kSkeleton, kClip };

uint64_t Checksum(std::span<const uint8_t> bytes) { return Hasher().AddAll(bytes).value(); }

template <typename Asset>
std::vector<uint8_t> Wrap(PackKind kind, const Asset& asset) {
  PackWriter out;
  out.Put(kMagic, kPackFormatVersion, kSimulationVersion, kind);
  WriteBody(asset, out);
  out.Put(Checksum(out.bytes()));
  return std::move(out.bytes());
}

}  // namespace

std::vector<uint8_t> Pack(const Skeleton& skeleton) { return Wrap(PackKind::kSkeleton, skeleton); }
std::vector<uint8_t> Pack(const BakedClip& clip) { return Wrap(PackKind::kClip, clip); }

uint64_t HashOf(const Packed& packed) {
  return std::visit(
      Overloaded{[](const std::shared_ptr<const Skeleton>& skeleton) { return skeleton->hash(); },
                 [](const std::shared_ptr<const BakedClip>& clip) { return clip->hash; }},
      packed);
}

Result<Packed> Unpack(std::span<const uint8_t> bytes) {
  POSED_TRY(CheckCount(bytes.size(), "bytes", kMaxPackBytes));
  const auto checked = bytes.first(bytes.size() - std::min(bytes.size(), sizeof(uint64_t)));
  PackReader in(checked);
  const auto magic = in.Get<Magic>();
  const auto format = in.Get<uint32_t>();
  const auto simulation = in.Get<uint32_t>();
  const auto kind = in.Get<PackKind>();
  POSED_TRY(in.status());
  if (magic != kMagic) return Invalid("it is not a pack");
  if (format != kPackFormatVersion) {
    return Invalid("its format is version {}, and this build reads {}", format, kPackFormatVersion);
  }
  if (PackReader(bytes.subspan(checked.size())).Get<uint64_t>() != Checksum(checked)) {
    return Invalid("its checksum is wrong: it is damaged or cut short");
  }
  if (simulation != kSimulationVersion) {
    return Invalid("it is for simulation version {}, and this build has {}", simulation,
                   kSimulationVersion);
  }
  if (kind > PackKind::kClip) return Invalid("there is no kind {}", static_cast<int>(kind));

  Result<Packed> packed = kind == PackKind::kSkeleton ? ReadSkeleton(in) : ReadClip(in);
  POSED_TRY(in.status());  // First, since the zeros past the end make other errors.
  if (packed && in.bytes_left() > 0) return Invalid("{} bytes are left over", in.bytes_left());
  return packed;
}

Status CheckLayout(uint32_t joints, uint32_t curves) {
  if (joints == 0) return Invalid("a skeleton needs at least one joint");
  POSED_TRY(CheckCount(joints, "joints", limits::kJoints));
  return CheckCount(curves, "curves", limits::kCurves);
}

}  // namespace posed::wire
