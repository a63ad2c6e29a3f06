// Which frames a search may return.

#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/core/stored.h"

namespace posed::matching {

using Tags = uint64_t;  // One bit for each.

// What a constraint knows of a frame.
struct Label {
  int clip = 0;  // Not negative.
  Tags tags = 0;

  auto operator<=>(const Label&) const = default;
};

// Clips share the 64 bits of a digest, so it can only prove that a clip is absent.
constexpr uint64_t ClipBit(int clip) { return uint64_t{1} << (clip % 64); }

// The same for many frames at once.
struct LabelDigest {
  uint64_t clips = 0;
  Tags on_any = 0;
  Tags on_all = ~Tags{0};

  static LabelDigest Of(const Label& label) {
    return {ClipBit(label.clip), label.tags, label.tags};
  }

  void Add(const LabelDigest& more) {
    clips |= more.clips;
    on_any |= more.on_any;
    on_all &= more.on_all;
  }
};

class ClipSet {
 public:
  // `clip` is not negative.
  void Add(int clip) {
    if (Word(clip) >= words_.size()) words_.resize(Word(clip) + 1);
    words_[Word(clip)] |= ClipBit(clip);
    digest_ |= ClipBit(clip);
  }

  bool Contains(int clip) const {
    return Word(clip) < words_.size() && (words_[Word(clip)] & ClipBit(clip)) != 0;
  }

  uint64_t digest() const { return digest_; }

 private:
  static size_t Word(int clip) { return clip / 64; }

  std::vector<uint64_t> words_;
  uint64_t digest_ = 0;

  POSED_STORED(words_, digest_);
};

// By default it allows everything.
struct Constraint {
  std::optional<ClipSet> clips{};
  Tags required = 0;   // All of these,
  Tags forbidden = 0;  // and none of these.

  bool Allows(const Label& label) const {
    return (label.tags & required) == required && (label.tags & forbidden) == 0 &&
           (!clips || clips->Contains(label.clip));
  }

  // False only if it allows none of the frames.
  bool MayAllow(const LabelDigest& digest) const {
    return (digest.on_any & required) == required && (digest.on_all & forbidden) == 0 &&
           (!clips || (clips->digest() & digest.clips) != 0);
  }
};

}  // namespace posed::matching
