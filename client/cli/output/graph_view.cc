#include "client/cli/output/graph_view.h"

#include <fmt/format.h>

#include "client/cli/output/asset_view.h"
#include "client/cli/output/event_text.h"
#include "client/cli/output/table.h"
#include "client/cli/output/units.h"

namespace posed::cli {
namespace {

// The first few of `items`, each by its `name`.
std::string Some(const auto& items, const auto& name) {
  constexpr int kShown = 8;
  std::vector<std::string> names;
  for (int i = 0; i < std::min(items.size(), kShown); ++i) {
    names.push_back(std::invoke(name, items[i]));
  }
  if (items.size() > kShown) names.push_back(fmt::format("{} more", items.size() - kShown));
  return fmt::to_string(fmt::join(names, ", "));
}

std::string Describe(const v1::ParameterInfo& parameter) {
  const auto* type = v1::ParameterType_descriptor()->FindValueByNumber(parameter.type());
  const std::string initial =
      parameter.type() == v1::PARAMETER_TYPE_BOOL ? "true" : Short(parameter.initial());
  return Listed(
      {type ? ShortName(*type) : "?", parameter.initial() == 0 ? "" : "at first " + initial});
}

std::string Describe(const v1::MotionSetInfo& set) {
  return Listed({Counted(set.clip_count(), "clip"), Counted(set.frame_count(), "frame"),
                 Bytes(set.bytes()),
                 set.tags().empty() ? "" : "tags " + Some(set.tags(), std::identity())});
}

std::string Describe(const v1::MachineInfo& machine) {
  if (machine.omitted()) return "too large to describe";
  const std::string entries = Some(machine.entries(), &v1::EntryPoint::name);
  return fmt::format("states {}; {}{}", Some(machine.states(), &v1::StateInfo::path),
                     Counted(machine.transitions_size(), "transition"),
                     entries.empty() ? "" : "; entry points " + entries);
}

std::string Describe(const v1::LayerInfo& layer) {
  return Listed({layer.mode() == v1::LAYER_MODE_ADDITIVE ? "additive" : "override",
                 Counted(layer.joint_count(), "joint"),
                 layer.weight() == 1 ? "" : "weight " + Short(layer.weight()),
                 layer.weight_parameter().empty() ? "" : "weighed by " + layer.weight_parameter(),
                 SourceText(layer.plays())});
}

}  // namespace

std::string SourceText(const v1::Source& source) {
  if (source.has_clip()) return "clip " + source.clip();
  if (source.has_blend_space()) return "blend space " + source.blend_space();
  if (source.has_motion_set()) return "motion set " + source.motion_set();
  return source.has_machine() ? "machine " + source.machine() : "";
}

void PrintGraph(const v1::Graph& graph, const v1::Skeleton& skeleton) {
  Table table{"GRAPH", "NAME", "NOTES"};
  for (const v1::ParameterInfo& parameter : graph.parameters()) {
    table.Add({"parameter", parameter.name(), Describe(parameter)});
  }
  for (const v1::BlendSpaceInfo& space : graph.blend_spaces()) {
    table.Add({"blend space", space.name(),
               fmt::format("id {}, by {}: {}", space.id(), fmt::join(space.parameters(), " and "),
                           Some(space.samples(), &v1::BlendSample::clip))});
  }
  for (const v1::MotionSetInfo& set : graph.motion_sets()) {
    table.Add({"motion set", set.name(), Describe(set)});
  }
  for (const v1::MachineInfo& machine : graph.machines()) {
    table.Add({"machine", machine.name(), Describe(machine)});
  }
  if (const std::string base = SourceText(graph.base()); !base.empty())
    table.Add({"base", "", base});
  for (const v1::LayerInfo& layer : graph.layers()) {
    table.Add({"layer", layer.name(), Describe(layer)});
  }
  for (const v1::SocketInfo& socket : graph.sockets()) {
    table.Add({"socket", socket.name(), "on " + JointName(skeleton, socket.joint())});
  }
  for (const v1::IkChainInfo& chain : graph.ik_chains()) {
    table.Add({"IK chain", chain.name(),
               Listed({JointName(skeleton, chain.upper()), JointName(skeleton, chain.mid()),
                       JointName(skeleton, chain.end())})});
  }
  for (const v1::GarmentInfo& garment : graph.garments()) {
    table.Add(
        {"garment", garment.name(),
         Listed({Counted(garment.chain_count(), "chain"), Counted(garment.joints_size(), "joint"),
                 garment.active() ? "" : "off at first"})});
  }
  PrintSection(table);
}

}  // namespace posed::cli
