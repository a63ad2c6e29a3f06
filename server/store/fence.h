#pragma once

#include <filesystem>
#include <string>

#include "engine/record/data_folder.h"
#include "server/host/tenure.h"
#include "server/store/file.h"

namespace posed {

// Keeps a world's former owners from its files, however long they were paused and whatever they
// believe. Each owner has a folder of its own, and every file that it makes or removes is renamed
// through that. The next owner removes the folder, and so those renames fail.
class Fence {
 public:
  // With epoch 0 there is no other daemon, and no folder.
  Fence(const record::DataFolder& data, std::string world, const Tenure& tenure);

  static std::filesystem::path Yard(const record::DataFolder& data);  // Where all of them are.

  // Makes the folder, and removes those of all earlier owners.
  Status Erect() const;
  void Dismantle() const;

  // If it passes, any later owner will read all that has been written so far.
  Status Check() const;

  // If the folder goes while they work, they name the takeover and not the step that failed by it.
  Result<File> Publish(const std::filesystem::path& path, std::string_view bytes) const;
  Status Remove(const std::filesystem::path& path) const;

 private:
  std::string world_;
  Tenure tenure_;
  std::filesystem::path folder_;
};

}  // namespace posed
