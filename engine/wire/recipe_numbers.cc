#include "engine/wire/recipe_numbers.h"

#include <algorithm>
#include <bit>

namespace posed::wire {
namespace {

constexpr int kLengthBits = 5;
constexpr int kGuessBits = 2;

uint32_t Miss(uint32_t value, uint32_t guess) {
  return ZigZag(static_cast<int32_t>(value - guess));
}

// Most guesses are right, or one out from rounding. The others can be out by anything.
void WriteAgainst(uint32_t value, uint32_t guess, BitWriter& out) {
  const uint32_t miss = Miss(value, guess);
  out.WriteBool(miss != 0);
  if (miss == 0) return;
  out.WriteBool(miss > 2);
  if (miss <= 2) return out.Write(miss - 1, 1);
  const int low_bits = static_cast<int>(std::bit_width(miss)) - 1;
  out.Write(low_bits, kLengthBits);
  out.Write(miss - (1U << low_bits), low_bits);
}

uint32_t ReadAgainst(BitReader& in, uint32_t guess) {
  if (!in.ReadBool()) return guess;
  if (!in.ReadBool()) return guess + UnZigZag(in.Read(1) + 1);
  const auto low_bits = static_cast<int>(in.Read(kLengthBits));
  return guess + UnZigZag((1U << low_bits) + in.Read(low_bits));
}

// Into (0, period], as a loop's time is once it has moved.
uint32_t Wrap(int64_t time, int64_t period) {
  if (time >= 0 && time <= period) return static_cast<uint32_t>(time);
  return period == 0 ? 0 : static_cast<uint32_t>(((time - 1) % period + period) % period + 1);
}

}  // namespace

SampleCoder::SampleCoder(Time elapsed) : elapsed_(elapsed / (kSecond / SampleTime::kPerSecond)) {}

uint32_t SampleCoder::GuessTime(uint32_t guess, const Sample& before) const {
  if (guess == kPlayed) return Wrap(before.time + elapsed_, before.period);
  if (guess == kHeld || last_.period == 0) return before.time;
  if (guess == kInPhase) {
    return static_cast<uint32_t>((uint64_t{last_.time} * before.period + last_.period / 2) /
                                 last_.period);
  }
  // The shorter way round.
  const int64_t period = last_.period;
  int64_t step = int64_t{last_.time} - last_was_;
  if (2 * std::abs(step) > period) step += step < 0 ? period : -period;
  return Wrap(before.time + step, before.period);
}

void SampleCoder::Note(const Sample& now, const Sample& before) {
  last_ = now;
  last_was_ = before.time;
  gained_ += now.weight - before.weight;
}

void SampleCoder::Write(const Sample& now, const Sample& before, BitWriter& out) {
  const bool played = now.time == GuessTime(kPlayed, before);
  const bool steady = played && now.weight == before.weight;
  out.WriteBool(steady);
  if (!steady) {
    out.WriteBool(played);
    if (!played) {
      std::array<uint32_t, kTimeGuesses> guesses{};
      for (uint32_t i = 0; i < kTimeGuesses; ++i) guesses[i] = GuessTime(i, before);
      const auto* best = std::ranges::min_element(
          guesses, {}, [&](uint32_t guess) { return Miss(now.time, guess); });
      out.Write(static_cast<uint32_t>(best - guesses.data()), kGuessBits);
      WriteAgainst(now.time, *best, out);
    }
    // In a fade, one weight tends to lose what those before it have gained.
    const uint32_t balance = before.weight - gained_;
    const bool balances = Miss(now.weight, balance) < Miss(now.weight, before.weight);
    if (gained_ != 0) out.WriteBool(balances);
    WriteAgainst(now.weight, balances ? balance : before.weight, out);
  }
  Note(now, before);
}

void SampleCoder::Read(BitReader& in, Sample& sample) {
  const Sample before = sample;
  const bool steady = in.ReadBool();
  if (steady || in.ReadBool()) {
    sample.time = GuessTime(kPlayed, before);
  } else {
    const uint32_t guess = GuessTime(in.Read(kGuessBits), before);
    sample.time = ReadAgainst(in, guess);
  }
  if (!steady) {
    const bool balances = gained_ != 0 && in.ReadBool();
    sample.weight = ReadAgainst(in, before.weight - (balances ? gained_ : 0));
  }
  Note(sample, before);
}

void WriteNumbers(const RecipeState::Operation& now, const RecipeState::Operation& before,
                  BitWriter& out) {
  const int count = RecipeState::FormOf(now.kind).numbers;
  if (count == 0) return;
  const bool steady = now.numbers == before.numbers;
  out.WriteBool(steady);
  for (int i = 0; !steady && i < count; ++i) WriteAgainst(now.numbers[i], before.numbers[i], out);
}

void ReadNumbers(BitReader& in, RecipeState::Operation& operation) {
  const int count = RecipeState::FormOf(operation.kind).numbers;
  if (count == 0 || in.ReadBool()) return;
  for (int i = 0; i < count; ++i) operation.numbers[i] = ReadAgainst(in, operation.numbers[i]);
}

}  // namespace posed::wire
