// Checked reading of YAML that people write by hand. Only yaml_tree.cc sees yaml-cpp.

#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/core/result.h"

namespace posed::format {

struct YamlNode;

// A place in a document, and the value there if there is one. Stepping to a place always works: a
// step through a value that is no map fails the read that follows. A null counts as absent. Errors
// read "file:line: cause". Copies are cheap, and text lives as long as any Yaml of its document.
class Yaml {
 public:
  // `bytes` is one document, in any encoding that DecodeText knows. `file` is for messages.
  static Result<Yaml> Parse(std::string_view file, std::string_view bytes);

  Yaml() = default;

  Yaml operator[](std::string_view key) const;

  bool present() const;
  bool is_scalar() const;
  bool is_list() const;
  bool is_map() const;
  bool quoted() const;  // Whether a scalar is text by its form, as "12" is and 12 is not.

  // The key that this stands under. An item of a list has the key of the list.
  std::string_view key() const { return key_; }

  // From 1. A value in a map has the line of its key, and an absent one the line of the map.
  int line() const { return line_; }
  std::string place() const;  // "file:line", for Within.

  // The same for every way of reaching one value, aliases included.
  const void* identity() const { return node_; }

  // Without a fallback, an absent value is an error. Any scalar will do as text, but a quoted one
  // is neither a number nor a flag.
  Result<std::string_view> Text(std::optional<std::string_view> fallback = {}) const;
  Result<double> Number(std::optional<double> fallback = {}) const;     // Finite.
  Result<int64_t> Integer(std::optional<int64_t> fallback = {}) const;  // Decimal, or 0x and hex.
  Result<bool> Flag(std::optional<bool> fallback = {}) const;  // true, yes, on; false, no, off.

  // Fills `numbers` from a list of that length, or leaves it alone if absent. Each is within
  // limits::kMagnitude.
  Status Numbers(std::span<float> numbers) const;

  // The index of the text among `words`.
  Result<size_t> OneOf(std::span<const std::string_view> words) const;

  // The meaning of the text: Choice<Side>({{"left", Side::kLeft}, {"right", Side::kRight}}).
  template <typename T>
  Result<T> Choice(std::initializer_list<std::pair<std::string_view, T>> meanings,
                   std::optional<T> fallback = {}) const {
    if (fallback && omitted()) return *fallback;
    std::vector<std::string_view> words;
    for (const auto& meaning : meanings) words.push_back(meaning.first);
    return meanings.begin()[POSED_TRY(OneOf(words))].second;
  }

  // In the file's order, and empty if absent.
  Result<std::vector<Yaml>> List() const;
  Result<std::vector<Yaml>> Map() const;  // The values, each with its key().
  std::vector<Yaml> OneOrMany() const;    // The items of a list, or else this value alone.

  // Fails unless this is absent, or a map with no keys but these.
  Status CheckKeys(std::span<const std::string_view> known) const;
  Status CheckKeys(std::initializer_list<std::string_view> known) const {
    return CheckKeys(std::span(known.begin(), known.size()));
  }

  template <typename... Args>
  Failure Refuse(fmt::format_string<Args...> cause, Args&&... args) const {
    return Invalid("{}: {}", place(), fmt::format(cause, std::forward<Args>(args)...));
  }

  // "'key' must be WANTED, not ...", or that the key is missing.
  Failure Mismatch(std::string_view wanted) const;

 private:
  struct Document;

  bool omitted() const { return !present() && !blocked_; }
  std::string_view plain() const;  // The text of a scalar without quotes, or else nothing.
  Yaml Step(const YamlNode* node, std::string_view key, int line) const;

  std::shared_ptr<const Document> document_;
  const YamlNode* node_ = nullptr;
  std::string key_;
  int line_ = 1;
  bool item_ = false;     // Of a list.
  bool blocked_ = false;  // A step needed this value to be a map.
};

}  // namespace posed::format
