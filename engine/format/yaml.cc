#include "engine/format/yaml.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "engine/asset/limits.h"
#include "engine/core/text.h"
#include "engine/format/yaml_tree.h"

namespace posed::format {
namespace {

template <typename T, typename... Base>
std::optional<T> ParseAll(std::string_view text, Base... base) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  T value{};
  const char* last = std::to_address(text.end());
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), last, value, base...);
  return error == std::errc() && end == last ? std::optional(value) : std::nullopt;
}

// "a, b or c".
std::string Alternatives(std::span<const std::string_view> words) {
  std::string text;
  for (size_t i = 0; i < words.size(); ++i) {
    text += i == 0 ? "" : i + 1 == words.size() ? " or " : ", ";
    text += Printable(words[i]);
  }
  return text;
}

}  // namespace

struct Yaml::Document {
  std::string file;
  std::deque<YamlNode> nodes;
};

Result<Yaml> Yaml::Parse(std::string_view file, std::string_view bytes) {
  auto document = std::make_shared<Document>();
  document->file = Printable(file);
  document->nodes = POSED_TRY(ParseYamlTree(document->file, bytes));
  Yaml root;
  root.node_ = &document->nodes.front();
  root.line_ = root.node_->line;
  root.document_ = std::move(document);
  return root;
}

Yaml Yaml::Step(const YamlNode* node, std::string_view key, int line) const {
  Yaml step;
  step.document_ = document_;
  step.node_ = node;
  step.key_ = key;
  step.line_ = line;
  return step;
}

Yaml Yaml::operator[](std::string_view key) const {
  if (omitted()) return Step(nullptr, key, line_);
  if (!is_map()) {
    Yaml blocked = *this;
    blocked.blocked_ = true;
    return blocked;
  }
  const auto found = std::ranges::find(node_->children, key, &YamlNode::Child::key);
  return found == node_->children.end() ? Step(nullptr, key, line_)
                                        : Step(found->node, key, found->line);
}

bool Yaml::present() const {
  return node_ != nullptr && node_->kind != YamlNode::Kind::kNull && !blocked_;
}
bool Yaml::is_scalar() const { return present() && !is_list() && !is_map(); }
bool Yaml::is_list() const { return present() && node_->kind == YamlNode::Kind::kList; }
bool Yaml::is_map() const { return present() && node_->kind == YamlNode::Kind::kMap; }
bool Yaml::quoted() const { return present() && node_->kind == YamlNode::Kind::kQuoted; }

std::string_view Yaml::plain() const {
  return is_scalar() && !quoted() ? std::string_view(node_->text) : "";
}

std::string Yaml::place() const {
  return fmt::format("{}:{}", document_ ? document_->file : "", line_);
}

Failure Yaml::Mismatch(std::string_view wanted) const {
  if (blocked_) wanted = "a map";
  std::string subject = key_.empty() ? "the document" : Quoted(key_);
  if (item_) subject.insert(0, "an item of ");
  if (node_ == nullptr) return Refuse("{} is missing; it must be {}", subject, wanted);
  std::string found = Quoted(node_->text);
  if (node_->kind == YamlNode::Kind::kNull) found = "empty";
  if (node_->kind == YamlNode::Kind::kQuoted) found.insert(0, "the quoted text ");
  if (node_->kind == YamlNode::Kind::kList)
    found = fmt::format("a list of {}", node_->children.size());
  if (node_->kind == YamlNode::Kind::kMap) found = "a map";
  return Refuse("{} must be {}, not {}", subject, wanted, found);
}

Result<std::string_view> Yaml::Text(std::optional<std::string_view> fallback) const {
  if (fallback && omitted()) return *fallback;
  if (!is_scalar()) return Mismatch("text");
  return std::string_view(node_->text);
}

Result<double> Yaml::Number(std::optional<double> fallback) const {
  if (fallback && omitted()) return *fallback;
  const auto number = ParseAll<double>(plain());
  if (!number || !std::isfinite(*number)) return Mismatch("a number");
  return *number;
}

Result<int64_t> Yaml::Integer(std::optional<int64_t> fallback) const {
  if (fallback && omitted()) return *fallback;
  const std::string_view text = plain();
  const bool hex = text.starts_with("0x") && text.find_first_of("+-") == std::string_view::npos;
  const auto number = hex ? ParseAll<int64_t>(text.substr(2), 16) : ParseAll<int64_t>(text);
  if (!number) return Mismatch("a whole number");
  return *number;
}

Result<bool> Yaml::Flag(std::optional<bool> fallback) const {
  if (fallback && omitted()) return *fallback;
  const std::string word = Lowercase(plain());
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  return Mismatch("true or false");
}

Status Yaml::Numbers(std::span<float> numbers) const {
  if (omitted()) return {};
  if (!is_list() || node_->children.size() != numbers.size()) {
    return Mismatch(fmt::format("a list of {} numbers", numbers.size()));
  }
  const std::vector<Yaml> items = OneOrMany();
  for (size_t i = 0; i < items.size(); ++i) {
    const double number = POSED_TRY(items[i].Number());
    if (std::abs(number) > limits::kMagnitude) {
      return items[i].Mismatch(fmt::format("no further from zero than {}", limits::kMagnitude));
    }
    numbers[i] = static_cast<float>(number);
  }
  return {};
}

Result<size_t> Yaml::OneOf(std::span<const std::string_view> words) const {
  if (!is_scalar()) return Mismatch(Alternatives(words));
  const auto found = std::ranges::find(words, node_->text);
  if (found != words.end()) return static_cast<size_t>(found - words.begin());
  Failure failure = Mismatch(Alternatives(words));
  failure.value().message += Suggestion(node_->text, words);
  return failure;
}

Result<std::vector<Yaml>> Yaml::List() const {
  if (!omitted() && !is_list()) return Mismatch("a list");
  return OneOrMany();
}

std::vector<Yaml> Yaml::OneOrMany() const {
  if (omitted()) return {};
  if (!is_list()) return {*this};
  std::vector<Yaml> items;
  for (const YamlNode::Child& child : node_->children) {
    items.push_back(Step(child.node, key_, child.line));
    items.back().item_ = true;
  }
  return items;
}

Result<std::vector<Yaml>> Yaml::Map() const {
  std::vector<Yaml> values;
  if (omitted()) return values;
  if (!is_map()) return Mismatch("a map");
  for (const YamlNode::Child& child : node_->children) {
    values.push_back(Step(child.node, child.key, child.line));
  }
  return values;
}

Status Yaml::CheckKeys(std::span<const std::string_view> known) const {
  for (const Yaml& value : POSED_TRY(Map())) {
    if (std::ranges::find(known, value.key()) != known.end()) continue;
    std::string hint = Suggestion(value.key(), known);
    if (hint.empty() && !known.empty()) hint = "; expected " + Alternatives(known);
    return value.Refuse("unknown key {}{}", Quoted(value.key()), hint);
  }
  return {};
}

}  // namespace posed::format
