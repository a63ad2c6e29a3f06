#include "server/flags/settings.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <tuple>

#include <fmt/format.h>

#include "engine/asset/limits.h"
#include "engine/core/text.h"
#include "engine/format/folder.h"
#include "engine/format/yaml.h"

namespace posed {
namespace {

using format::Yaml;

const std::string& KeyOf(const CLI::Option& option) { return option.get_lnames().front(); }

std::string VariableOf(const CLI::Option& option) {
  std::string name = "POSED_";
  for (const char letter : KeyOf(option)) {
    name += letter == '-' ? '_' : static_cast<char>(std::toupper(letter));
  }
  return name;
}

bool IsSwitch(const CLI::Option& option) { return option.get_expected_max() == 0; }
bool Repeats(const CLI::Option& option) { return option.get_expected_max() > 1; }

// A template that leaves one of these empty would otherwise let everybody in.
Status CheckMayBeEmpty(const CLI::Option& option, const std::string& place) {
  if (KeyOf(option) != "token-key-file" && KeyOf(option) != "tls-client-ca") return {};
  return Invalid("{}: {} names no file; to do without it, leave it out", place, option.get_name());
}

// Whether it was given, and not as a switch that is off.
bool InEffect(const CLI::Option& option) {
  return option.count() > 0 && (!IsSwitch(option) || option.as<bool>());
}

Status TakeEffect(CLI::Option& option) {
  try {
    option.run_callback();
    return {};
  } catch (const CLI::ParseError& error) {
    return Invalid("{}", error.what());
  }
}

Result<std::string> SwitchValue(const std::string& text) {
  const std::string word = CLI::detail::to_lower(text);
  if (word == "true" || word == "yes" || word == "on" || word == "1") return "true";
  if (word == "false" || word == "no" || word == "off" || word == "0") return "false";
  return Invalid("{} is neither true nor false", Quoted(text));
}

}  // namespace

Settings::Settings(CLI::App& app)
    : app_(app),
      config_(app.add_option("--config", file_,
                             "Read flags from a YAML file. A variable such as POSED_DATA_DIR "
                             "overrides the file, and a flag overrides both")
                  ->type_name("FILE")),
      check_config_(app.add_flag("--check-config", only_check_,
                                 "Print each setting and where it comes from, and exit")) {}

Status Settings::Read(int argc, char** argv) {
  Status first = ReadCommandLine(argc, argv);
  const auto note = [&](const Status& status) {
    if (first) first = status;
  };
  note(ReadEnvironment(*config_));
  for (CLI::Option* option : Settable()) note(ReadEnvironment(*option));
  if (config_->count() > 0) note(ReadFile());
  for (const CLI::Option* option : Settable()) note(CheckCompany(*option));
  return first;
}

Status Settings::ReadCommandLine(int argc, char** argv) {
  try {
    app_.parse(argc, argv);
  } catch (const CLI::Success&) {
    throw;
  } catch (const CLI::RequiresError&) {
    // What it needs may yet come from elsewhere. CLI11 looks for strays only after this check.
    if (app_.remaining_size() > 0) return Invalid("{}", CLI::ExtrasError(app_.remaining()).what());
  } catch (const CLI::ParseError& error) {
    // CLI11 stops at the first bad value, and the log's format may come after it.
    for (CLI::Option* option : Settable()) {
      if (option->count() > 0) std::ignore = TakeEffect(*option);
    }
    return Invalid("{}", error.what());
  }
  return {};
}

std::vector<CLI::Option*> Settings::Settable() const {
  return app_.get_options([this](const CLI::Option* option) {
    return option != config_ && option != check_config_ && option != app_.get_help_ptr() &&
           option != app_.get_version_ptr();
  });
}

// Variables that are no flag's are left alone: they are other programs', or Kubernetes made them.
Status Settings::ReadEnvironment(CLI::Option& option) {
  const std::string name = VariableOf(option);
  const char* text = std::getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe): nothing sets any.
  if (option.count() > 0 || text == nullptr) return {};
  if (*text == '\0') return CheckMayBeEmpty(option, name);
  if (!Repeats(option)) return Give(option, name, {{name, text}});
  std::vector<Given> values;
  for (std::string& part : CLI::detail::split(text, ',')) {
    if (!CLI::detail::trim(part).empty()) values.push_back({name, part});
  }
  return values.empty() ? CheckMayBeEmpty(option, name) : Give(option, name, values);
}

Status Settings::ReadFile() {
  size_t room = limits::kAssetBytes;  // The parser has a lower limit of its own.
  const std::string bytes = POSED_TRY(Within(Quoted(file_), format::ReadBytes(file_, room)));
  const Yaml root = POSED_TRY(Yaml::Parse(Printable(file_), bytes));
  // It may be a key, given by mistake, so its text is not shown.
  if (root.present() && !root.is_map()) return root.Refuse("settings are lines of KEY: VALUE");
  const auto read = [&](CLI::Option& option) -> Status {
    const Yaml entry = root[KeyOf(option)];
    if (entry.identity() == nullptr || option.count() > 0) return {};
    if (!entry.present()) return CheckMayBeEmpty(option, entry.place());
    std::vector<Given> values;
    for (const Yaml& value : Repeats(option) ? entry.OneOrMany() : std::vector{entry}) {
      const std::string text(POSED_TRY(value.Text()));
      values.push_back({value.place(), text});
    }
    return values.empty() ? CheckMayBeEmpty(option, entry.place())
                          : Give(option, entry.place(), values);
  };
  std::vector<std::string_view> keys;
  for (const CLI::Option* option : Settable()) keys.emplace_back(KeyOf(*option));
  Status first = root.CheckKeys(keys);
  for (CLI::Option* option : Settable()) {
    if (const Status status = read(*option); first) first = status;
  }
  return first;
}

// One value at a time, so that an error names the line of the bad one.
Status Settings::Give(CLI::Option& option, const std::string& place,
                      const std::vector<Given>& values) {
  places_[&option] = place;
  for (const auto& [where, text] : values) {
    option.add_result(IsSwitch(option) ? POSED_TRY(Within(where, SwitchValue(text))) : text);
    POSED_TRY(Within(where, TakeEffect(option)));
  }
  return {};
}

Status Settings::CheckCompany(const CLI::Option& option) const {
  if (!InEffect(option)) return {};
  const std::string place = places_.contains(&option) ? PlaceOf(option) + ": " : "";
  for (const CLI::Option* other : option.get_needs()) {
    if (InEffect(*other)) continue;
    return Invalid("{}{} requires {}", place, option.get_name(), other->get_name());
  }
  for (const CLI::Option* other : option.get_excludes()) {
    if (!InEffect(*other)) continue;
    return Invalid("{}{} excludes {}", place, option.get_name(), other->get_name());
  }
  return {};
}

std::string Settings::PlaceOf(const CLI::Option& option) const {
  const auto found = places_.find(&option);
  return found != places_.end() ? found->second : option.get_name();
}

std::string Settings::Describe() const {
  std::string lines;
  for (const CLI::Option* option : Settable()) {
    if (option->count() == 0) continue;
    lines += Printable(fmt::format("{}: {}  # {}", KeyOf(*option),
                                   fmt::join(option->results(), ", "), PlaceOf(*option))) +
             "\n";
  }
  return lines;
}

}  // namespace posed
