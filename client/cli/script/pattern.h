#pragma once

#include <memory>
#include <string>
#include <vector>

#include "client/cli/script/message_reader.h"

namespace posed::cli {

struct Tolerance {
  double number = 1e-3;  // In the number's own unit.
  double degrees = 0.1;
};

// One comparison, in words.
struct Reading {
  std::string what;  // "mixer.playbacks[0].weight"
  std::string wanted;
  std::string found;
  bool agrees = false;
};

// Part of a message: what a script does not mention may be anything. A list must have the same
// length, and its items match in order.
class Pattern {
 public:
  // `mentions` point into `wanted`.
  Pattern(std::unique_ptr<const Message> wanted, Mentions mentions)
      : wanted_(std::move(wanted)), mentions_(std::move(mentions)) {}

  // A reading for each value that is mentioned. `found` has the pattern's type.
  std::vector<Reading> Compare(const Message& found, const Tolerance& tolerance) const;
  bool Matches(const Message& found, const Tolerance& tolerance) const;

  // "{kind: marker, payload: 'step'}".
  std::string ToText() const;

 private:
  std::unique_ptr<const Message> wanted_;
  Mentions mentions_;
};

Reading CompareNumbers(std::string what, double wanted, double found, double tolerance);
Reading CompareValues(std::string what, const v1::Value& wanted, const v1::Value& found,
                      const Tolerance& tolerance);

}  // namespace posed::cli
