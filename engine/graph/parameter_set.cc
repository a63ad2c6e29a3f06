#include "engine/graph/parameter_set.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/core/text.h"

namespace posed {
namespace {

using Type = Parameter::Type;

Result<double> FromFlag(const Parameter& declared, bool flag) {
  if (declared.type == Type::kBool) return flag ? 1 : 0;
  if (declared.type == Type::kTrigger) {
    return flag ? static_cast<double>(declared.lifetime.count() + 1) : 0;
  }
  return Invalid("parameter {} is {}, and takes a number", Quoted(declared.name),
                 declared.type == Type::kInt ? "an int" : "a float");
}

Result<double> FromNumber(const Parameter& declared, double number) {
  if (declared.type == Type::kFloat) {
    if (std::abs(number) <= Parameter::kMax) return static_cast<float>(number);
    return Invalid("parameter {} cannot be {}: it must be from {} to {}", Quoted(declared.name),
                   number, -Parameter::kMax, Parameter::kMax);
  }
  if (declared.type == Type::kInt) {
    using Limits = std::numeric_limits<int32_t>;
    if (number >= Limits::min() && number <= Limits::max() && number == std::floor(number)) {
      return number;
    }
    return Invalid("parameter {} cannot be {}: it is an int, a whole number of 32 bits",
                   Quoted(declared.name), number);
  }
  return Invalid("parameter {} is a {}, and takes true or false", Quoted(declared.name),
                 declared.type == Type::kBool ? "bool" : "trigger");
}

}  // namespace

ParameterSet::ParameterSet(std::span<const Parameter> declared) : values_(declared.size()) {
  std::ranges::transform(declared, values_.begin(), &Parameter::initial);
}

Status ParameterSet::Set(int index, const Parameter& declared, std::variant<double, bool> value) {
  const bool* flag = std::get_if<bool>(&value);
  values_[index] = POSED_TRY(flag != nullptr ? FromFlag(declared, *flag)
                                             : FromNumber(declared, std::get<double>(value)));
  triggered_ |= declared.type == Type::kTrigger;
  return {};
}

void ParameterSet::Consume(std::span<const Condition> conditions,
                           std::span<const Parameter> declared) {
  for (const Condition& condition : conditions) {
    if (declared[condition.parameter].type == Type::kTrigger) values_[condition.parameter] = 0;
  }
}

void ParameterSet::ExpireTriggers(std::span<const Parameter> declared, Time step) {
  triggered_ = false;
  for (size_t i = 0; i < values_.size(); ++i) {
    if (declared[i].type != Type::kTrigger) continue;
    values_[i] = std::max(0.0, values_[i] - static_cast<double>(step.count()));
    triggered_ |= values_[i] > 0;
  }
}

}  // namespace posed
