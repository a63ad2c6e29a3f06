#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "engine/core/box.h"
#include "engine/core/stored.h"
#include "engine/graph/matching.h"
#include "engine/graph/matching_commands.h"
#include "engine/graph/mixer.h"
#include "engine/graph/outcome.h"
#include "engine/graph/slot.h"
#include "engine/graph/stack_commands.h"

namespace posed {

// What makes an actor's animated pose. From the bottom: the mixer, the base, which hides the mixer
// while it plays anything, the one-shot, and the layers. A command that fails changes nothing.
class Stack {
 public:
  // Indices of slots. The layers follow, in the graph's order.
  static constexpr int kBase = 0;
  static constexpr int kOneShot = 1;
  static constexpr int kFirstLayer = 2;

  // What the stack needs of its actor.
  struct Context {
    const Character& character;
    bool in_place;  // Root motion is taken out of the pose.
    Events& events;
    const Placement& placement;
    uint64_t turn;  // Its place in the queue for searches. See Matcher::Begin.

    const Graph& graph() const { return character.graph(); }
  };

  Stack() = default;  // See POSED_STORED.
  explicit Stack(const Graph& graph) : parameters_(graph.parameters.items()) {}

  // Starts what the graph gives the base and the layers to play.
  void Open(const Context& context);

  // For a stack that was made with an empty graph.
  void Adopt(const Graph& graph);

  Result<Outcome> Apply(const command::Play& play, const Context& context);
  Result<Outcome> Apply(const command::SwitchTo& switch_to, const Context& context);
  Result<Outcome> Apply(const command::CrossFade& cross_fade, const Context& context);
  Result<Outcome> Apply(const command::SetPlayback& set, const Context& context);
  Result<Outcome> Apply(const command::Stop& stop, const Context& context);
  Result<Outcome> Apply(const command::ResetMixer& reset, const Context& context);
  Result<Outcome> Apply(const command::SetMixer& set, const Context& context);

  Result<Outcome> Apply(const command::LoopClip& loop, const Context& context);
  Result<Outcome> Apply(const command::SelectBlendSpace& select, const Context& context);
  Result<Outcome> Apply(const command::RunMachine& run, const Context& context);
  Result<Outcome> Apply(const command::PlayState& play, const Context& context);
  Result<Outcome> Apply(const command::Enter& enter, const Context& context);
  Result<Outcome> Apply(const command::PlayOneShot& play, const Context& context);
  Result<Outcome> Apply(const command::BeginDrivenOneShot& begin, const Context& context);
  Result<Outcome> Apply(const command::DriveOneShot& drive, const Context& context);
  Result<Outcome> Apply(const command::StopOneShot& stop, const Context& context);
  Result<Outcome> Apply(const command::StopLayer& stop, const Context& context);
  Result<Outcome> Apply(const command::SetLayerWeight& set, const Context& context);
  Result<Outcome> Apply(const command::Seek& seek, const Context& context);
  Result<Outcome> Apply(const command::SetParameter& set, const Context& context);
  Result<Outcome> Apply(const command::Trigger& trigger, const Context& context);
  Result<Outcome> Apply(const command::SetBlendParameter& set, const Context& context);
  Result<Outcome> Apply(const command::SetInertialization& set, const Context& context);
  Result<Outcome> Apply(const command::Inertialize& inertialize, const Context& context);

  Result<Outcome> Apply(const command::StartMatching& start, const Context& context);
  Result<Outcome> Apply(const command::StopMatching& stop, const Context& context);
  Result<Outcome> Apply(const command::SetIntent& set, const Context& context);
  Result<Outcome> Apply(const command::SetTrajectory& set, const Context& context);
  Result<Outcome> Apply(const command::SetMatchFilter& set, const Context& context);
  Result<Outcome> Apply(const command::SetFootLocking& set, const Context& context);

  // See Mixer::Hold.
  void Hold(std::shared_ptr<const FrozenPose> pose, const Context& context);

  // Takes the transitions that are ready, and then moves every clock. The context's events are
  // those of `effects`.
  void Advance(Time step, const Context& context, Effects& effects);

  // Call this before dropping it, so that its windows close and its states are left.
  void Retire(const Context& context);

  // Adds steps that push its pose.
  void Emit(const Graph& graph, const Emission& emission) const {
    EmitUpTo(last_slot(), graph, emission);
  }

  void ListWindows(std::vector<WindowPlace>& out) const;

  // See Actor::Prefetch.
  void PrefetchSlots() const {
    Prefetch(slots());
    Prefetch(mixer_.playbacks());
    parameters_.Prefetch();
  }
  void PrefetchVoices() const {
    for (const Slot& slot : slots_) Prefetch(slot.fader.voices());
  }

  const Mixer& mixer() const { return mixer_; }
  const ParameterSet& parameters() const { return parameters_; }

