#include <algorithm>
#include <cmath>
#include <utility>

#include "client/cli/commands/commands.h"
#include "client/cli/interrupt.h"
#include "client/cli/output/json.h"
#include "client/cli/output/units.h"
#include "client/cli/remote.h"
#include "client/cli/watch/feed.h"
#include "client/cli/watch/live_view.h"
#include "engine/core/text.h"

namespace posed::cli {
namespace {

constexpr auto kRedraw = std::chrono::milliseconds(33);
constexpr int kActorsDrawn = 6;
constexpr int kChosenActorsDrawn = 24;

struct WatchOptions {
  std::string world;
  std::vector<uint64_t> actors;
  std::optional<double> seconds;
  uint64_t frames = 0;  // Zero is no limit, here and below.
  uint32_t rate = 0;
  std::optional<std::string> caption;
};

// Labels are not worth freezing the picture for.
client::Client Impatient(const Context& context) {
  client::Options options = context.options;
  options.timeout = std::chrono::seconds(1);
  return client::Client(context.server, options);
}

std::string Rates(const Feed::State& from, const Feed::State& to) {
  const double seconds = Seconds(to.time - from.time);
  return fmt::format("{:.1f} frames/s  {}/s", PerSecond(to.frames - from.frames, seconds),
                     Bytes(static_cast<uint64_t>(PerSecond(to.bytes - from.bytes, seconds))));
}

std::string StatusLine(const Feed::State& state, std::string_view rates) {
  if (!state.latest) return "waiting for a frame";
  return fmt::format("tick {}  {}  {}", state.latest->tick(),
                     Counted(state.latest->actors_size(), "actor"), rates);
}

void PrintNews(std::FILE* log, NewsReader& reader, const News& news) {
  if (news.dropped() > 0) fmt::print(log, "({} left out)\n", Counted(news.dropped(), "line"));
  for (const News::Item& item : news.items()) fmt::print(log, "{}\n", reader.Line(item));
  std::fflush(log);
}

std::vector<std::string> LastLines(NewsReader& reader, const News& news) {
  std::vector<std::string> lines;
  const size_t size = news.items().size();
  for (size_t i = size - std::min<size_t>(size, LiveView::kNewsRows); i < size; ++i) {
    lines.push_back(reader.Line(news.items()[i]));
  }
  return lines;
}

// Shows the feed until it ends, time is up or the user interrupts, and returns its last state.
// `history` gathers the news.
Feed::State Follow(const Context& context, const WatchOptions& arguments, Feed& feed,
                   const Feed::State& start, NewsReader& reader, News& history) {
  std::optional<FullScreen> screen;  // Taken at the first frame, so that an early error stays put.
  const bool live = !context.json && IsTerminal(stdout);
  std::FILE* const log = context.json ? stderr : stdout;
  LiveView view(Impatient(context), arguments.world,
                arguments.actors.empty() ? kActorsDrawn : kChosenActorsDrawn);

  const Clock::time_point deadline =
      arguments.seconds ? After(start.time, *arguments.seconds) : Clock::time_point::max();
  Feed::State mark = start;
  std::string rates;
  for (Feed::State now = start;;) {
    std::this_thread::sleep_until(std::min(now.time + kRedraw, deadline));
    News news;
    now = feed.Take(news);
    if (!live && !context.json) PrintNews(log, reader, news);
    history.Add(std::move(news));
    if (now.end || now.time >= deadline || Interrupted()) return now;

    if (std::floor(Seconds(now.time - start.time)) > Seconds(mark.time - start.time)) {
      rates = Rates(std::exchange(mark, now), now);
      if (!live) fmt::print(log, "{}\n", StatusLine(now, rates));
      std::fflush(log);
    }
    if (live && now.latest) {
      if (!screen) screen.emplace();
      const std::string status = fmt::format(" {}  {}  Ctrl-C to quit", Printable(arguments.world),
                                             StatusLine(now, rates));
      TerminalSize size = SizeOf(stdout);
      const bool captioned = arguments.caption && size.rows > 1;
      if (captioned) --size.rows;
      std::vector<std::string> lines =
          view.Render(*now.latest, LastLines(reader, history), status, size);
      if (captioned) {
        const std::string text = " " + Printable(*arguments.caption);
        lines.push_back(fmt::format("\x1b[1m{}\x1b[m", Clipped(text, size.columns - 1)));
      }
      screen->Draw(lines);
    }
  }
}

Json SummaryJson(const std::string& world, const Feed::State& start, const Feed::State& end) {
  const double seconds = Seconds(end.time - start.time);
  return Json::Object({{"world", world},
                       {"seconds", seconds},
                       {"frames", end.frames},
                       {"poses", end.poses},
                       {"bytes", end.bytes},
                       {"actors", end.latest->actors_size()},
                       {"first_tick", end.first_tick},
                       {"last_tick", end.latest->tick()},
                       {"frames_per_second", PerSecond(end.frames, seconds)},
                       {"bytes_per_second", PerSecond(end.bytes, seconds)},
                       {"event_count", end.events},
                       {"events_lost", end.events_lost}});
}

void PrintSummary(const std::string& world, const Feed::State& start, const Feed::State& end) {
  fmt::print("Watched {} for {:.1f} s, from tick {} to {}: {}, {}, {}{}, {}\nOn average {}\n",
             Quoted(world), Seconds(end.time - start.time), end.first_tick, end.latest->tick(),
             Counted(end.frames, "frame"), Counted(end.poses, "pose"), Counted(end.events, "event"),
             end.events_lost > 0 ? fmt::format(" ({} more lost)", end.events_lost) : "",
             Bytes(end.bytes), Rates(start, end));
}

Status Watch(const Context& context, const WatchOptions& arguments) {
  v1::WatchRequest request;
  request.set_world(arguments.world);
  request.mutable_actors()->Add(arguments.actors.begin(), arguments.actors.end());
  request.add_spaces(v1::SPACE_MODEL);
  request.set_rate(arguments.rate);
  request.set_max_frames(arguments.frames);

  const Feed::State start{.time = Clock::now()};
  Feed feed(Connect(context).Watch(request));
  CatchInterrupts();
  NewsReader reader(Impatient(context));
  News history;
  const Feed::State end = Follow(context, arguments, feed, start, reader, history);
  if (end.latest && context.json) {
    Json summary = SummaryJson(arguments.world, start, end);
    reader.AddTo(summary, history);
    Print(summary);
  } else if (end.latest) {
    PrintSummary(arguments.world, start, end);
  }

  // The same Ctrl-C may have stopped the daemon too.
  if (end.end && !Interrupted()) POSED_TRY(*end.end);
  if (!end.latest) return Invalid("no frame came from world {}", Quoted(arguments.world));
  return {};
}

}  // namespace

void AddWatchCommand(Command program) {
  Command command = program.Subcommand("watch", "Show a world's stream, live on a terminal",
                                       "posectl watch demo\n"
                                       "posectl watch demo --actor 3,4\n"
                                       "posectl watch demo --seconds 5 --rate 30 --json");
  WatchOptions& arguments = command.Runs(Watch);
  command.Required("WORLD", Name(arguments.world), "The world");
  command.Optional("--actor ID,...", List(ActorNumber(arguments.actors)),
                   "Only these actors (default: all, of which six are drawn)");
  command.Optional("--seconds S", Number(arguments.seconds, 0.001, 1e8), "Stop after this long");
  command.Optional("--frames N", Whole(arguments.frames, 1, UINT64_MAX),
                   "Stop after this many frames");
  command.Optional("--rate HZ", Whole(arguments.rate, 1, 1000),
                   "At most this many frames a second (default: every tick)");
  command.Optional("--caption TEXT", Text(arguments.caption),
                   "A line to keep under the picture, on a terminal");
}

}  // namespace posed::cli
