// How a slot changes what it plays without a jump.

#include "engine/graph/stack_cut.h"

#include <algorithm>

#include "engine/pose/reversal.h"

namespace posed {
namespace {

constexpr size_t kGlances = 3;

// How closely, and at most how often, a cross-fade looks ahead.
constexpr Time kLookInterval = kSecond / 15;
constexpr int64_t kMaxLooks = 32;

RecipeBook& Scratch() {
  thread_local RecipeBook book;
  return book;
}

MovingPose Recorded(size_t index) {
  const RecipeBook& book = Scratch();
  return {book[index * kGlances], book[index * kGlances + 1], book[index * kGlances + 2]};
}

bool Same(const Recipe& a, const Recipe& b) {
  return std::ranges::equal(a.steps, b.steps) && std::ranges::equal(a.samples, b.samples);
}

}  // namespace

Stack::Cut::Cut(Stack& stack, int index, Time settle_time, const Context& context,
                Gap::Extent extent)
    : stack_(stack), context_(context), index_(index), settle_time_(settle_time), extent_(extent) {
  if (settle_time > Time::zero()) Record();
}

Stack::Cut::~Cut() {
  if (settle_time_ == Time::zero()) return;
  Record();
  Settling& settling = stack_.slots_[index_].settling;
  const bool hurries = extent_ == Gap::Extent::kEverything && settling.left() > settle_time_;
  if (hurries || !Same(Recorded(0).now, Recorded(1).now) || !Same(Recorded(0).to, Recorded(1).to)) {
    if (settling.fresh_duration() > Time::zero()) extent_ = std::max(extent_, settling.extent());
    settling = {};
    Record();
    const float gain =
        index_ < kFirstLayer ? 1 : stack_.LayerWeight(context_.graph(), index_ - kFirstLayer);
    settling = {Gap::Measure(Recorded(0), Recorded(2), extent_), settle_time_, extent_, gain};
  }
  Scratch().Clear();
}

void Stack::Cut::Record() const {
  stack_.RecordMoving(index_, context_.character, context_.in_place, Scratch());
}

void Stack::RecordMoving(int last, const Character& character, bool in_place,
                         RecipeBook& book) const {
  for (const Glance glance : {Glance::kNow, Glance::kFrom, Glance::kTo}) {
    const Time ahead = glance == Glance::kTo ? MovingPose::kInterval : Time::zero();
    book.Begin(character.skeleton());
    EmitUpTo(last, character.graph(), {book, in_place, glance, ahead});
  }
}

Time Stack::SettleTime(int index, Time fade) const {
  if (index >= kFirstLayer || !inertializes_) return Time::zero();
  return fade > Time::zero() ? fade : armed_;
}

Time Stack::JumpTime(int index) const {
  if (index >= kFirstLayer) return Time::zero();
  // A jump that follows a cut before any tick is part of that cut.
  return armed_ > Time::zero() || slots_.empty() ? armed_ : slots_[index].settling.fresh_duration();
}

bool Stack::Change(int index, std::optional<Voice> voice, Fade fade, const Context& context,
                   Blend blend) {
  Slot& slot = OpenSlot(index, context.graph());
  Time settle_time = blend == Blend::kCrossFade ? Time::zero() : SettleTime(index, fade.duration);
  if (blend == Blend::kInertialize && fade.duration > Time::zero()) settle_time = fade.duration;
  const bool inertialized = settle_time > Time::zero();
  if (inertialized) {
    fade = {};
  } else if (fade.duration == Time::zero()) {
    slot.settling = {};
  } else if ((voice && slot.fader.Full()) || slot.settling.left() > InPlaceOfFade(fade.duration)) {
    // A voice that is pushed out leaves a gap. And an old gap has to go along with its voice.
    settle_time = InPlaceOfFade(fade.duration);
  }
  {
    const Cut cut(*this, index, settle_time, context,
                  inertialized ? Gap::Extent::kPlaces : Gap::Extent::kEverything);
    slot.Start(std::move(voice), fade, context.events);
  }
  const bool diverted = AvoidReversal(index, context);
  if (index == kBase && slot.playing() && slot.Hides() && !MatchingInterrupts()) {
    mixer_.StopAll(context.events);
  }
  return inertialized || diverted;
}

bool Stack::WillReverse(int index, Time duration, const Context& context) const {
  if (duration == Time::zero()) return false;
  const int64_t looks = std::min(kMaxLooks, (duration - Time(1)) / kLookInterval + 1);
  for (int64_t look = 0; look <= looks; ++look) {
    for (const Time ahead : {Time::zero(), duration}) {
      Scratch().Begin(context.character.skeleton());
      EmitUpTo(index, context.graph(),
               {Scratch(), context.in_place, Glance::kLater, ahead, duration * look / looks});
    }
  }
  const bool reverses = BlendReverses(Scratch());
  Scratch().Clear();
  return reverses;
}

bool Stack::AvoidReversal(int index, const Context& context) {
  Fader& fader = slots_[index].fader;
  if (!WillReverse(index, fader.fade_left(), context)) return false;
  const Cut cut(*this, index, InPlaceOfFade(fader.fade_left()), context, Gap::Extent::kEverything);
  fader.Finish(context.events);
  return true;
}

}  // namespace posed
