#include "server/store/disk_journal.h"

#include <algorithm>
#include <deque>
#include <mutex>
#include <utility>

#include <fcntl.h>

#include "engine/core/text.h"
#include "engine/record/recording_writer.h"
#include "server/store/fence.h"

namespace posed {
namespace {

using record::DataFolder;
using record::Entry;

constexpr std::chrono::milliseconds kRetryAfter{250};
constexpr uint64_t kFilesInARecording = 4;
constexpr size_t kPieceBytes = 1 << 20;

bool IsCheckpoint(const Entry& entry) {
  return std::holds_alternative<std::shared_ptr<const record::Checkpoint>>(entry);
}

// They are open already, so they stay readable when the journal deletes them.
std::function<Result<std::string>()> PiecesOf(std::deque<File> files) {
  return [left = std::make_shared<std::deque<File>>(std::move(files)),
          offset = uint64_t{0}]() mutable -> Result<std::string> {
    for (; !left->empty() && offset == left->front().size(); offset = 0) left->pop_front();
    if (left->empty()) return std::string();
    const size_t count = std::min<uint64_t>(kPieceBytes, left->front().size() - offset);
    return left->front().Read(std::exchange(offset, offset + count), count);
  };
}

class DiskJournal final : public Journal, public std::enable_shared_from_this<DiskJournal> {
 public:
  DiskJournal(ThreadPool& thread, DataFolder folder, const DiskSettings& settings,
              record::Header header, const Tenure& tenure, bool continues, Listener listener)
      : strand_(thread),
        folder_(std::move(folder)),
        settings_(settings),
        header_(std::move(header)),
        fence_(folder_, header_.name, tenure),
        listener_(std::move(listener)),
        continues_(continues) {}

  void Write(std::vector<Entry> entries) override {
    const std::scoped_lock lock(mutex_);
    if (queue_.empty()) strand_.Post([self = shared_from_this()] { self->Drain(); });
    std::ranges::move(entries, std::back_inserter(queue_));
    ++asked_;
  }

  void Share(std::function<void(Result<Download>)> done) override {
    strand_.Post([self = shared_from_this(), done = std::move(done)] { done(self->Gather()); });
  }

 private:
  struct Piece {
    bool begins_file = false;
    std::string bytes{};
    Tick tick{};  // Of the world after it.
  };

  uint64_t file_bytes() const { return settings_.recording_bytes / kFilesInARecording; }

  // All that has come since the last time goes in one write, so a slow disk is asked less often.
  void Drain() {
    std::unique_lock lock(mutex_);
    const std::vector<Entry> entries = std::exchange(queue_, {});
    const uint64_t asked = asked_;
    lock.unlock();

    if (packed_) packed_ = Pack(entries);
    const Status status = packed_ ? Flush() : packed_;
    Progress progress{status ? stored_ = asked : stored_};
    if (!status) {
      progress.failure = {status.error().code,
                          fmt::format("world {} stands still until it can be stored: {}",
                                      Quoted(header_.name), status.error().message)};
      strand_.SetTimer(WallClock::now() + kRetryAfter, [weak = weak_from_this()] {
        if (const auto self = weak.lock()) self->Drain();
      });
    }
    progress.wants_checkpoint = grown_ >= file_bytes() && !std::exchange(asked_checkpoint_, true);
    listener_(std::move(progress));
  }

  Status Pack(std::span<const Entry> entries) {
    while (!entries.empty()) {
      Piece piece{IsCheckpoint(entries.front()) && (!writer_ || grown_ >= file_bytes())};
      if (piece.begins_file) {
        writer_.emplace(header_);
        asked_checkpoint_ = false;
      }
      const auto end = IsCheckpoint(entries.front()) ? entries.begin() + 1
                                                     : std::ranges::find_if(entries, IsCheckpoint);
      POSED_TRY(writer_->Add({entries.begin(), end}, piece.bytes));
      entries = {end, entries.end()};
      grown_ = piece.begins_file ? 0 : grown_ + piece.bytes.size();
      piece.tick = writer_->tick();
      unwritten_.push_back(std::move(piece));
    }
    return {};
  }

  // After a takeover, any step may fail by what the next owner does to the files.
  Status Flush() {
    Status written = WritePieces();
    POSED_TRY(fence_.Check());
    return written;
  }

  Status WritePieces() {
    for (; !unwritten_.empty(); unwritten_.pop_front()) {
      const Piece& piece = unwritten_.front();
      POSED_TRY(piece.begins_file ? BeginFile(piece.bytes)
                                  : file_->Append(piece.bytes, settings_.sync));
      tick_ = piece.tick;
    }
    return {};
  }

  Status BeginFile(std::string_view bytes) {
    POSED_TRY(file_ ? file_->Sync() : MakeFolder(folder_.worlds() / header_.name));
    std::vector<DataFolder::Segment> older = POSED_TRY(folder_.ListSegments(header_.name));
    const uint64_t number = older.empty() ? 1 : older.back().number + 1;
    file_ = POSED_TRY(fence_.Publish(folder_.SegmentFile(header_.name, number), bytes));

    // The last one always stays, since recovery looks back into it.
    std::error_code ignored;  // A file that will not go is tried again with the next.
    uint64_t total = bytes.size() + file_bytes();
    size_t kept = 0;
    for (; continues_ && kept < older.size(); ++kept) {
      total += std::filesystem::file_size(older[older.size() - 1 - kept].path, ignored);
      if (kept > 0 && total > settings_.recording_bytes) break;
    }
    older.resize(older.size() - kept);
    for (const DataFolder::Segment& segment : older) static_cast<void>(fence_.Remove(segment.path));
    continues_ = true;
    return {};
  }

  Result<Download> Gather() const {
    if (!file_)
      return Fail(ErrorCode::kUnavailable, "world {} is not stored yet", Quoted(header_.name));
    std::deque<File> files;
    for (const DataFolder::Segment& segment : POSED_TRY(folder_.ListSegments(header_.name))) {
      files.push_back(POSED_TRY(File::Open(segment.path, O_RDONLY)));
    }
    return Download{tick_, PiecesOf(std::move(files))};
  }

  Strand strand_;
  const DataFolder folder_;
  const DiskSettings settings_;
  const record::Header header_;
  const Fence fence_;
  const Listener listener_;

  std::mutex mutex_;
  std::vector<Entry> queue_;
  uint64_t asked_ = 0;

  // The strand's own.
  bool continues_;
  std::optional<record::RecordingWriter> writer_;
  Status packed_;       // Once entries could not be packed, nothing after them can be stored.
  uint64_t grown_ = 0;  // Of the newest file, since its first checkpoint.
  bool asked_checkpoint_ = false;
  std::deque<Piece> unwritten_;
  std::optional<File> file_;
  Tick tick_{};
  uint64_t stored_ = 0;
};

}  // namespace

std::shared_ptr<Journal> BeginDiskJournal(ThreadPool& thread, record::DataFolder folder,
                                          const DiskSettings& settings, record::Header header,
                                          const Tenure& tenure, bool continues,
                                          Journal::Listener listener) {
  return std::make_shared<DiskJournal>(thread, std::move(folder), settings, std::move(header),
                                       tenure, continues, std::move(listener));
}

}  // namespace posed
