// What a world needs of the place where it is stored.

#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/record/entry.h"
#include "server/host/tenure.h"

namespace posed {

// A file on its way to a client.
struct Download {
  Tick tick{};  // The last in it.
  // The next piece, or nothing at the end. It may block.
  std::function<Result<std::string>()> next;
};

// Stores one world's entries, in order, on a thread of its own. One that fails keeps them, and
// tries again for as long as it lives.
class Journal {
 public:
  struct Progress {
    uint64_t writes = 0;  // So many calls of Write are stored.
    std::optional<Error> failure{};
    bool wants_checkpoint = false;  // It has grown long, and needs one to begin a new file.
  };
  using Listener = std::function<void(Progress)>;

  virtual ~Journal() = default;

  virtual void Write(std::vector<record::Entry> entries) = 0;

  // All that it has kept, as one recording.
  virtual void Share(std::function<void(Result<Download>)> done) = 0;
};

class Storage {
 public:
  virtual ~Storage() = default;

  virtual Time checkpoint_interval() const = 0;  // Of world time.

  // Its first entry is a checkpoint. Once that is stored, it has taken the place of whatever was
  // under the name, unless it `continues` that. The last journal of the name must be gone, or be
  // of an earlier epoch.
  virtual std::shared_ptr<Journal> Begin(record::Header header, const Tenure& tenure,
                                         bool continues, Journal::Listener listener) = 0;

  virtual void Remove(const std::string& name, const Tenure& tenure,
                      std::function<void(Status)> done) = 0;
};

}  // namespace posed
