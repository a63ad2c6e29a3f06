#include <algorithm>
#include <optional>

#include "engine/graph/compile_context.h"
#include "engine/pose/evaluator.h"

namespace posed::compile {
namespace {

constexpr size_t kMaxMasks = 256;

using Masks = Catalogue<std::shared_ptr<const Mask>>;

Result<std::shared_ptr<const Mask>> CompileMask(const Context& context,
                                                std::span<const written::MaskEntry> entries) {
  const Skeleton& skeleton = context.skeleton();
  std::vector<std::optional<float>> given(skeleton.joint_count());
  for (const auto& [name, weight] : entries) {
    const int joint = POSED_TRY(context.FindJoint(name));
    if (given[joint]) return context.Refuse(name.line, "the mask has {} twice", Quoted(name.text));
    given[joint] = weight;
  }
  std::vector<float> weights(given.size());
  for (const int joint : skeleton.order()) {
    const int parent = skeleton.parents()[joint];
    weights[joint] = given[joint].value_or(parent == kNoJoint ? 0 : weights[parent]);
  }
  return std::make_shared<Mask>(skeleton, weights);
}

Result<std::shared_ptr<const Mask>> MaskOf(const Context& context, const Masks& masks,
                                           const written::Layer& layer) {
  if (const auto* entries = std::get_if<std::vector<written::MaskEntry>>(&layer.mask)) {
    return CompileMask(context, *entries);
  }
  const auto* name = std::get_if<written::Name>(&layer.mask);
  if (name == nullptr) return nullptr;
  if (const Result<int> index = masks.Find("mask", name->text)) return masks[*index];
  const Result<int> joint = context.FindJoint(*name);
  if (joint || joint.error().code != ErrorCode::kNotFound) {
    return CompileMask(context, std::array{written::MaskEntry{*name}});
  }
  std::vector<std::string_view> known;
  for (const written::Mask& mask : context.source().masks) known.emplace_back(mask.name.text);
  for (const Joint& each : context.skeleton().joints()) known.emplace_back(each.name);
  return NotFound("{}: there is no mask or joint {}{}", context.source().Place(name->line),
                  Quoted(name->text), Suggestion(name->text, known));
}

Result<FrozenPose> CompileReference(const Context& context,
                                    const std::optional<written::Reference>& reference) {
  const Skeleton& skeleton = context.skeleton();
  if (!reference) return FrozenPose{{skeleton.rest_rows().begin(), skeleton.rest_rows().end()}};
  const auto animation = POSED_TRY(context.FindClip(reference->clip));
  const double seconds =
      POSED_TRY(context.At(reference->clip.line, SecondsInto(animation->source(), reference->at)));
  const Time time = std::min(FromSeconds(seconds), animation->timeline().period());
  return Freeze(skeleton, SamplePose(skeleton, animation->in_place(), time));
}

Result<Opening> CompileOpening(const Context& context, const written::Play& play) {
  switch (play.kind) {
    case written::Play::Kind::kClip:
      return POSED_TRY(context.FindClip(play.name));
    case written::Play::Kind::kBlendSpace:
      return POSED_TRY(context.FindBlendSpace(play.name));
    case written::Play::Kind::kMotionSet:
      return POSED_TRY(context.FindMotionSet(play.name));
    case written::Play::Kind::kMachine:
      return POSED_TRY(context.Find(context.graph().machines, "machine", play.name));
    case written::Play::Kind::kNothing:
      break;
  }
  return Opening();
}

Result<Layer> CompileLayer(const Context& context, const Masks& masks,
                           const written::Layer& source) {
  Layer layer{.name = std::make_shared<std::string>(source.name.text),
              .additive = source.additive,
              .weight = static_cast<float>(source.weight.times)};
  layer.mask = POSED_TRY(MaskOf(context, masks, source));
  if (source.additive) {
    layer.reference =
        std::make_shared<FrozenPose>(POSED_TRY(CompileReference(context, source.reference)));
  }
  if (source.weight.parameter) {
    layer.weight_parameter = POSED_TRY(context.FindFloat(*source.weight.parameter, "a weight"));
  }
  layer.opening = POSED_TRY(CompileOpening(context, source.play));
  const int* machine = std::get_if<int>(&layer.opening);
  if (source.play.kind == written::Play::Kind::kMotionSet ||
      (machine != nullptr && context.graph().machines[*machine].matches)) {
    return context.Refuse(source.play.name.line,
                          "layer {} would play a motion set, and only the base can",
                          Quoted(source.name.text));
  }
  return layer;
}

}  // namespace

Status AddLayers(Context& context) {
  const GraphSource& source = context.source();
  POSED_TRY(context.Limit(source.masks, "masks", kMaxMasks));
  POSED_TRY(context.Limit(source.layers, "layers", Graph::kMaxLayers));
  Masks masks;
  for (const written::Mask& mask : source.masks) {
    const auto compiled = POSED_TRY(CompileMask(context, mask.entries));
    masks.Add(mask.name.text, compiled);
  }
  context.graph().opening = POSED_TRY(CompileOpening(context, source.base));
  for (const written::Layer& layer : source.layers) {
    Layer compiled = POSED_TRY(CompileLayer(context, masks, layer));
    context.graph().layers.Add(layer.name.text, std::move(compiled));
  }
  return {};
}

}  // namespace posed::compile
