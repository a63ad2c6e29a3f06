#include "client/cli/script/script.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <tuple>

#include "client/cli/fields.h"
#include "client/cli/readers.h"
#include "client/cli/script/expectation.h"
#include "client/cli/script/inline_asset.h"
#include "engine/core/text.h"
#include "engine/demo/mannequin.h"
#include "engine/format/encoding.h"
#include "engine/format/yaml_tree.h"
#include "engine/world/world.h"

namespace posed::cli {
namespace {

constexpr std::string_view kMannequin = "mannequin";

Result<AssetOrigin> ReadOrigin(const Yaml& yaml, const std::filesystem::path& script) {
  const std::filesystem::path folder = script.parent_path();
  if (yaml.is_map() && !yaml["file"].present()) {
    POSED_TRY(yaml.CheckKeys({"file", "joints", "fields", "clips", "graph"}));
    return POSED_TRY(ReadInlineAsset(script.string(), yaml));
  }
  if (!yaml.is_map()) {
    if (!yaml.is_scalar()) return yaml.Mismatch("a file, 'mannequin', or a map with 'joints'");
    const std::string_view text = POSED_TRY(yaml.Text());
    if (text == kMannequin) return MakeMannequin();
    return AssetFile{folder / text};
  }
  POSED_TRY(yaml.CheckKeys({"file", "scale"}));
  const auto file = POSED_TRY(yaml["file"].Text());
  const double scale = POSED_TRY(yaml["scale"].Number(1));
  return AssetFile{folder / file, scale};
}

Status ReadAssets(const Yaml& yaml, const std::filesystem::path& file, Script& script) {
  const std::vector<Yaml> entries = POSED_TRY(yaml.Map());
  POSED_TRY(Within(yaml.place(), CheckCount(entries.size(), "assets", Script::kMaxAssets)));
  if (entries.empty())
    script.assets.push_back({std::string(kMannequin), MakeMannequin(), yaml.place()});
  for (const Yaml& entry : entries) {
    POSED_TRY(Within(entry.place(),
                     CheckCount(entry.key().size(), "bytes of name", Script::kMaxAssetNameBytes)));
    POSED_TRY(Within(entry.place(), CheckName("asset", entry.key())));
    AssetOrigin origin = POSED_TRY(ReadOrigin(entry, file));
    script.assets.push_back({std::string(entry.key()), std::move(origin), entry.place()});
  }
  return {};
}

std::vector<std::string_view> ActionNames() {
  const auto& actions = *v1::Command::descriptor()->FindOneofByName("action");
  std::vector<std::string_view> names;
  names.reserve(actions.field_count());
  for (int i = 0; i < actions.field_count(); ++i) names.push_back(actions.field(i)->name());
  return names;
}

const FieldDescriptor* FindAction(std::string_view name) {
  const FieldDescriptor* field = v1::Command::descriptor()->FindFieldByName(std::string(name));
  return field && field->containing_oneof() ? field : nullptr;
}

Status ReadOutcome(const Yaml& yaml, Script::Item& item) {
  for (const Yaml& entry : POSED_TRY(yaml.Map())) {
    const std::string_view key = entry.key();
    if (key != "as" && key != "error" && key != "declined") continue;
    if (!item.action) return entry.Refuse("{} goes with a command", Quoted(key));
    if (!item.handle_name.empty() || item.outcome != v1::OUTCOME_DONE) {
      return entry.Refuse("a command takes only one of 'as', 'error' and 'declined'");
    }
    if (key == "as") {
      if (entry.Number()) return entry.Mismatch("a name");
      item.handle_name = POSED_TRY(entry.Text());
    } else if (entry.Flag().value_or(true)) {
      item.outcome = key == "error" ? v1::OUTCOME_ERROR : v1::OUTCOME_DECLINED;
      if (!entry.Flag()) item.message_part = POSED_TRY(entry.Text());
    }
  }
  return {};
}

Result<Script::Item> ReadItem(const Yaml& yaml) {
  std::vector<std::string_view> keys = ActionNames();
  Script::Item item;
  if (!yaml.is_map()) {
    item.action = FindAction(keys[POSED_TRY(yaml.OneOf(keys))]);
    item.body = yaml[""];  // Absent, on the item's line.
    return item;
  }

  keys.insert(keys.end(), {"expect", "actor", "as", "error", "declined"});
  POSED_TRY(yaml.CheckKeys(keys));
  std::vector<Yaml> bodies = POSED_TRY(yaml.Map());
  std::erase_if(bodies, [](const Yaml& entry) {
    return entry.key() != "expect" && !FindAction(entry.key());
  });
  if (bodies.empty()) return yaml.Refuse("this has neither a command nor 'expect'");
  if (bodies.size() > 1) {
    return bodies[1].Refuse("{} needs a '-' of its own", Quoted(bodies[1].key()));
  }
  item.body = bodies.front();
  item.action = FindAction(item.body.key());
  const Yaml actor = yaml["actor"];
  item.actor = POSED_TRY(
      Within(actor.place() + ": 'actor'", ReadWhole(POSED_TRY(actor.Text("1")), 1, UINT64_MAX)));
  POSED_TRY(ReadOutcome(yaml, item));
  return item;
}

// "18", or "0..60" with both ends.
Result<std::pair<uint64_t, uint64_t>> ReadTicks(std::string_view text) {
  const size_t dots = text.find("..");
  const uint64_t first =
      POSED_TRY(ReadWhole(format::Trim(text.substr(0, dots)), 0, Script::kMaxTick));
  if (dots == std::string_view::npos) return std::pair(first, first);
  return std::pair(
      first, POSED_TRY(ReadWhole(format::Trim(text.substr(dots + 2)), first, Script::kMaxTick)));
}

Status ReadCues(const Yaml& yaml, Script& script) {
  const auto [first, last] =
      POSED_TRY(Within(yaml.place() + ": a tick, or FIRST..LAST", ReadTicks(yaml.key())));
  bool commanded = false;
  for (const Yaml& entry : yaml.OneOrMany()) {
    const Script::Item& item = script.items.emplace_back(POSED_TRY(ReadItem(entry)));
    if (commanded && !item.action) {
      return entry.Refuse(
          "an expectation sees the world before its tick's commands; put it above them, or on a "
          "later tick");
    }
    commanded = item.action != nullptr;
    POSED_TRY(Within(entry.place(), CheckCount(script.cues.size() + last - first + 1,
                                               "commands and expectations", Script::kMaxCues)));
    for (uint64_t tick = first; tick <= last; ++tick)
      script.cues.push_back({tick, script.items.size() - 1});
  }
  if (yaml.OneOrMany().empty()) return yaml.Mismatch("a list of commands and expectations");
  return {};
}

// Reads each item where it first runs, so that a mistake on the last tick shows at once.
Status Rehearse(const Script& script) {
  std::vector<std::string_view> assets;
  assets.reserve(script.assets.size());
  for (const Script::Asset& asset : script.assets) assets.push_back(asset.name);
  std::map<uint64_t, Handles> handles;  // Of the actors that have been given a command.
  std::vector<bool> seen(script.items.size());
  for (const Script::Cue& cue : script.cues) {
    if (seen[cue.item]) continue;
    seen[cue.item] = true;
    const Script::Item& item = script.items[cue.item];
    if (!item.action) {
      if (!handles.contains(item.actor))
        return item.body.Refuse("actor {} is not spawned before tick {}", item.actor, cue.tick);
      POSED_TRY(Expectation::Read(item.body, handles[item.actor]));
      continue;
    }
    const v1::Command command = POSED_TRY(MakeCommand(item, handles[item.actor]));
    if (!item.handle_name.empty()) handles[item.actor].try_emplace(item.handle_name);
    const std::string& asset = command.spawn().asset();
    if (command.has_spawn() && item.outcome == v1::OUTCOME_DONE &&
        std::ranges::count(assets, asset) == 0) {
      return item.body.Refuse("the script has no asset {}{}", Quoted(asset),
                              Suggestion(asset, assets));
    }
  }
  return {};
}

}  // namespace

Result<Script> ParseScript(const std::filesystem::path& file, std::string_view text) {
  const Yaml root = POSED_TRY(Yaml::Parse(file.string(), text));
  if (root["version"].Number().value_or(0) != 1) return root["version"].Mismatch("1");
  POSED_TRY(root.CheckKeys({"version", "tick_rate", "assets", "ticks"}));

  Script script;
  const int64_t rate = POSED_TRY(root["tick_rate"].Integer(script.tick_rate));
  if (rate < 1 || rate > World::kMaxTickRate) {
    return root["tick_rate"].Mismatch(fmt::format("from 1 to {}", World::kMaxTickRate));
  }
  script.tick_rate = static_cast<uint32_t>(rate);
  POSED_TRY(ReadAssets(root["assets"], file, script));

  for (const Yaml& entry : POSED_TRY(root["ticks"].Map())) POSED_TRY(ReadCues(entry, script));
  if (script.cues.empty()) return root["ticks"].Mismatch("a map with at least one tick");
  std::ranges::sort(script.cues, {}, [&](const Script::Cue& cue) {
    return std::tuple(cue.tick, script.items[cue.item].action != nullptr, cue.item);
  });
  POSED_TRY(Rehearse(script));
  return script;
}

Result<Script> ReadScript(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::string text(limits::kYamlBytes + 1, '\0');
  if (stream) stream.read(text.data(), std::ssize(text));
  if (!stream && !stream.eof())
    return NotFound("{}: {}", Printable(file.string()), std::strerror(errno));
  if (stream)
    return OverLimit("{}: it is longer than the limit of {} MiB", Printable(file.string()),
                     limits::kYamlBytes >> 20);
  text.resize(stream.gcount());
  return ParseScript(file, text);
}

Result<Script::Item> ParseCommand(std::string_view text) {
  const Yaml root = POSED_TRY(Yaml::Parse("the command", text));
  if (root.is_map()) POSED_TRY(root.CheckKeys(ActionNames()));
  return ReadItem(root);
}

Result<v1::Command> MakeCommand(const Script::Item& item, const Handles& handles) {
  v1::Command command;
  command.set_actor(item.actor);
  Message& action = *v1::Command::GetReflection()->MutableMessage(&command, item.action);
  if (item.body.present()) POSED_TRY(MessageReader(handles).Read(item.body, action));
  return command;
}

Status CompleteSetField(const Script::Item& item, const Skeleton& skeleton, v1::SetField& change) {
  Result<int> index;
  if (change.component().empty()) {
    const std::string label =
        change.node().empty() ? change.field() : change.node() + ":" + change.field();
    index = POSED_TRY(Within(item.body.place(), FindField(skeleton, label)));
  } else {
    const Result<int> node = change.node().empty() ? kActorNode : skeleton.FindNode(change.node());
    index = node ? skeleton.FindField(*node, change.component(), change.field()) : node;
    if (!index) return {};
  }
  const Field& field = skeleton.fields()[*index];
  change.set_node(std::string(skeleton.node_path(field.node)));
  change.set_component(field.component);
  change.set_field(field.name);
  const Yaml value = item.body["value"];
  if (value.present() && !SpellsOutType(value))
    *change.mutable_value() = POSED_TRY(ReadValue(value, field.type()));
  return {};
}

}  // namespace posed::cli
