#include "engine/format/yaml_tree.h"

#include <algorithm>
#include <exception>
#include <map>
#include <optional>
#include <sstream>

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include "engine/core/text.h"
#include "engine/format/encoding.h"

namespace posed::format {
namespace {

constexpr size_t kBytesPerValue = 8;
constexpr std::string_view kTabs = "this line is indented with a tab; YAML needs spaces";

struct Lines {
  std::string text;         // With every line end as "\n".
  std::vector<int> tabbed;  // The lines, in order, that have a tab before their content.
};

// What text pasted from a web page brings along, which the parser would misread or not explain.
Status CheckNotPasted(std::string_view line) {
  if (line.starts_with("```")) return Invalid("this line is a Markdown fence; remove it");
  const size_t space = line.find("\u00a0");
  if (space == std::string_view::npos || line.find_first_of("\"'#") < space) return {};
  const std::string_view before = Trim(line.substr(0, space));
  if (!before.empty() && before != "-" && !before.ends_with(':')) return {};
  return Invalid("this line has a no-break space (U+00A0) where YAML needs a plain one");
}

Result<Lines> SplitLines(std::string_view file, std::string_view text) {
  Lines lines;
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(line.size());
    if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
    // yaml-cpp takes some of these for the end of the file.
    if (std::ranges::any_of(line, [](unsigned char c) { return c < ' ' && c != '\t'; })) {
      return Invalid("{}:{}: this line has a control character, so it is not YAML", file, number);
    }
    if (const Status clean = CheckNotPasted(line); !clean) {
      return Invalid("{}:{}: {}", file, number, clean.error().message);
    }
    const size_t indent = line.find_first_not_of(" \t");
    if (indent != std::string_view::npos) {
      const bool tabbed = line.find('\t') < indent;
      if (tabbed && line[indent] != '#') lines.tabbed.push_back(number);
      lines.text += tabbed && line[indent] == '#' ? line.substr(indent) : line;
    }
    lines.text += '\n';
  }
  return lines;
}

// Keeps the first error, and ignores whatever follows it.
class TreeBuilder final : public YAML::EventHandler {
 public:
  TreeBuilder(std::string_view file, const std::vector<int>& tabbed)
      : file_(file), tabbed_(tabbed) {}

  Result<std::deque<YamlNode>> Finish() && {
    if (error_) return Failure(*std::move(error_));
    if (nodes_.empty()) nodes_.emplace_back();
    return std::move(nodes_);
  }

  void OnSyntaxError(int line, std::string_view cause) {
    if (cause == YAML::ErrorMsg::EOF_IN_SCALAR) {
      Stop(last_line_, "a quote that opens here or just below is never closed");
    }
    // Tabs derail the parser in many ways, none of which it explains.
    const auto tab = std::ranges::lower_bound(tabbed_, last_line_);
    if (tab != tabbed_.end() && *tab <= line && !InFlow()) Stop(*tab, kTabs);
    for (const Open& open : open_) {
      if (!open.flow || open.node->line == line) continue;
      Stop(line, fmt::format("this is not valid YAML: {} (inside the bracket from line {})",
                             Printable(cause), open.node->line));
    }
    Stop(line, fmt::format("this is not valid YAML: {}", Printable(cause)));
  }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override { ended_ = true; }

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (!error_ && !ended_) Attach({&Add(YamlNode::Kind::kNull, mark), kBytesPerValue, 0}, anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    const bool quoted = tag == "!" || tag == "tag:yaml.org,2002:str";
    if (!Admit(mark, tag)) return;
    YamlNode& node = Add(quoted ? YamlNode::Kind::kQuoted : YamlNode::Kind::kPlain, mark);
    node.text = ToUtf8(value);
    Attach({&node, kBytesPerValue + value.size(), 0}, anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (!Admit(mark, "?")) return;
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) {
      Stop(last_line_, "an alias cannot stand inside its own anchor");
    } else {
      Attach(found->second, YAML::NullAnchor, last_line_);
    }
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    Begin(YamlNode::Kind::kList, mark, tag, anchor, style);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    Begin(YamlNode::Kind::kMap, mark, tag, anchor, style);
  }
  void OnSequenceEnd() override { End(); }
  void OnMapEnd() override { End(); }

 private:
  // A finished value, measured as if its aliases were written out.
  struct Value {
    const YamlNode* node;
    size_t bytes;
    size_t depth;
  };

  // A list or map that has not ended.
  struct Open {
    YamlNode* node;
    YAML::anchor_t anchor;
    bool flow;
    size_t bytes = kBytesPerValue;
    size_t depth = 1;
    const YamlNode* key = nullptr;  // Waits for its value.
    std::map<std::string_view, int> key_lines = {};
    std::vector<const YamlNode*> merged = {};
  };

  void Stop(int line, std::string_view cause, ErrorCode code = ErrorCode::kInvalid) {
    if (!error_) error_ = Error{code, fmt::format("{}:{}: {}", file_, line, cause)};
  }

  bool InFlow() const { return !open_.empty() && open_.back().flow; }

  bool Admit(const YAML::Mark& mark, const std::string& tag) {
    last_line_ = mark.line + 1;
    if (!InFlow() && std::ranges::binary_search(tabbed_, last_line_)) Stop(last_line_, kTabs);
    if (ended_) Stop(last_line_, "this is outside the first document, and a file holds only one");
    if (tag.size() > 1 && !tag.starts_with("tag:yaml.org,2002:")) {
      Stop(last_line_,
           fmt::format("the tag {} has no meaning; if it is text, put it in quotes", Quoted(tag)));
    }
    return !error_;
  }

