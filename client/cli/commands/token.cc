#include "proto/token/token.h"

#include <fmt/format.h>

#include "client/cli/commands/commands.h"
#include "engine/core/text.h"

namespace posed::cli {
namespace {

struct TokenArguments {
  std::string key_file;
  token::Claims claims;
  std::optional<uint32_t> seconds;
  bool show = false;
};

// Ids between commas, or "none".
Reader ActorList(token::Claims::Actors& out) {
  return [&out](std::string_view text) -> Status {
    if (!out) out.emplace();
    return text == "none" ? Status() : List(ActorNumber(*out))(text);
  };
}

std::string SomeActors(const token::Claims::Actors& actors, const char* otherwise) {
  if (!actors) return otherwise;
  return actors->empty() ? "none" : fmt::format("{}", fmt::join(*actors, ", "));
}

Status ShowToken(const Context& context, const std::string& key_file) {
  if (!context.options.token)
    return Invalid("there is no token: set POSED_TOKEN, or give --token-file");
  const std::string text = context.options.token();
  const token::Claims claims = POSED_TRY(token::Peek(text));
  if (context.json) {
    fmt::print("{}\n", token::WriteClaims(claims));
  } else {
    const bool drives = claims.role >= token::Role::kControl;
    fmt::print("Subject  {}\nRole     {}\nWorlds   {}\nSees     {}\nDrives   {}\nExpires  {}\n",
               Printable(claims.subject), NameOf(claims.role), fmt::join(claims.worlds, ", "),
               SomeActors(claims.see, "all"),
               drives ? SomeActors(claims.drive, "all that it sees") : "none",
               token::Date(claims.expires));
  }
  if (key_file.empty()) return {};
  const std::string key = POSED_TRY(token::ReadKey(key_file));
  POSED_TRY(token::Verify(text, {&key, 1}, token::Clock::now()));
  return {};
}

Status RunToken(const Context& context, const TokenArguments& arguments) {
  if (arguments.show) return ShowToken(context, arguments.key_file);
  const std::string key = POSED_TRY(token::ReadKey(arguments.key_file));
  token::Claims claims = arguments.claims;
  claims.expires = std::chrono::ceil<std::chrono::seconds>(token::Clock::now()) +
                   std::chrono::seconds(arguments.seconds.value_or(3600));
  const std::string text = POSED_TRY(token::Mint(claims, key));
  context.json ? fmt::print("{{\"token\": \"{}\"}}\n", text) : fmt::print("{}\n", text);
  return {};
}

}  // namespace

void AddTokenCommand(Command program) {
  constexpr uint64_t kTenYears = 3653 * 86'400;
  Command command = program.Subcommand(
      "token", "Mint a token, or show what one says",
      "posectl token --key-file posed.key --subject ops --role admin --worlds '*' > ops.token\n"
      "posectl token --key-file posed.key --subject ann --role control --worlds arena "
      "--see 2,3 --drive 1\n"
      "posectl token --show --token-file ops.token");
  TokenArguments& arguments = command.Runs(RunToken);
  token::Claims& claims = arguments.claims;
  command.Optional("--key-file FILE", Text(arguments.key_file), "One of the daemon's token keys");
  command.Optional("--subject NAME", Text(claims.subject), "Whom it is for");
  command.Optional("--role ROLE",
                   Choice(claims.role, {{"watch", token::Role::kWatch},
                                        {"control", token::Role::kControl},
                                        {"admin", token::Role::kAdmin}}),
                   "watch, control or admin (default: watch)");
  command.Optional("--worlds NAME,...", List(Text(claims.worlds)),
                   "Those that it is for. A * at the end stands for any text");
  command.Optional("--see ID,...", ActorList(claims.see),
                   "The only actors that it may see besides those that it drives, or none");
  command.Optional("--drive ID,...", ActorList(claims.drive),
                   "The only actors that it may command, or none (default: those that it sees)");
  command.Optional("--seconds SECONDS", Whole(arguments.seconds, 1, kTenYears),
                   "How long it holds (default: 3600)");
  command.Switch("--show", arguments.show,
                 "Print the claims of the token in use, and with --key-file check it");
  command.Rule(
      [&] {
        return arguments.show ||
               !(arguments.key_file.empty() || claims.subject.empty() || claims.worlds.empty());
      },
      "a token needs --key-file, --subject and --worlds");
  command.Rule(
      [&] {
        return !arguments.show || (claims.subject.empty() && claims.worlds.empty() &&
                                   !claims.names_actors() && !arguments.seconds);
      },
      "--show mints nothing, and so takes no claims");
}

}  // namespace posed::cli
