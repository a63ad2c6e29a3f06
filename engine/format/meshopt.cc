#include "engine/format/meshopt.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>

#include <meshoptimizer.h>

#include "engine/core/text.h"

namespace posed::gltf {
namespace {

using Bytes = std::span<const uint8_t>;

constexpr uint8_t kAttributesVersion1 = 0xa1;
constexpr size_t kGroup = 16;  // Elements whose deltas share a bit length.
constexpr size_t kMaxBlock = 256;

// Version 1 of the attribute stream came with the KHR extension, and the meshoptimizer of Debian 12
// knows only version 0. This follows appendix A of the extension. Methods return false where the
// stream is corrupt.
class AttributeDecoder {
 public:
  explicit AttributeDecoder(size_t stride) : stride_(stride) {}

  bool Decode(Bytes stream, std::span<uint8_t> elements) {
    // The tail is padding, the element before the first, and a mode for each four bytes of it.
    const size_t tail = stride_ + stride_ / 4;
    const size_t padded_tail = std::max<size_t>(tail, 24);
    if (stream.size() < 1 + padded_tail) return false;
    rest_ = stream.subspan(1, stream.size() - 1 - padded_tail);
    Bytes previous = stream.last(tail).first(stride_);
    const Bytes modes = stream.last(stride_ / 4);

    const size_t block_bytes = std::min(8192 / stride_ / kGroup * kGroup, kMaxBlock) * stride_;
    for (size_t at = 0; at < elements.size(); at += block_bytes) {
      if (!ReadBlock(elements.subspan(at, std::min(block_bytes, elements.size() - at)))) {
        return false;
      }
    }
    for (size_t at = 0; at < elements.size(); at += stride_) {
      for (size_t word = 0; word < modes.size(); ++word) {
        if (!Accumulate(modes[word], &previous[word * 4], &elements[at + word * 4])) return false;
      }
      previous = elements.subspan(at, stride_);
    }
    return rest_.empty();
  }

 private:
  static int TwoBits(Bytes packed, size_t index) { return packed[index / 4] >> index % 4 * 2 & 3; }

  // Turns a word of deltas into values.
  static bool Accumulate(uint8_t mode, const uint8_t* previous, uint8_t* word) {
    uint32_t before = 0, delta = 0, value = 0;
    std::memcpy(&before, previous, 4);
    std::memcpy(&delta, word, 4);
    if (mode <= 1) {  // Zigzag differences, in lanes of one or two bytes.
      const int bits = 8 << mode;
      const uint32_t mask = (1U << bits) - 1;
      for (int shift = 0; shift < 32; shift += bits) {
        const uint32_t zigzag = delta >> shift & mask;
        value |= (((before >> shift) + (zigzag >> 1 ^ -(zigzag & 1))) & mask) << shift;
      }
    } else if ((mode & 15) == 2) {
      value = before ^ std::rotr(delta, mode >> 4);
    } else {
      return false;
    }
    std::memcpy(word, &value, 4);
    return true;
  }

  bool Take(size_t count, Bytes& taken) {
    if (count > rest_.size()) return false;
    taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return true;
  }

  // A block stores the deltas of its elements' first bytes, then of their second bytes, and so on.
  bool ReadBlock(std::span<uint8_t> block) {
    const size_t count = block.size() / stride_;
    Bytes controls;
    if (!Take(stride_ / 4, controls)) return false;
    for (size_t byte = 0; byte < stride_; ++byte) {
      std::array<uint8_t, kMaxBlock> deltas{};
      if (!ReadDeltas(TwoBits(controls, byte), count, deltas)) return false;
      for (size_t i = 0; i < count; ++i) block[i * stride_ + byte] = deltas[i];
    }
    return true;
  }

