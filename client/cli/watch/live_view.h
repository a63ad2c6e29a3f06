#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "client/cli/clock.h"
#include "client/cli/output/terminal.h"
#include "client/cli/watch/figure.h"
#include "posed/client/client.h"

namespace posed::cli {

// The first few actors of a frame as labelled figures, over the latest news and a status line.
class LiveView {
 public:
  static constexpr int kNewsRows = 5;

  // It asks `client` for skeletons, and for what the actors are playing.
  LiveView(client::Client client, std::string world, int most_actors);

  // A line for each row of the terminal. `frame` is in SPACE_MODEL.
  std::vector<std::string> Render(const client::WatchFrame& frame,
                                  std::span<const std::string> news, std::string_view status,
                                  TerminalSize size);

 private:
  Figure& FigureOf(const v1::Actor& actor);
  const std::string& LabelOf(uint64_t actor);

  client::Client client_;
  std::string world_;
  int most_actors_;
  std::map<std::string, Figure> figures_;  // By asset version, so that like actors are one size.
  std::map<uint64_t, std::string> labels_;
  Clock::time_point labels_expire_;
};

}  // namespace posed::cli
