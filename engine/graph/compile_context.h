// What the parts of the graph's compiler share.

#pragma once

#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/graph/compile.h"

namespace posed::compile {

// Looks names up, and says on which line something is wrong.
class Context {
 public:
  // Both must outlive it.
  Context(const CompileJob& job, Graph& graph) : job_(&job), graph_(&graph) {}

  const GraphSource& source() const { return job_->source; }
  const Skeleton& skeleton() const { return job_->skeleton; }
  const Character::Animations& animations() const { return job_->animations; }
  const Graph& previous() const { return job_->previous; }
  Graph& graph() const { return *graph_; }  // As far as it has been compiled.

  Result<int> FindJoint(const written::Name& name) const;
  Result<std::shared_ptr<const Animation>> FindClip(const written::Name& name) const;
  Result<std::shared_ptr<const BlendSpace>> FindBlendSpace(const written::Name& name) const;
  Result<std::shared_ptr<const MotionSet>> FindMotionSet(const written::Name& name) const;
  // `use` is such as "a speed".
  Result<int> FindFloat(const written::Name& parameter, std::string_view use) const;

  template <typename T>
  Result<int> Find(const Catalogue<T>& in, std::string_view kind, const written::Name& name) const {
    return At(name.line, in.Find(kind, name.text));
  }

  template <typename T>
  Result<T> At(written::Line line, Result<T> result) const {
    if (result) return result;
    return Within(source().Place(line), std::move(result));
  }

  template <typename... Args>
  Failure Refuse(written::Line line, fmt::format_string<Args...> cause, Args&&... args) const {
    return Invalid("{}: {}", source().Place(line), fmt::format(cause, std::forward<Args>(args)...));
  }

  // Refuses the first of `items` that is past the limit. `things` is a plural.
  template <typename T>
  Status Limit(const std::vector<T>& items, std::string_view things, size_t limit) const {
    if (items.size() <= limit) return {};
    return At(items[limit].name.line, CheckCount(items.size(), things, limit));
  }

  // A nested machine is compiled many times over, so a warning that is repeated counts once.
  template <typename... Args>
  void Warn(written::Line line, fmt::format_string<Args...> cause, Args&&... args) {
    warnings_.emplace(line, fmt::format(cause, std::forward<Args>(args)...));
  }

  std::vector<std::string> ListWarnings() const;

  // See Character::Progress.
  void Report(std::string_view task, double part) const {
    if (job_->progress) job_->progress(task, part);
  }

 private:
  const CompileJob* job_;
  Graph* graph_;
  std::set<std::pair<written::Line, std::string>> warnings_;
};

// "a float", "an int" and so on.
std::string_view Describe(Parameter::Type type);

// Each adds to the graph, and may look up what those above it added.
Status AddBody(Context& context);  // Sockets, IK chains, capsules and garments.
Status AddBlendSpaces(Context& context);
Status AddMotionSets(Context& context);
Status AddMachines(Context& context);
Status AddLayers(Context& context);  // And the base.

Result<std::vector<Hitbox>> CompileHitboxes(const Context& context);

}  // namespace posed::compile
