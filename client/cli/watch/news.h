#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <variant>

#include "client/cli/output/json.h"
#include "client/cli/remote.h"

namespace posed::cli {

struct FieldChange {
  uint64_t tick = 0;
  v1::Actor actor;
  v1::FieldValue field;
};

// A window that was open when the stream began, or when it lost events.
struct WindowFound {
  uint64_t tick = 0;
  uint64_t actor = 0;
  v1::OpenWindow window;
};

// What a stream tells besides poses, oldest first.
class News {
 public:
  using Item = std::variant<v1::Event, FieldChange, WindowFound>;

  static constexpr size_t kMaxItems = 10'000;

  // Past the limit, these drop the oldest.
  void Add(const client::WatchFrame& frame);
  void Add(News later);

  const std::deque<Item>& items() const { return items_; }
  uint64_t dropped() const { return dropped_; }

 private:
  void Push(Item item);

  std::deque<Item> items_;
  uint64_t dropped_ = 0;
};

// Puts news into words. It asks `client` for the names of fields.
class NewsReader {
 public:
  explicit NewsReader(client::Client client) : client_(std::move(client)) {}

  std::string Line(const News::Item& item);

  // Sets "events", "field_changes", "open_windows" and "omitted".
  void AddTo(Json& object, const News& news);

 private:
  std::string LabelOf(const FieldChange& change);

  client::Client client_;
  std::map<std::string, std::shared_ptr<const Skeleton>> skeletons_;  // By asset version.
};

}  // namespace posed::cli
