#include "engine/graph/compile.h"

#include "engine/graph/compile_context.h"

namespace posed {
namespace {

Status AddParameters(compile::Context& context) {
  POSED_TRY(context.Limit(context.source().parameters, "parameters", Graph::kMaxParameters));
  for (const auto& [name, type, initial, lifetime] : context.source().parameters) {
    const double held = type == Parameter::Type::kFloat ? static_cast<float>(initial) : initial;
    context.graph().parameters.Add(name.text, {name.text, type, held, FromSeconds(lifetime)});
  }
  return {};
}

}  // namespace

Result<CompiledGraph> CompileGraph(const CompileJob& job) {
  const auto graph = std::make_shared<Graph>();
  compile::Context context(job, *graph);
  POSED_TRY(AddParameters(context));
  POSED_TRY(compile::AddBody(context));
  POSED_TRY(compile::AddBlendSpaces(context));
  POSED_TRY(compile::AddMotionSets(context));
  POSED_TRY(compile::AddMachines(context));
  POSED_TRY(compile::AddLayers(context));
  graph->hash = Hash(job.source);
  std::vector<Hitbox> hitboxes = POSED_TRY(compile::CompileHitboxes(context));
  return CompiledGraph{graph, context.ListWarnings(), std::move(hitboxes)};
}

}  // namespace posed