  bool ReadDeltas(int control, size_t count, std::span<uint8_t> deltas) {
    Bytes taken;
    if (control == 2) return true;  // All are zero.
    if (control == 3) {             // They are stored as they are.
      if (!Take(count, taken)) return false;
      std::ranges::copy(taken, deltas.begin());
      return true;
    }
    constexpr size_t kBitLengths[] = {0, 1, 2, 4, 8};
    const size_t groups = (count + kGroup - 1) / kGroup;
    if (!Take((groups + 3) / 4, taken)) return false;
    for (size_t group = 0; group < groups; ++group) {
      const size_t bits = kBitLengths[control + TwoBits(taken, group)];
      if (bits > 0 && !ReadGroup(bits, deltas.subspan(group * kGroup, kGroup))) return false;
    }
    return true;
  }

  bool ReadGroup(size_t bits, std::span<uint8_t> deltas) {
    Bytes packed, escaped;
    if (!Take(kGroup * bits / 8, packed)) return false;
    const unsigned sentinel = (1U << bits) - 1;
    for (size_t i = 0; i < kGroup; ++i) {
      const size_t shift = bits == 1 ? i % 8 : 8 - bits - i * bits % 8;
      deltas[i] = packed[i * bits / 8] >> shift & sentinel;
      if (bits == 8 || deltas[i] != sentinel) continue;
      if (!Take(1, escaped)) return false;
      deltas[i] = escaped[0];
    }
    return true;
  }

  size_t stride_;
  Bytes rest_;
};

// The library asserts these rather than report them.
bool FitsMode(const MeshoptLayout& layout) {
  if (layout.mode == "ATTRIBUTES") {
    return layout.stride > 0 && layout.stride <= 256 && layout.stride % 4 == 0;
  }
  return (layout.stride == 2 || layout.stride == 4) && layout.filter == "NONE" &&
         (layout.mode == "INDICES" || (layout.mode == "TRIANGLES" && layout.count % 3 == 0));
}

bool Unpack(Bytes stream, const MeshoptLayout& layout, std::span<uint8_t> elements) {
  if (stream.empty()) return false;
  using Decoder = int (*)(void*, size_t, size_t, const unsigned char*, size_t);
  Decoder decode = meshopt_decodeVertexBuffer;
  if (layout.mode == "INDICES") {
    decode = meshopt_decodeIndexSequence;
  } else if (layout.mode == "TRIANGLES") {
    decode = meshopt_decodeIndexBuffer;
  } else if (stream[0] == kAttributesVersion1) {
    return AttributeDecoder(layout.stride).Decode(stream, elements);
  }
  return decode(elements.data(), layout.count, layout.stride, stream.data(), stream.size()) == 0;
}

Status Unfilter(const MeshoptLayout& layout, void* elements) {
  if (layout.filter == "EXPONENTIAL") {
    meshopt_decodeFilterExp(elements, layout.count, layout.stride);
  } else if (layout.filter == "QUATERNION" && layout.stride == 8) {
    meshopt_decodeFilterQuat(elements, layout.count, layout.stride);
  } else if (layout.filter == "OCTAHEDRAL" && layout.stride <= 8) {
    meshopt_decodeFilterOct(elements, layout.count, layout.stride);
  } else if (layout.filter != "NONE") {
    return Invalid("the filter {} cannot be read with a byteStride of {}", Quoted(layout.filter),
                   layout.stride);
  }
  return {};
}

}  // namespace

Result<std::string> DecodeMeshopt(std::string_view stream, const MeshoptLayout& layout) {
  if (!FitsMode(layout)) {
    return Invalid("the mode {} cannot hold {} elements of {} bytes with the filter {}",
                   Quoted(layout.mode), layout.count, layout.stride, Quoted(layout.filter));
  }
  // At best, one byte says that 4 bytes stay the same through a block of 256 elements.
  constexpr size_t kBestRatio = 1024;
  if (layout.count * layout.stride > kBestRatio * stream.size()) {
    return Invalid("the compressed data is corrupt: {} bytes cannot hold {} elements",
                   stream.size(), layout.count);
  }
  std::string elements(layout.count * layout.stride, '\0');
  if (!Unpack({reinterpret_cast<const uint8_t*>(stream.data()), stream.size()}, layout,
              {reinterpret_cast<uint8_t*>(elements.data()), elements.size()})) {
    return Invalid("the compressed data is corrupt");
  }
  POSED_TRY(Unfilter(layout, elements.data()));
  return elements;
}

}  // namespace posed::gltf
