#include "proto/convert/graphs.h"

#include "engine/core/overloaded.h"
#include "proto/convert/matching.h"
#include "proto/convert/types.h"

namespace posed::convert {
namespace {

// Leaves room in a reply of 4 MB for the skeleton and the clips.
class Budget {
 public:
  // Takes the room for `part` if there is that much.
  bool Admits(const google::protobuf::Message& part) {
    const size_t bytes = part.ByteSizeLong() + kFraming;
    if (bytes > left_) return false;
    left_ -= bytes;
    return true;
  }

 private:
  static constexpr size_t kFraming = 4;  // Bytes for a part's tag and length.

  size_t left_ = 1'000'000;
};

// An Opening, or a state's source.
template <typename Source>
void WriteSource(const Source& in, const Graph& graph, v1::Source& out) {
  std::visit(
      Overloaded{
          [](std::monostate) {},
          [&](const std::shared_ptr<const Animation>& clip) { out.set_clip(clip->name()); },
          [&](const std::shared_ptr<const BlendSpace>& space) { out.set_blend_space(space->name); },
          [&](const std::shared_ptr<const MotionSet>& set) { out.set_motion_set(set->name); },
          [&](int machine) { out.set_machine(graph.machines[machine].name); }},
      in);
}

std::string ToText(const Condition& condition, const Graph& graph) {
  constexpr std::string_view kSigns[] = {"<", "<=", "==", "!=", ">=", ">"};  // By Condition::Test.
  const Parameter& parameter = graph.parameters[condition.parameter];
  if (parameter.type == Parameter::Type::kBool || parameter.type == Parameter::Type::kTrigger) {
    return (condition.test == Condition::Test::kEqual ? "not " : "") + parameter.name;
  }
  return fmt::format("{} {} {}", parameter.name, kSigns[static_cast<size_t>(condition.test)],
                     condition.value);
}

void WriteParameter(const Parameter& in, v1::ParameterInfo& out) {
  out.set_name(in.name);
  out.set_type(static_cast<v1::ParameterType>(static_cast<int>(in.type) + 1));
  out.set_initial(in.initial);
}

void WriteBlendSpace(const BlendSpace& in, const Graph& graph, v1::BlendSpaceInfo& out) {
  out.set_name(in.name);
  out.set_id(in.id);
  for (const int parameter : in.parameters) {
    if (parameter != kNoParameter) out.add_parameters(graph.parameters[parameter].name);
  }
  for (size_t i = 0; i < in.samples.size(); ++i) {
    v1::BlendSample& sample = *out.add_samples();
    sample.set_clip(in.samples[i].animation->name());
    for (int axis = 0; axis < out.parameters_size(); ++axis)
      sample.add_at(in.map.points()[i][axis]);
  }
}

void WriteTransition(const Transition& in, const Graph& graph, v1::TransitionInfo& out) {
  if (in.from != kNoState) out.set_from_state(in.from);
  if (in.scope != kNoState) out.set_scope(in.scope);
  out.set_to_state(in.to);
  for (const Condition& condition : in.conditions) out.add_conditions(ToText(condition, graph));
  if (in.exit_time) out.set_exit_time(*in.exit_time);
  out.set_priority(in.priority);
  out.set_duration(ToSeconds(in.duration));
  out.set_blend(in.inertialize ? v1::TRANSITION_BLEND_INERTIALIZE
                               : v1::TRANSITION_BLEND_CROSS_FADE);
}

// All but its name. Gives up, and returns false, at the first part that there is no room for.
bool WriteIfRoom(const Machine& in, const Graph& graph, Budget& budget, v1::MachineInfo& out) {
  for (int index = 0; const State& state : in.states) {
    v1::StateInfo& info = *out.add_states();
    info.set_path(state.path);
    if (state.parent != kNoState) info.set_parent(state.parent);
    if (state.leaf == index++) {
      WriteSource(state.source, graph, *info.mutable_plays());
      info.set_loop(ToProto(state.loop));
    } else {
      info.set_default_state(state.leaf);
    }
    if (!budget.Admits(info)) return false;
  }
  out.set_default_state(in.start);
  for (const auto& [name, state] : in.entries) {
    v1::EntryPoint& entry = *out.add_entries();
    entry.set_name(name);
    entry.set_state(state);
    if (!budget.Admits(entry)) return false;
  }
  for (const Transition& transition : in.transitions) {
    v1::TransitionInfo& info = *out.add_transitions();
    WriteTransition(transition, graph, info);
    if (!budget.Admits(info)) return false;
  }
  return true;
}

void WriteLayer(const Layer& in, const Character& character, v1::LayerInfo& out) {
  const Graph& graph = character.graph();
  out.set_name(*in.name);
  out.set_mode(in.additive ? v1::LAYER_MODE_ADDITIVE : v1::LAYER_MODE_OVERRIDE);
  uint32_t reached = 0;
  for (int joint = 0; joint < character.skeleton().joint_count(); ++joint) {
    if (!in.mask || in.mask->weight(joint) > 0) ++reached;
  }
  out.set_joint_count(reached);
  out.set_weight(in.weight);
  if (in.weight_parameter != kNoParameter) {
    out.set_weight_parameter(graph.parameters[in.weight_parameter].name);
  }
  WriteSource(in.opening, graph, *out.mutable_plays());
}

void WriteSocket(const Socket& in, v1::SocketInfo& out) {
  out.set_name(in.name);
  out.set_joint(in.joint);
  Write(in.offset, *out.mutable_offset());
}

void WriteChain(const NamedChain& in, v1::IkChainInfo& out) {
  out.set_name(in.name);
  out.set_upper(in.chain.upper);
  out.set_mid(in.chain.mid);
  out.set_end(in.chain.end);
}

void WriteGarment(const Garment& in, v1::GarmentInfo& out) {
  out.set_name(in.name);
  for (const std::vector<int>& chain : in.chains) {
    out.mutable_joints()->Add(chain.begin(), chain.end());
  }
  out.set_chain_count(static_cast<uint32_t>(in.chains.size()));
  out.set_active(in.active);
}

}  // namespace

void Write(const Character& in, v1::Graph& out) {
  const Graph& graph = in.graph();
  for (const Parameter& parameter : graph.parameters)
    WriteParameter(parameter, *out.add_parameters());
  WriteSource(graph.opening, graph, *out.mutable_base());
  for (const Layer& layer : graph.layers) WriteLayer(layer, in, *out.add_layers());
  for (const Socket& socket : graph.sockets) WriteSocket(socket, *out.add_sockets());
  for (const NamedChain& chain : graph.chains) WriteChain(chain, *out.add_ik_chains());
  for (const Garment& garment : graph.garments) WriteGarment(garment, *out.add_garments());
  for (const auto& set : graph.motion_sets) Write(*set, *out.add_motion_sets());

  Budget budget;
  for (const auto& space : graph.blend_spaces) {
    v1::BlendSpaceInfo& info = *out.add_blend_spaces();
    WriteBlendSpace(*space, graph, info);
    if (!budget.Admits(info)) info.clear_samples();
  }
  bool room = true;
  for (const Machine& machine : graph.machines) {
    v1::MachineInfo& info = *out.add_machines();
    room = room && WriteIfRoom(machine, graph, budget, info);
    if (!room) {
      info.Clear();
      info.set_omitted(true);
    }
    info.set_name(machine.name);
  }
}

}  // namespace posed::convert
