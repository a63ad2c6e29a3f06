#include "client/cli/output/stack_view.h"

#include <algorithm>

#include <fmt/format.h>

#include "client/cli/output/event_text.h"
#include "client/cli/output/table.h"
#include "client/cli/output/units.h"
#include "engine/core/text.h"

namespace posed::cli {
namespace {

std::string ToText(const v1::BlendState& blend) {
  std::vector<std::string> value;
  for (const float number : blend.value()) value.push_back(Fixed(number, 3));
  return fmt::format("blend space {} at ({}), phase {}", Quoted(blend.name()),
                     fmt::join(value, ", "), Fixed(blend.phase(), 3));
}

std::string ToText(const v1::TransitionState& transition) {
  const bool inertialized = transition.blend() == v1::TRANSITION_BLEND_INERTIALIZE;
  return fmt::format("{} from {} to {}, {} of {} s", inertialized ? "settling" : "fading",
                     Quoted(transition.from_state()), Quoted(transition.to_state()),
                     Fixed(transition.elapsed(), 3), Fixed(transition.duration(), 3));
}

// A line for each thing that there is to say of it. `idle` stands in if there is none.
void PrintSlot(std::string_view title, const v1::Slot& slot, std::string_view idle) {
  std::vector<std::string> lines;
  if (slot.has_machine()) {
    const v1::MachineState& machine = slot.machine();
    lines.push_back(fmt::format("machine {} in state {} for {} s", Quoted(machine.name()),
                                Quoted(machine.state()), Fixed(machine.time_in_state(), 3)));
    if (machine.has_transition()) lines.push_back(ToText(machine.transition()));
  }
  if (slot.has_blend_space()) lines.push_back(ToText(slot.blend_space()));
  if (!slot.clip().empty()) {
    lines.push_back(fmt::format("clip {} at {} s{}", Quoted(slot.clip()), Fixed(slot.time(), 3),
                                slot.driven() ? ", driven by the caller" : ""));
  }
  if (lines.empty()) lines.emplace_back(idle);
  if (slot.coverage() > 0 && slot.coverage() < 1)
    lines.push_back("shown at " + Fixed(slot.coverage(), 3));
  if (slot.settling()) lines.emplace_back("settling after a cut");
  fmt::print("{}: {}\n", title, fmt::join(lines, "\n  "));
}

void AddClips(Table& table, const std::string& name, const v1::Slot& slot) {
  for (const v1::ClipState& clip : slot.clips()) {
    table.Add({name, std::to_string(clip.handle()), clip.clip(), Fixed(clip.position().time(), 3),
               Fixed(clip.duration(), 3), std::to_string(clip.position().passes()),
               Fixed(clip.weight(), 3),
               Listed({clip.blend_space().empty() ? "" : "in " + clip.blend_space(),
                       clip.leaving() ? "leaving" : ""})});
  }
}

std::string RotationText(const v1::Quat& q) {
  return fmt::format("({}, {}, {}, {})", Short(q.x()), Short(q.y()), Short(q.z()), Short(q.w()));
}

void PrintChains(const v1::ActorState& state) {
  Table table{"IK CHAIN", ">HANDLE", "JOINTS", "END", "GOAL"};
  for (const v1::IkChainState& chain : state.ik_chains()) {
    const bool reaches = chain.weight() > 0;
    const std::string goal =
        Listed({reaches ? cli::ToText(chain.target()) + " by " + Short(chain.weight()) : "",
                reaches && chain.has_pole() ? "pole " + cli::ToText(chain.pole()) : "",
                chain.rotation_weight() > 0 ? "turned to " + RotationText(chain.rotation()) +
                                                  " by " + Short(chain.rotation_weight())
                                            : ""});
    table.Add({chain.name().empty() ? "-" : chain.name(), std::to_string(chain.handle()),
               Listed({LastName(chain.upper()), LastName(chain.mid()), LastName(chain.end())}),
               cli::ToText(chain.solved_end()), goal.empty() ? "none" : goal});
  }
  PrintSection(table);
}

template <typename Clips>
std::string Heaviest(const Clips& clips) {
  const auto found = std::ranges::max_element(clips, {}, &Clips::value_type::weight);
  return found == clips.end() ? "" : found->clip();
}

}  // namespace

std::string LastName(const std::string& path) { return path.substr(path.rfind('/') + 1); }

void PrintStack(const v1::ActorState& state) {
  Table parameters{"PARAMETER", "VALUE"};
  for (const v1::ParameterValue& value : state.parameters()) {
    parameters.Add(
        {value.name(), value.has_flag() ? fmt::to_string(value.flag()) : Short(value.number())});
  }
  PrintSection(parameters);

  Table clips{"SLOT", ">HANDLE", "CLIP", ">TIME", ">OF", ">PASS", ">WEIGHT", "NOTES"};
  fmt::print("\n");
  PrintSlot("Base", state.base(), "the mixer");
  AddClips(clips, "base", state.base());
  PrintSlot("One-shot", state.one_shot(), "none");
  AddClips(clips, "one-shot", state.one_shot());
  for (const v1::LayerState& layer : state.layers()) {
    PrintSlot(fmt::format("Layer {} at weight {}", Quoted(layer.name()), Short(layer.weight())),
              layer.slot(), "nothing");
    AddClips(clips, layer.name(), layer.slot());
  }
  if (const v1::InertializationState& inertia = state.inertialization(); inertia.enabled()) {
    fmt::print("Inertialization is on, and settles in {} s\n", Short(inertia.settle_time()));
  }
  PrintSection(clips);
}

void PrintProceduralSteps(const v1::ActorState& state) {
  Table joints{"JOINT", "CHANGE"};
  for (const v1::JointOffset& entry : state.offsets()) {
    joints.Add({entry.joint(), "moved by " + ToText(entry.offset())});
  }
  for (const v1::JointRotation& entry : state.rotations()) {
    joints.Add({entry.joint(), fmt::format("turned by {} of {}", Short(entry.weight()),
                                           RotationText(entry.rotation()))});
  }
  PrintSection(joints);
  PrintChains(state);
  if (state.has_pose_override()) {
    fmt::print("\nA pose override holds {} at weight {}\n",
               Counted(state.pose_override().joint_count(), "joint"),
               Short(state.pose_override().weight()));
  }

  Table garments{"GARMENT", "STATE", "WIND"};
  for (const v1::GarmentState& garment : state.garments()) {
    garments.Add({garment.name(), garment.active() ? "active" : "off", ToText(garment.wind())});
  }
  PrintSection(garments);

  Table sockets{"SOCKET", "POSITION", "ROTATION"};
  for (const v1::SocketState& socket : state.sockets()) {
    sockets.Add({socket.name(), ToText(socket.position()), RotationText(socket.rotation())});
  }
  PrintSection(sockets);
}

std::string Activity(const v1::ActorState& state) {
  const v1::Slot& base = state.base();
  const std::string clip =
      base.playing() ? Heaviest(base.clips()) : Heaviest(state.mixer().playbacks());
  std::string text = base.machine().state();
  if (!base.has_machine()) {
    text = state.matching().active() ? "matching: " + clip : clip;
  } else if ((base.has_blend_space() || state.matching().active()) &&
             !base.machine().has_transition()) {
    text += ": " + clip;
  }
  if (state.one_shot().playing()) text += " + " + state.one_shot().clip();
  for (const v1::LayerState& layer : state.layers()) {
    const v1::Slot& slot = layer.slot();
    if (slot.playing() && layer.weight() > 0 && !slot.clip().empty()) text += " + " + slot.clip();
  }
  return Printable(text);
}

}  // namespace posed::cli
