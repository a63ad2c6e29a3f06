// The last value of each enum that is stored, so that a reader can refuse any other. Files hold
// their numbers, so a new value goes at the end.

#pragma once

#include <limits>
#include <type_traits>

#include "engine/asset/graph_source.h"
#include "engine/world/actor.h"

namespace posed::record {

enum class PartId : uint64_t;

// Those that are numbers under another name.
template <typename T>
  requires std::is_same_v<T, ActorId> || std::is_same_v<T, Tick> || std::is_same_v<T, Handle> ||
           std::is_same_v<T, PathHash> || std::is_same_v<T, PartId> ||
           std::is_same_v<T, written::Line>
constexpr T LastOf(T /*any*/) {
  return T{std::numeric_limits<std::underlying_type_t<T>>::max()};
}

// NOLINTBEGIN(readability-named-parameter)
constexpr auto LastOf(Channel) { return Channel::kField; }
constexpr auto LastOf(ClipPlayer::Clock) { return ClipPlayer::Clock::kStopped; }
constexpr auto LastOf(ClipTime::Unit) { return ClipTime::Unit::kEnd; }
constexpr auto LastOf(Comparison) { return Comparison::kGreater; }
constexpr auto LastOf(Easing) { return Easing::kEaseOut; }
constexpr auto LastOf(ErrorCode) { return ErrorCode::kDamaged; }
constexpr auto LastOf(EventKind) { return EventKind::kOneShotEnded; }
constexpr auto LastOf(FeatureKind) { return FeatureKind::kFutureFacings; }
constexpr auto LastOf(Gap::Extent) { return Gap::Extent::kEverything; }
constexpr auto LastOf(Interpolation) { return Interpolation::kCubic; }
constexpr auto LastOf(InterruptedBy) { return InterruptedBy::kNone; }
constexpr auto LastOf(Loop) { return Loop::kPingPong; }
constexpr auto LastOf(ParameterType) { return ParameterType::kTrigger; }
constexpr auto LastOf(RootMotionMode) { return RootMotionMode::kApplied; }
constexpr auto LastOf(RootMotionSource::Kind) { return RootMotionSource::Kind::kProjected; }
constexpr auto LastOf(Slot::Shot) { return Slot::Shot::kEnded; }
constexpr auto LastOf(ValueType) { return ValueType::kString; }
constexpr auto LastOf(written::Hitbox::Kind) { return written::Hitbox::Kind::kBox; }
constexpr auto LastOf(written::Play::Kind) { return written::Play::Kind::kMachine; }
// NOLINTEND(readability-named-parameter)

}  // namespace posed::record
