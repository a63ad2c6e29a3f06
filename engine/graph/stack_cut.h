// What the files of Stack share.

#pragma once

#include "engine/graph/stack.h"

namespace posed {

// The settle time that stands in for a cross-fade. A spring does nine tenths of its work in the
// first half of its time, so this has about the fade's pace.
constexpr Time InPlaceOfFade(Time duration) { return 2 * duration; }

inline Loop WayToLoop(const Animation& animation) {
  return animation.source().loop == Loop::kPingPong ? Loop::kPingPong : Loop::kRepeat;
}

// Whatever changes in a slot while one of these lives is hidden behind a gap, which then settles.
// The gap is measured on the whole pose up to that slot, so it serves a masked or an additive layer
// as it does the base, and it takes in the slot's last gap, so that gaps never pile up. With no
// settle time it does nothing. A thread has one at a time.
class Stack::Cut {
 public:
  Cut(Stack& stack, int index, Time settle_time, const Context& context,
      Gap::Extent extent = Gap::Extent::kPlaces);
  Cut(const Cut&) = delete;
  Cut& operator=(const Cut&) = delete;
  ~Cut();

 private:
  void Record() const;

  Stack& stack_;
  const Context& context_;
  int index_;
  Time settle_time_;
  Gap::Extent extent_;
};

// Names a slot's layer, if it is one, in the events that are added while this lives.
class LayerEvents {
 public:
  LayerEvents(int index, const Stack::Context& context)
      : context_(context), index_(index), first_(context.events.size()) {}
  LayerEvents(const LayerEvents&) = delete;
  LayerEvents& operator=(const LayerEvents&) = delete;

  ~LayerEvents() {
    if (index_ < Stack::kFirstLayer) return;
    for (Event& event : std::span(context_.events).subspan(first_)) {
      event.layer = context_.graph().layers[index_ - Stack::kFirstLayer].name;
    }
  }

 private:
  const Stack::Context& context_;
  int index_;
  size_t first_;
};

}  // namespace posed
