#include "engine/graph/compile_context.h"

namespace posed::compile {
namespace {

constexpr size_t kMaxWarnings = 100;

}  // namespace

Result<int> Context::FindJoint(const written::Name& name) const {
  return At(name.line, skeleton().Find(name.text));
}

Result<std::shared_ptr<const Animation>> Context::FindClip(const written::Name& name) const {
  const auto found = animations().find(name.text);
  if (found != animations().end()) return found->second;
  return NotFound("{}: there is no clip {}{}", source().Place(name.line), Quoted(name.text),
                  SuggestKey(name.text, animations()));
}

Result<std::shared_ptr<const BlendSpace>> Context::FindBlendSpace(const written::Name& name) const {
  return graph_->blend_spaces[POSED_TRY(Find(graph_->blend_spaces, "blend space", name))];
}

Result<std::shared_ptr<const MotionSet>> Context::FindMotionSet(const written::Name& name) const {
  return graph_->motion_sets[POSED_TRY(Find(graph_->motion_sets, "motion set", name))];
}

Result<int> Context::FindFloat(const written::Name& parameter, std::string_view use) const {
  const int index = POSED_TRY(Find(graph_->parameters, "parameter", parameter));
  const Parameter::Type type = graph_->parameters[index].type;
  if (type == Parameter::Type::kFloat) return index;
  return Refuse(parameter.line, "parameter {} is {}, but {} needs a float", Quoted(parameter.text),
                Describe(type), use);
}

std::vector<std::string> Context::ListWarnings() const {
  std::vector<std::string> lines;
  for (const auto& [line, text] : warnings_) {
    if (lines.size() == kMaxWarnings) {
      lines.push_back(fmt::format("{}: {} more warnings from here on are left out",
                                  source().Place(line), warnings_.size() - kMaxWarnings));
      break;
    }
    lines.push_back(fmt::format("{}: {}", source().Place(line), text));
  }
  return lines;
}

std::string_view Describe(Parameter::Type type) {
  switch (type) {
    case Parameter::Type::kFloat:
      return "a float";
    case Parameter::Type::kInt:
      return "an int";
    case Parameter::Type::kBool:
      return "a bool";
    case Parameter::Type::kTrigger:
      break;
  }
  return "a trigger";
}

}  // namespace posed::compile
