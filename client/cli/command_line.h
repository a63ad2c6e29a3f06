// How a command declares itself. CLI11 does the parsing, and stays behind this header because it
// takes long to compile.

#pragma once

#include <functional>
#include <memory>
#include <string>

#include "client/cli/context.h"
#include "client/cli/readers.h"
#include "engine/core/result.h"

namespace CLI {
class App;
}  // namespace CLI

namespace posed::cli {

// A handle on the program or on one of its subcommands.
class Command {
 public:
  struct Program;

  Command(Program& program, CLI::App& app) : program_(&program), app_(&app) {}

  // `examples` are lines for the end of its help.
  Command Subcommand(const std::string& name, const std::string& summary,
                     const std::string& examples = {});

  // Sets what the command does, and returns the arguments for its flags to fill in.
  template <typename Arguments>
  Arguments& Runs(Status (*run)(const Context&, const Arguments&)) {
    const auto arguments = std::make_shared<Arguments>();
    SetAction([run, arguments](const Context& context) { return run(context, *arguments); });
    return *arguments;
  }

  // `form` is a positional such as "WORLD", or a flag and its value such as "--fade SECONDS". One
  // that ends in "..." may be given many times.
  void Required(const std::string& form, Reader reader, const std::string& help);
  void Optional(const std::string& form, Reader reader, const std::string& help);
  void Switch(const std::string& name, bool& on, const std::string& help);

  // A rule among the flags, checked once all are read. Breaking it is bad usage.
  void Rule(std::function<bool()> holds, std::string complaint);

 private:
  void SetAction(std::function<Status(const Context&)> action);

  Program* program_;
  CLI::App* app_;
};

// Runs the command that `argv` names among those that `declare` adds, and returns the exit code:
// 0 for success, 1 for a failure and 2 for bad usage.
int RunCommandLine(int argc, const char* const* argv, void (*declare)(Command program));

}  // namespace posed::cli
