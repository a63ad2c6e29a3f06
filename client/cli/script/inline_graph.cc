#include "client/cli/script/inline_graph.h"

#include "client/cli/output/json.h"
#include "engine/format/character_graph.h"

namespace posed::cli {
namespace {

using format::Yaml;

// Writes a value out as a document of its own, since that is what a daemon takes. Flow style does
// not mind where its lines break, so each part can go on the line that it came from.
class Excerpt {
 public:
  Status Add(const Yaml& yaml) {
    MoveTo(yaml.line());
    if (yaml.is_scalar()) {
      const std::string_view text = POSED_TRY(yaml.Text());
      const bool plain = yaml.Number() || yaml.Integer() || yaml.Flag();
      text_ += plain ? std::string(text) : Json(text).text();
    } else if (yaml.present()) {
      POSED_TRY(AddCollection(yaml));
    } else {
      text_ += '~';
    }
    return {};
  }

  const std::string& text() const { return text_; }

 private:
  Status AddCollection(const Yaml& yaml) {
    text_ += yaml.is_map() ? '{' : '[';
    for (const Yaml& part : POSED_TRY(yaml.is_map() ? yaml.Map() : yaml.List())) {
      MoveTo(part.line());
      if (yaml.is_map()) text_ += Json(part.key()).text() + ": ";
      POSED_TRY(Add(part));
      text_ += ", ";
    }
    text_ += yaml.is_map() ? '}' : ']';
    return {};
  }

  // Never back, which is where an alias leads.
  void MoveTo(int line) {
    for (; line_ < line; ++line_) text_ += '\n';
  }

  std::string text_;
  int line_ = 1;
};

}  // namespace

Result<std::shared_ptr<const GraphSource>> ReadInlineGraph(std::string_view file,
                                                           const Yaml& yaml) {
  if (!yaml.is_map()) return yaml.Mismatch("a map, with the keys of a graph");
  Excerpt excerpt;
  POSED_TRY(excerpt.Add(yaml));
  return character::ReadGraphDocument(file, excerpt.text());
}

}  // namespace posed::cli
