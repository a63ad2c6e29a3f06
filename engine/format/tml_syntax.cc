#include "engine/format/tml_syntax.h"

#include <algorithm>
#include <charconv>
#include <set>

#include "engine/core/text.h"
#include "engine/format/tml_schema.h"

namespace posed::tml {
namespace {

bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool IsNameLetter(char c) {
  return IsDigit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}
bool IsList(std::string_view name) {
  return name == "tracks" || name == "keys" || name == "events";
}

// An editor that indents with tabs leaves no run of spaces as wide as one.
size_t GuessTabWidth(std::string_view text) {
  size_t longest = 0;
  size_t run = 0;
  bool indenting = true;
  for (const char c : text) {
    indenting = c == '\n' || c == '\r' || (indenting && (c == ' ' || c == '\t'));
    run = indenting && c == ' ' ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  return longest < 4 ? 4 : 8;
}

Result<Scalar> ParseWord(std::string_view word) {
  if (word == "true" || word == "false") return Scalar(word == "true");
  const bool negative = word.starts_with('-');
  std::string_view digits = word.substr(negative || word.starts_with('+') ? 1 : 0);
  const bool hex = StartsWithAnyCase(digits, "0x");
  const char* const end = word.data() + word.size();
  if (hex || std::ranges::all_of(digits, IsDigit)) {
    digits.remove_prefix(hex ? 2 : 0);
    uint64_t size = 0;
    const auto [stop, error] = std::from_chars(digits.begin(), end, size, hex ? 16 : 10);
    if (stop == end && !digits.empty()) {
      if (error != std::errc() || size > uint64_t{INT64_MAX} + (negative ? 1 : 0)) {
        return Invalid("{} does not fit a signed 64-bit integer; a target or a u64 goes in quotes",
                       Quoted(word));
      }
      return Scalar(static_cast<int64_t>(negative ? 0 - size : size));
    }
  } else if (IsDigit(digits[0]) || digits[0] == '.') {
    double size = 0;
    const auto [stop, error] = std::from_chars(digits.begin(), end, size);
    if (stop == end && error == std::errc()) return Scalar(negative ? -size : size);
    if (stop == end) return Invalid("{} is too large or too small for a float", Quoted(word));
  }
  return Invalid("{} is not a value: write a number, true, false or a string in double quotes",
                 Quoted(word));
}

class Parser {
 public:
  explicit Parser(std::string_view text)
      : rest_(text),
        tab_width_(text.find('\t') == std::string_view::npos ? 1 : GuessTabWidth(text)) {}

  Result<Statement> Run() {
    open_.emplace_back();
    while (!rest_.empty()) {
      const size_t column = SkipBlanks();
      if (!AtLineEnd()) POSED_TRY(ReadStatement(column));
      if (!AtLineEnd()) return Unexpected("the end of the line");
      NextLine();
    }
    while (open_.size() > 1) Close();
    return std::move(open_.front().node);
  }

 private:
  struct OpenNode {
    Statement node{};
    size_t column = 0;
    size_t member_column = std::string_view::npos;
    std::set<std::string_view> names{};
  };

  bool Accept(char c) {
    const bool found = rest_.starts_with(c);
    rest_.remove_prefix(found ? 1 : 0);
    return found;
  }

  std::string_view Take(size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  // Returns how many columns they took.
  size_t SkipBlanks() {
    size_t columns = 0;
    for (const char c : Take(rest_.find_first_not_of(" \t"))) {
      columns += c == ' ' ? 1 : tab_width_ - columns % tab_width_;
    }
    return columns;
  }

  // Skips blanks and a comment.
  bool AtLineEnd() {
    SkipBlanks();
    if (rest_.starts_with('#')) Take(rest_.find_first_of("\r\n"));
    return rest_.empty() || rest_[0] == '\r' || rest_[0] == '\n';
  }

  void NextLine() {
    Accept('\r');
    Accept('\n');
    ++line_;
  }

  Failure Unexpected(std::string_view wanted) const {
    const std::string_view found = rest_.substr(0, rest_.find_first_of("\r\n"));
    if (rest_.empty()) return Refuse(line_, "the file is truncated: expected {}", wanted);
    return Refuse(line_, "expected {}, found {}", wanted,
                  found.empty() ? "the end of the line" : Quoted(found));
  }

  Status Count() {
    if (++count_ <= kNodesAndValues) return {};
    return OverLimit("{}: there are more nodes and values than the limit of {}", line_,
                     kNodesAndValues);
  }

  Result<Scalar> ReadString() {
    const int first_line = line_;
    std::string text;
    while (true) {
      text += Take(rest_.find_first_of("\"\\\r\n"));
      if (Accept('"')) return Scalar(std::move(text));
      if (rest_.empty()) return Refuse(first_line, "the string has no closing quote");
      if (Accept('\\')) {
        constexpr std::string_view kEscapes = "\"\\nrt";
        const size_t escape = rest_.empty() ? std::string_view::npos : kEscapes.find(rest_[0]);
        if (escape == std::string_view::npos) {
          return Unexpected("a quote, a backslash, n, r or t after the backslash");
        }
        text += "\"\\\n\r\t"[escape];
        Take(1);
      } else {
        text += '\n';
        NextLine();
      }
    }
  }

  Result<Scalar> ReadScalar() {
    POSED_TRY(Count());
    if (Accept('"')) return ReadString();
    const std::string_view word = Take(rest_.find_first_of(" \t\r\n,#[]"));
    if (word.empty()) return Unexpected("a value");
    Result<Scalar> scalar = ParseWord(word);
    if (!scalar) return Refuse(line_, "{}", scalar.error().message);
    return scalar;
  }

  Status ReadValues(std::vector<Scalar>& values) {
    const bool bracketed = Accept('[');
    do {
      while (AtLineEnd() && !rest_.empty()) NextLine();
      values.push_back(POSED_TRY(ReadScalar()));
      SkipBlanks();
    } while (Accept(','));
    if (bracketed && !Accept(']')) return Unexpected("',' or ']'");
    return {};
  }

  void Close() {
    Statement node = std::move(open_.back().node);
    open_.pop_back();
    open_.back().node.members.push_back(std::move(node));
  }

  Status Open(Statement node, size_t column) {
    POSED_TRY(Count());
    if (open_.size() > kDepth) {
      return OverLimit("{}: nodes are nested deeper than the limit of {}", line_, kDepth);
    }
    open_.push_back({std::move(node), column});
    return {};
  }

  // Closes nodes until the last holds a statement that starts in `column`.
  Status FindParent(size_t column, bool is_item) {
    for (; open_.size() > 1 && open_.back().column >= column; Close()) {
      // YAML's way of writing a list, whose items LDK would lose.
      if (is_item && open_.back().column == column && IsList(open_.back().node.name)) return {};
    }
    size_t& usual = open_.back().member_column;
    if (usual == std::string_view::npos) usual = column;
    if (usual == column) return {};
    return Refuse(line_, "the line is indented by {}, but others in its node by {}", column, usual);
  }

  Status ReadStatement(size_t column) {
    const bool is_item = Accept('-');
    if (is_item && SkipBlanks() == 0) return Unexpected("a space and an entry after the dash");
    const std::string_view name =
        rest_.substr(0, std::ranges::find_if_not(rest_, IsNameLetter) - rest_.begin());
    if (name.empty() || IsDigit(name[0]) || name == "true" || name == "false") {
      return Unexpected("a name");
    }
    Take(name.size());
    SkipBlanks();
    if (!Accept(':')) return Unexpected("':' after " + Quoted(name));

    POSED_TRY(FindParent(column, is_item));
    if (is_item) POSED_TRY(Open({.line = line_}, column));
    if (!open_.back().names.insert(name).second) {
      return Refuse(line_, "{} is given twice in one node", Quoted(name));
    }
    Statement statement{name, line_};
    if (AtLineEnd()) {
      if (is_item) return Refuse(line_, "{} needs a value, as it starts a list item", Quoted(name));
      return Open(std::move(statement), column);
    }
    POSED_TRY(ReadValues(statement.values));
    open_.back().node.members.push_back(std::move(statement));
    return {};
  }

  std::string_view rest_;
  size_t tab_width_;
  int line_ = 1;
  size_t count_ = 0;
  std::vector<OpenNode> open_;  // From the top level inwards.
};

}  // namespace

Result<Statement> Parse(std::string_view text) { return Parser(text).Run(); }

}  // namespace posed::tml
