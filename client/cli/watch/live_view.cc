#include "client/cli/watch/live_view.h"

#include <algorithm>
#include <utility>

#include "client/cli/output/stack_view.h"
#include "client/cli/remote.h"

namespace posed::cli {
namespace {

constexpr double kLabelSeconds = 0.25;
constexpr TerminalSize kSmallestPanel{.columns = 12, .rows = 6};

// Equal panels, each a picture over a line for its label.
struct Grid {
  int panels = 0;
  int across = 1;
  TerminalSize panel{};
};

// As many panels as fit, up to `wanted`, arranged so that a figure in mid-stride is largest.
Grid Arrange(int wanted, TerminalSize room) {
  constexpr double kWidthOverHeight = 0.7;
  for (int panels = wanted; panels > 0; --panels) {
    Grid best;
    double best_height = 0;
    for (int across = 1; across <= panels; ++across) {
      const TerminalSize panel{room.columns / across, room.rows / ((panels - 1) / across + 1)};
      if (panel.columns < kSmallestPanel.columns || panel.rows < kSmallestPanel.rows) continue;
      const double height = std::min<double>(panel.columns * Canvas::kDotsAcross / kWidthOverHeight,
                                             (panel.rows - 1) * Canvas::kDotsDown);
      if (height <= best_height) continue;
      best = {panels, across, panel};
      best_height = height;
    }
    if (best.panels > 0) return best;
  }
  return {};
}

std::string Centred(std::string_view text, int columns) {
  const std::string_view shown = Clipped(text, columns - 1);
  const int spare = columns - Width(shown);
  return std::string(spare / 2, ' ').append(shown).append(spare - spare / 2, ' ');
}

}  // namespace

LiveView::LiveView(client::Client client, std::string world, int most_actors)
    : client_(std::move(client)), world_(std::move(world)), most_actors_(most_actors) {}

std::vector<std::string> LiveView::Render(const client::WatchFrame& frame,
                                          std::span<const std::string> news,
                                          std::string_view status, TerminalSize size) {
  if (Clock::now() > labels_expire_) {
    labels_.clear();
    labels_expire_ = After(Clock::now(), kLabelSeconds);
  }
  // The rows are taken all at once, so that the figures change size only once.
  const int news_rows = news.empty() ? 0 : std::min(kNewsRows, size.rows / 4);
  // Terminals differ over what writing in the last column does.
  const TerminalSize room{size.columns - 1, size.rows - 1 - news_rows};
  const Grid grid = Arrange(std::min(frame.actors_size(), most_actors_), room);
  for (int index = 0; index < grid.panels; ++index) {
    FigureOf(frame.actors(index).actor()).Include(frame.actors(index).pose());
  }

  std::vector<std::string> lines(size.rows);
  for (int index = 0; index < grid.panels; ++index) {
    const v1::ActorFrame& entry = frame.actors(index);
    const int picture_rows = grid.panel.rows - 1;
    Canvas canvas(grid.panel.columns, picture_rows);
    FigureOf(entry.actor()).Draw(entry.pose(), canvas);
    const int top = index / grid.across * grid.panel.rows;
    for (int row = 0; row < picture_rows; ++row) lines[top + row] += canvas.Row(row);
    lines[top + picture_rows] += Centred(LabelOf(entry.actor().id()), grid.panel.columns);
  }
  for (int row = room.rows;
       const std::string& line : news.last(std::min<size_t>(news.size(), news_rows))) {
    lines[row++] = Clipped(line, room.columns);
  }
  lines.back() =
      fmt::format("\x1b[7m{:{}}\x1b[m", Clipped(status, room.columns), std::max(room.columns, 1));
  return lines;
}

Figure& LiveView::FigureOf(const v1::Actor& actor) {
  const auto known = figures_.find(actor.asset_version());
  if (known != figures_.end()) return known->second;
  // If this fails the actor has just gone, or the stream is about to end and say why.
  const auto asset = GetAsset(client_, actor.asset(), actor.asset_version());
  if (!asset) return figures_.try_emplace("", v1::Skeleton()).first->second;
  return figures_.try_emplace(actor.asset_version(), asset->skeleton()).first->second;
}

const std::string& LiveView::LabelOf(uint64_t actor) {
  const auto [label, fresh] = labels_.try_emplace(actor, std::to_string(actor));
  if (!fresh) return label->second;
  if (const auto reply = GetActor(client_, world_, actor)) {
    label->second += " " + Activity(reply->state());
  }
  return label->second;
}

}  // namespace posed::cli
