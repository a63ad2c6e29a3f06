#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "engine/graph/character.h"

namespace posed {

// The daemon's assets. Any thread may use it.
class AssetStore {
 public:
  static constexpr size_t kMaxAssets = 10'000;

  using Listener = std::function<void(const std::shared_ptr<const Library>&)>;

  // `on_change` is told of each new library, in order, before the change returns.
  explicit AssetStore(Listener on_change) : on_change_(std::move(on_change)) {}

  std::shared_ptr<const Library> library() const;

  Result<std::shared_ptr<const Character>> Find(std::string_view name) const;

  // A version that has been replaced is found for as long as something still uses it.
  Result<std::shared_ptr<const Character>> Find(std::string_view name, uint64_t version) const;

  // Adds it, or replaces its namesake.
  Status Put(const std::shared_ptr<const Character>& character);

  Status Remove(std::string_view name);

 private:
  void Publish(Library library);

  const Listener on_change_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Library> library_ = std::make_shared<Library>();
  std::multimap<std::string, std::weak_ptr<const Character>, std::less<>> versions_;
};

}  // namespace posed