  YamlNode& Add(YamlNode::Kind kind, const YAML::Mark& mark) {
    YamlNode& node = nodes_.emplace_back();
    node.kind = kind;
    node.line = mark.line + 1;
    return node;
  }

  void CheckDepth(size_t below, int line) {
    if (open_.size() + below <= limits::kYamlDepth) return;
    Stop(line, fmt::format("values nest deeper than the limit of {}", limits::kYamlDepth),
         ErrorCode::kOverLimit);
  }

  void Begin(YamlNode::Kind kind, const YAML::Mark& mark, const std::string& tag,
             YAML::anchor_t anchor, YAML::EmitterStyle::value style) {
    CheckDepth(1, mark.line + 1);
    if (!Admit(mark, tag)) return;
    open_.push_back({&Add(kind, mark), anchor, InFlow() || style == YAML::EmitterStyle::Flow});
  }

  void End() {
    if (error_) return;
    Open open = std::move(open_.back());
    open_.pop_back();
    // A map's own keys win, and then the earlier of the merged ones.
    std::vector<YamlNode::Child> inherited;
    for (const YamlNode* map : open.merged) {
      for (const YamlNode::Child& child : map->children) {
        if (open.key_lines.emplace(child.key, child.line).second) inherited.push_back(child);
      }
    }
    open.node->children.insert(open.node->children.begin(), inherited.begin(), inherited.end());
    Attach({open.node, open.bytes, open.depth}, open.anchor);
  }

  void Attach(Value value, YAML::anchor_t anchor, std::optional<int> alias_line = {}) {
    if (anchor != YAML::NullAnchor) anchors_.insert_or_assign(anchor, value);
    if (open_.empty()) return;
    const int line = alias_line.value_or(value.node->line);
    Open& parent = open_.back();
    parent.bytes += value.bytes;
    parent.depth = std::max(parent.depth, value.depth + 1);
    CheckDepth(value.depth, line);
    if (parent.bytes > limits::kYamlExpandedBytes) {
      Stop(line,
           fmt::format("aliases expand to more than the limit of {} bytes",
                       limits::kYamlExpandedBytes),
           ErrorCode::kOverLimit);
    } else if (parent.node->kind == YamlNode::Kind::kList) {
      parent.node->children.push_back({{}, line, value.node});
    } else if (parent.key == nullptr) {
      SetKey(parent, *value.node, line);
    } else {
      SetValue(parent, *value.node);
    }
  }

  void SetKey(Open& map, const YamlNode& key, int line) {
    if (key.kind != YamlNode::Kind::kPlain && key.kind != YamlNode::Kind::kQuoted) {
      Stop(line, "a key must be text; if it is, put it in quotes");
    } else if (const auto [first, fresh] = map.key_lines.emplace(key.text, line); !fresh) {
      Stop(line, fmt::format("the key {} is already on line {}", Quoted(key.text), first->second));
    }
    map.key = &key;
  }

  void SetValue(Open& map, const YamlNode& value) {
    const YamlNode& key = *std::exchange(map.key, nullptr);
    const int line = map.key_lines[key.text];
    if (key.kind != YamlNode::Kind::kPlain || key.text != "<<") {
      map.node->children.push_back({key.text, line, &value});
      return;
    }
    if (value.kind == YamlNode::Kind::kList) {
      for (const YamlNode::Child& item : value.children) map.merged.push_back(item.node);
    } else {
      map.merged.push_back(&value);
    }
    for (const YamlNode* merged : map.merged) {
      if (merged->kind != YamlNode::Kind::kMap) Stop(line, "'<<' must be a map or a list of maps");
    }
  }

  std::string_view file_;
  const std::vector<int>& tabbed_;
  std::deque<YamlNode> nodes_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Value> anchors_;
  int last_line_ = 1;
  bool ended_ = false;
  std::optional<Error> error_;
};

}  // namespace

Result<std::deque<YamlNode>> ParseYamlTree(std::string_view file, std::string_view bytes) {
  POSED_TRY(Within(file, CheckCount(bytes.size(), "bytes of YAML", limits::kYamlBytes)));
  const Lines lines = POSED_TRY(SplitLines(file, DecodeText(bytes)));
  const int last_line = std::max(1, static_cast<int>(std::ranges::count(lines.text, '\n')));
  TreeBuilder builder(file, lines.tabbed);
  try {
    // Without a last line, yaml-cpp lets an unclosed quote swallow the rest of the file.
    std::istringstream stream(lines.text + "#");
    YAML::Parser parser(stream);
    // A closing "---" makes an empty document, which is harmless. There is no loop, since yaml-cpp
    // finds endless empty documents before a stray comma.
    parser.HandleNextDocument(builder);
    parser.HandleNextDocument(builder);
    if (parser.HandleNextDocument(builder)) {
      builder.OnSyntaxError(last_line, "there is more after the end of the document");
    }
  } catch (const YAML::Exception& error) {
    builder.OnSyntaxError(std::clamp(error.mark.line + 1, 1, last_line), error.msg);
  } catch (const std::exception& error) {
    builder.OnSyntaxError(1, error.what());
  }
  return std::move(builder).Finish();
}

}  // namespace posed::format
