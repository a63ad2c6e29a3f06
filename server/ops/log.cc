#include "server/ops/log.h"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include <fmt/chrono.h>
#include <poll.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engine/core/text.h"

namespace posed {
namespace {

constexpr size_t kMaxMessageBytes = 8 << 10;
constexpr size_t kMaxBacklogBytes = 1 << 20;
constexpr std::chrono::seconds kFlushTime{1};

// The line and paragraph separators, and Unicode's Bidi_Control characters.
bool UpsetsLine(uint32_t code) {
  return code == 0x61c || code == 0x200e || code == 0x200f || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

// A log that is closed or full is no reason to stop serving.
void WriteToLog(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written > 0) {
      bytes.remove_prefix(written);
    } else if (errno == EAGAIN) {
      pollfd room{descriptor, POLLOUT, 0};
      poll(&room, 1, -1);
    } else if (errno != EINTR) {
      return;
    }
  }
}

// Lines on their way to a pipe, a socket or a terminal. spdlog's asynchronous logger would drop
// them without a word, and wait for a stalled reader at exit.
class Backlog {
 public:
  void Add(const std::string& line) {
    const std::scoped_lock lock(mutex_);
    if (dropped_ > 0 || lines_.size() + line.size() > kMaxBacklogBytes) {
      ++dropped_;
    } else {
      lines_ += line;
    }
    changed_.notify_all();
  }

  void Drain(LogFormat format, int descriptor) {
    for (std::unique_lock lock(mutex_);; lock.lock()) {
      writing_ = false;
      changed_.notify_all();
      changed_.wait(lock, [this] { return !lines_.empty() || closed_; });
      if (lines_.empty()) return;
      writing_ = true;
      std::string lines = std::exchange(lines_, {});
      const uint64_t dropped = std::exchange(dropped_, 0);
      lock.unlock();
      if (dropped > 0) {
        lines += LogLine(format, std::chrono::system_clock::now(), "warning",
                         fmt::format("{} lines were dropped: the log's reader is behind", dropped));
      }
      WriteToLog(descriptor, lines);
    }
  }

  void Flush() {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, kFlushTime, [this] { return lines_.empty() && !writing_; });
  }

  void Close() {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::string lines_;
  uint64_t dropped_ = 0;
  bool writing_ = false;
  bool closed_ = false;
};

class LogSink final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  // A file has no reader to wait for, and written at once it loses nothing in a crash.
  LogSink(LogFormat format, int descriptor) : format_(format), descriptor_(descriptor) {
    if (struct stat kind{}; fstat(descriptor, &kind) == 0 && S_ISREG(kind.st_mode)) return;
    backlog_ = std::make_shared<Backlog>();
    std::thread(&Backlog::Drain, backlog_, format, descriptor).detach();
  }
  LogSink(const LogSink&) = delete;
  LogSink& operator=(const LogSink&) = delete;
  ~LogSink() override {
    if (backlog_) backlog_->Close();
  }

 private:
  void sink_it_(const spdlog::details::log_msg& entry) override {
    const auto level = spdlog::level::to_string_view(entry.level);
    const std::string line = LogLine(format_, entry.time, {level.data(), level.size()},
                                     {entry.payload.data(), entry.payload.size()});
    backlog_ ? backlog_->Add(line) : WriteToLog(descriptor_, line);
  }

  void flush_() override {
    if (backlog_) backlog_->Flush();
  }

  const LogFormat format_;
  const int descriptor_;
  std::shared_ptr<Backlog> backlog_;
};

}  // namespace

void StartLog(LogFormat format, const std::string& least_level, int descriptor) {
  spdlog::set_default_logger(
      std::make_shared<spdlog::logger>("posed", std::make_shared<LogSink>(format, descriptor)));
  spdlog::set_level(spdlog::level::from_str(least_level));
}

void FlushLog() { spdlog::default_logger()->flush(); }

std::string LogLine(LogFormat format, std::chrono::system_clock::time_point time,
                    std::string_view level, std::string_view message) {
  std::string text = OnOneLine(message.substr(0, kMaxMessageBytes));
  if (message.size() > kMaxMessageBytes) text += "...";
  const std::time_t seconds = std::chrono::system_clock::to_time_t(time);
  const int64_t milliseconds = time.time_since_epoch() / std::chrono::milliseconds(1) % 1000;
  if (format == LogFormat::kText) {
    return fmt::format("{:%Y-%m-%d %H:%M:%S}.{:03} {} {}\n", fmt::localtime(seconds), milliseconds,
                       level, text);
  }
  std::string line =
      fmt::format(R"({{"time":"{:%Y-%m-%dT%H:%M:%S}.{:03}Z","level":"{}","message":")",
                  fmt::gmtime(seconds), milliseconds, level);
  // It is UTF-8 with no control characters, which leaves JSON only these two to mind.
  for (const char byte : text) {
    if (byte == '"' || byte == '\\') line += '\\';
    line += byte;
  }
  return line + "\"}\n";
}

std::string OnOneLine(std::string_view text) {
  const std::string printable = Printable(text);
  std::string out;
  for (std::string_view rest = printable; !rest.empty();) {
    const auto lead = static_cast<uint8_t>(rest[0]);
    const size_t length = std::max(1, std::countl_one(lead));
    uint32_t code = lead & (0x7fU >> length);
    for (const char next : rest.substr(1, length - 1)) code = code << 6 | (next & 0x3f);
    out += UpsetsLine(code) ? fmt::format("\\u{:04x}", code) : std::string(rest.substr(0, length));
    rest.remove_prefix(length);
  }
  return out;
}

}  // namespace posed
