// Flags from the command line, or else the environment, or else a YAML file. CLI11 can read the
// last two, but lets the file win, knows no YAML, and names no line.

#pragma once

#include <map>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#include "engine/core/result.h"

namespace posed {

class Settings {
 public:
  // Adds --config and --check-config. Every other flag that `app` has by the time of Read gets a
  // variable and a key.
  explicit Settings(CLI::App& app);

  // Throws CLI::Success for --help and --version. After a failure, the good values are in effect.
  Status Read(int argc, char** argv);

  bool only_check() const { return only_check_; }

  // A line for each flag that was given, with its values and their place.
  std::string Describe() const;

 private:
  struct Given {
    std::string place;  // Such as "POSED_THREADS" or "posed.yaml:3".
    std::string text;
  };

  Status ReadCommandLine(int argc, char** argv);
  std::vector<CLI::Option*> Settable() const;
  Status ReadEnvironment(CLI::Option& option);
  Status ReadFile();
  Status Give(CLI::Option& option, const std::string& place, const std::vector<Given>& values);
  Status CheckCompany(const CLI::Option& option) const;
  std::string PlaceOf(const CLI::Option& option) const;

  CLI::App& app_;
  std::string file_;
  bool only_check_ = false;
  CLI::Option* config_;
  CLI::Option* check_config_;
  std::map<const CLI::Option*, std::string> places_;  // Of those not on the command line.
};

}  // namespace posed
