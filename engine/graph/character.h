#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/asset/animation.h"
#include "engine/asset/source_asset.h"
#include "engine/graph/graph.h"

namespace posed {

struct HitboxSet;

// One version of an asset, ready to play: everything that its actors share. It never changes.
class Character {
 public:
  using Animations = std::map<std::string, std::shared_ptr<const Animation>, std::less<>>;

  // Told, on the caller's thread, what is being done and which part of that is over. The last call
  // for each task has 1.
  using Progress = std::function<void(std::string_view task, double part)>;

  // Bakes every clip and builds every motion set, which takes far longer than a tick.
  static Result<std::shared_ptr<const Character>> Create(std::string name, SourceAsset source,
                                                         const Progress& progress = {});

  // Of clips that are baked already. It shares what it can of the motion sets of `kin`, which is
  // null or has the same skeleton.
  static Result<std::shared_ptr<const Character>> Assemble(std::string name,
                                                           const SourceAsset& rest,
                                                           Animations animations,
                                                           const Character* kin);

  // The next version, with `clip` added or in place of its namesake. The other clips are shared.
  Result<std::shared_ptr<const Character>> WithClip(Clip clip) const;
  // Refused while the graph names it.
  Result<std::shared_ptr<const Character>> WithoutClip(std::string_view clip) const;
  // Null takes the graph away.
  Result<std::shared_ptr<const Character>> WithGraph(std::shared_ptr<const GraphSource> graph,
                                                     const Progress& progress = {}) const;

  const std::string& name() const { return name_; }
  const Skeleton& skeleton() const { return *skeleton_; }
  const Animations& animations() const { return animations_; }
  const Graph& graph() const { return *graph_; }
  // Null if it has no graph.
  const std::shared_ptr<const GraphSource>& graph_source() const { return graph_source_; }
  // Those that its graph declares, or else some fitted to its skeleton.
  const HitboxSet& hitboxes() const { return *hitboxes_; }
  // Those of its files, and then those of its graph.
  const std::vector<std::string>& warnings() const { return warnings_; }
  std::span<const std::string> file_warnings() const {
    return std::span(warnings_).first(file_warnings_);
  }
  size_t baked_bytes() const;  // With its motion sets.

  // A hash of the content.
  uint64_t version() const { return version_; }

  Result<std::shared_ptr<const Animation>> Find(std::string_view clip) const;

 private:
  // With no clips yet.
  Character(std::string name, const SourceAsset& source);

  Status Put(Clip clip);
  Status Compile(const Progress& progress = {});
  Status Seal();

  std::string name_;
  std::shared_ptr<const Skeleton> skeleton_;
  Animations animations_;
  std::shared_ptr<const GraphSource> graph_source_;
  std::shared_ptr<const Graph> graph_ = std::make_shared<Graph>();
  std::shared_ptr<const HitboxSet> hitboxes_;
  std::vector<std::string> warnings_;
  size_t file_warnings_ = 0;
  uint64_t version_ = 0;
};

// The newest version of each asset, by name.
using Library = std::map<std::string, std::shared_ptr<const Character>, std::less<>>;

Result<std::shared_ptr<const Character>> FindCharacter(const Library& library,
                                                       std::string_view name);

}  // namespace posed
