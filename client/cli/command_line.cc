#include "client/cli/command_line.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <utility>
#include <vector>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "client/cli/credentials.h"
#include "engine/core/text.h"
#include "posed/client/address.h"

namespace posed::cli {

struct Command::Program {
  struct Behaviour {
    std::function<Status(const Context&)> action;
    std::vector<std::pair<std::function<bool()>, std::string>> rules;
  };

  Context context;
  CredentialFiles credentials;
  std::map<const CLI::App*, Behaviour> behaviours;
};

namespace {

constexpr int kFailure = 1;
constexpr int kBadUsage = 2;

constexpr const char* kSummary =
    "Inspects animation files, and drives, watches and load-tests a Posed daemon.";
constexpr const char* kExamples =
    "posectl upload hero.glb\n"
    "posectl world create arena\n"
    "posectl spawn arena 1 hero --play Walk\n"
    "posectl watch arena\n"
    "posectl spawn --help";

CLI::Option* AddValue(CLI::App& app, const std::string& form, Reader reader,
                      const std::string& help) {
  const size_t space = form.find(' ');
  const std::string name = form.substr(0, std::min(space, form.find("...")));
  const CLI::callback_t read = [name, reader = std::move(reader)](const CLI::results_t& texts) {
    for (const std::string& text : texts) {
      const Status status = reader(text);
      if (!status) throw CLI::ValidationError(name, status.error().message);
    }
    return true;
  };
  CLI::Option* option = app.add_option(name, read, help);
  if (space != std::string::npos) option->type_name(form.substr(space + 1));
  if (form.ends_with("...")) option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  if (form == name + "...") option->expected(-1)->allow_extra_args();
  return option;
}

void AddCredentialFlags(CLI::App& app, CredentialFiles& files, const std::string& group) {
  const auto add = [&](const std::string& flag, std::string& file, const std::string& help) {
    const Reader read = [&file](std::string_view text) -> Status {
      file = text;
      return text.empty() ? Invalid("it names no file") : Status();
    };
    AddValue(app, flag + " FILE", read, help)->group(group);
  };
  add("--token-file", files.token, "The token to show (default: $POSED_TOKEN)");
  app.add_flag_callback(
         "--tls", [&files] { files.tls = true; }, "Use TLS, as each of the next three does")
      ->group(group);
  add("--tls-ca", files.authority, "Who signs the daemon's certificate (default: the system's)");
  add("--tls-cert", files.certificate, "The certificate to show, if the daemon asks for one");
  add("--tls-key", files.key, "Its private key");
}

// Every level takes the common flags, so they may come before or after a subcommand.
void AddCommonFlags(CLI::App& app, Command::Program& program) {
  Context& context = program.context;
  const Reader read_server = [&context](std::string_view text) -> Status {
    if (text.empty()) return Invalid("the address is empty; give HOST:PORT");
    context.server = text;
    context.server_given = true;
    return {};
  };
  const std::string group = "Common options";
  AddValue(
      app, "--server HOST:PORT", read_server,
      fmt::format("The daemon, or several of a cluster with commas (default: $POSED_SERVER, or {})",
                  client::kDefaultAddress))
      ->group(group);
  AddCredentialFlags(app, program.credentials, group);
  app.add_flag_callback(
         "--json", [&context] { context.json = true; }, "Print one JSON document")
      ->group(group);
  app.set_help_flag("-h,--help", "Print this help")->group(group);
  for (CLI::App* command : app.get_subcommands({})) AddCommonFlags(*command, program);
}

void SetExamples(CLI::App& app, const std::string& examples) {
  std::string footer = examples.empty() ? "" : "Examples:\n  ";
  for (const char c : examples) footer += c == '\n' ? "\n  " : std::string(1, c);
  app.footer(footer);
}

// The deepest subcommand that the command line reached.
const CLI::App& Chosen(const CLI::App& app) {
  const CLI::App* chosen = &app;
  while (!chosen->get_subcommands().empty()) chosen = chosen->get_subcommands().front();
  return *chosen;
}

std::string FullName(const CLI::App& app) {
  const CLI::App* parent = app.get_parent();
  return parent ? FullName(*parent) + " " + app.get_name() : app.get_name();
}

// A mistyped word also leaves something required missing, and CLI11 would report only that.
std::string Complaint(const CLI::App& app, const CLI::ParseError& error) {
  const std::vector<std::string> strays = app.remaining();
  if (strays.empty()) return error.what();

  const std::string& stray = strays.front();
  const bool flag = stray.starts_with('-');
  std::vector<std::string> known;
  if (flag) {
    for (const CLI::Option* option : app.get_options()) known.push_back(option->get_name());
  } else {
    for (const CLI::App* command : app.get_subcommands({})) known.push_back(command->get_name());
  }
  if (known.empty()) return "unexpected argument " + Quoted(stray);
  const std::vector<std::string_view> names(known.begin(), known.end());
  return fmt::format("unknown {} {}{}", flag ? "flag" : "command", Quoted(stray),
                     Suggestion(stray, names));
}

int BadUsage(const CLI::App& app, std::string_view complaint) {
  fmt::print(stderr, "posectl: {}\nSee `{} --help`.\n", Printable(complaint), FullName(app));
  return kBadUsage;
}

int Finish(Status status) {
  if (std::fflush(stdout) != 0 && status) status = Invalid("cannot write to standard output");
  if (status) return 0;
  fmt::print(stderr, "posectl: {}\n", Printable(status.error().message));
  return kFailure;
}

}  // namespace

Command Command::Subcommand(const std::string& name, const std::string& summary,
                            const std::string& examples) {
  CLI::App& command = *app_->require_subcommand(1)->add_subcommand(name, summary);
  command.require_subcommand(0, 0);
  SetExamples(command, examples);
  return {*program_, command};
}

void Command::Required(const std::string& form, Reader reader, const std::string& help) {
  AddValue(*app_, form, std::move(reader), help)->required();
}

void Command::Optional(const std::string& form, Reader reader, const std::string& help) {
  AddValue(*app_, form, std::move(reader), help);
}

void Command::Switch(const std::string& name, bool& on, const std::string& help) {
  app_->add_flag_callback(name, [&on] { on = true; }, help);
}

void Command::Rule(std::function<bool()> holds, std::string complaint) {
  program_->behaviours[app_].rules.emplace_back(std::move(holds), std::move(complaint));
}

void Command::SetAction(std::function<Status(const Context&)> action) {
  program_->behaviours[app_].action = std::move(action);
}

int RunCommandLine(int argc, const char* const* argv, void (*declare)(Command program)) {
  Command::Program program;
  const char* server = std::getenv("POSED_SERVER");
  program.context.server = server && *server ? server : client::kDefaultAddress;

  CLI::App app(kSummary, "posectl");
  app.get_formatter()->label("REQUIRED", "(required)");
  app.get_formatter()->column_width(32);
  app.set_version_flag("--version", "posectl " POSED_VERSION, "Print the version");
  SetExamples(app, kExamples);
  declare({program, app});
  AddCommonFlags(app, program);

  if (std::any_of(argv + 1, argv + argc, HoldsToken)) {
    return BadUsage(app,
                    "anyone on this machine can read a command line, so give a token in "
                    "POSED_TOKEN or --token-file");
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    return app.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    if (argc > 1) return BadUsage(Chosen(app), Complaint(Chosen(app), error));
    fmt::print(stderr, "{}", app.help());
    return kBadUsage;
  }

  const Command::Program::Behaviour& chosen = program.behaviours.at(&Chosen(app));
  for (const auto& [holds, complaint] : chosen.rules) {
    if (!holds()) return BadUsage(Chosen(app), complaint);
  }
  if (program.credentials.certificate.empty() != program.credentials.key.empty()) {
    return BadUsage(Chosen(app), "--tls-cert and --tls-key go together");
  }
  Result<client::Options> options = ReadCredentials(program.credentials);
  if (!options) return Finish(Failure(options.error()));
  program.context.options = *std::move(options);
  try {
    return Finish(chosen.action(program.context));
  } catch (const std::exception& error) {  // Out of memory, threads or disk.
    return Finish(Invalid("{}", error.what()));
  }
}

}  // namespace posed::cli