  // Empty as long as nothing but the mixer has been used.
  std::span<const Slot> slots() const { return slots_; }

  // Of the graph's layer with that index, apart from its fade.
  float LayerWeight(const Graph& graph, int layer, Time ahead = {}) const;

  bool inertialization_enabled() const { return inertializes_; }
  Time settle_time() const { return settle_time_; }
  bool inertializing() const;

  // Null until motion matching is first used.
  const Matching* matching() const { return matching_ ? &*matching_ : nullptr; }
  // Whether the base is matching, and how much of the pose beneath the layers that makes.
  bool matches() const;
  float MatchingWeight() const;

  size_t heap_bytes() const;
  void Hash(Hasher& hasher) const;

 private:
  class Cut;

  // How a change that has a fade time is made.
  enum class Blend : uint8_t { kBySwitch, kInertialize, kCrossFade };

  // Where a driven one-shot was on the last tick.
  struct Driven {
    Time time{};
    Vec3 shift{0};
  };

  int last_slot() const { return static_cast<int>(slots_.size()) - 1; }
  Slot& OpenSlot(int index, const Graph& graph);
  bool Playing(int index) const { return !slots_.empty() && slots_[index].playing(); }
  static Result<int> FindLayer(const Graph& graph, std::string_view name);
  static Result<int> FindSlot(const Graph& graph, std::string_view layer, int unnamed);
  Result<int> FindMachine(const Graph& graph, std::string_view name) const;

  // Above zero if a change of that slot with that fade is to be inertialized, over so long.
  Time SettleTime(int index, Time fade) const;
  // The same for a jump that has no fade of its own, such as a seek.
  Time JumpTime(int index) const;

  // Fades or cuts to `voice`, or to nothing. Returns whether it was inertialized.
  bool Change(int index, std::optional<Voice> voice, Fade fade, const Context& context,
              Blend blend = Blend::kBySwitch);
  // Whether the cross-fade that has just begun would jump. See BlendReverses.
  bool WillReverse(int index, Time duration, const Context& context) const;
  // If so, inertializes it.
  bool AvoidReversal(int index, const Context& context);
  // Change, and ends a state machine.
  Outcome Replace(int index, std::optional<Voice> voice, Time fade, const Context& context);
  Outcome StartShot(int index, Voice voice, Time fade_in, Time fade_out, const Context& context);
  void Release(int index, Time fade, const Context& context);
  Result<Outcome> SeekMixer(const command::Seek& seek, const Context& context);
  void DropInterrupted(Handle but, const Context& context);
  void YieldToMixer(Time fade, bool inertialized, const Context& context);
  template <typename Command>
  Result<Outcome> FadeInMixer(Command command, bool takes_base, const Context& context);

  Voice ClipVoice(std::shared_ptr<const Animation> animation, Loop loop, Speed speed,
                  std::optional<Time> start = {});
  Voice BlendVoice(std::shared_ptr<const BlendSpace> space, Speed speed = {}, double phase = 0);
  std::optional<Voice> StateVoice(const State& state, std::optional<double> phase,
                                  const Context& context);
  Speed StateSpeed(const State& state) const;

  void StartState(int index, int machine, int leaf, Time fade, const Context& context,
                  Blend blend = Blend::kBySwitch);
  Outcome PlayLeaf(int machine, int leaf, Time fade, const Context& context);
  void Decide(int index, const Context& context);
  void RunTransitions(int index, const Context& context);
  void Steer(int index, const Context& context);
  void TrackDriver(Time step);

  // By default the one that it last played, or else the first.
  Result<std::shared_ptr<const MotionSet>> FindMotionSet(const Graph& graph,
                                                         std::string_view name) const;
  // Begins matching, from the pose of the base.
  Voice MatchedVoice(const std::shared_ptr<const MotionSet>& set, const Context& context);
  std::optional<matching::Database::ForeignPose> BasePose(const Context& context) const;
  Vec3 BaseVelocity() const;
  // Whether StartMatching lies over what the base played, and the mixer is kept for its end.
  bool MatchingInterrupts() const;
  // Searches and switches, and sets the voice's speed and root motion for the step to come.
  void Match(Time step, const Context& context);

  // Adds the three recipes of a MovingPose.
  void RecordMoving(int last, const Character& character, bool in_place, RecipeBook& book) const;
  void EmitUpTo(int last, const Graph& graph, const Emission& emission) const;

  Mixer mixer_;
  std::vector<Slot> slots_;
  ParameterSet parameters_;
  Box<Matching> matching_;
  Time armed_{};  // The settle time that Inertialize asked for, until the next tick.
  Time settle_time_ = kDefaultFade;
  Driven driven_;
  bool inertializes_ = false;

  POSED_STORED(mixer_, slots_, parameters_, matching_, armed_, settle_time_, driven_,
               inertializes_);
};

}  // namespace posed
