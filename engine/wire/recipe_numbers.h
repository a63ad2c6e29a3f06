// The numbers of samples and operations, each against the one that it follows on from.

#pragma once

#include <cstdint>

#include "engine/core/time.h"
#include "engine/wire/bits.h"
#include "engine/wire/recipe_state.h"

namespace posed::wire {

// Takes one recipe's samples in order, since each is predicted from those before it too.
class SampleCoder {
 public:
  using Sample = RecipeState::Sample;

  explicit SampleCoder(Time elapsed);

  void Write(const Sample& now, const Sample& before, BitWriter& out);

  // `sample` comes in as it was before.
  void Read(BitReader& in, Sample& sample);

 private:
  enum TimeGuess : uint8_t { kPlayed, kHeld, kInPhase, kSameStep, kTimeGuesses };

  uint32_t GuessTime(uint32_t guess, const Sample& before) const;
  void Note(const Sample& now, const Sample& before);

  int64_t elapsed_;      // In the units of SampleTime.
  Sample last_;          // The sample before this one.
  uint32_t last_was_{};  // Its time in the base.
  uint32_t gained_ = 0;  // By all the weights so far, modulo 2^32.
};

void WriteNumbers(const RecipeState::Operation& now, const RecipeState::Operation& before,
                  BitWriter& out);

// `operation` comes in as it was before.
void ReadNumbers(BitReader& in, RecipeState::Operation& operation);

}  // namespace posed::wire
