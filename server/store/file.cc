#include "server/store/file.h"

#include <cerrno>
#include <utility>
#include <vector>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engine/core/text.h"

namespace posed {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kLeftover = ".partial";

Failure Cannot(std::string_view verb, const fs::path& path, int number = errno) {
  const bool full = number == ENOSPC || number == EDQUOT || number == EFBIG;
  return Fail(full ? ErrorCode::kOverLimit : ErrorCode::kUnavailable, "cannot {} {}: {}", verb,
              Printable(path.string()), std::generic_category().message(number));
}

// No asset or world has a name that starts with a dot.
fs::path Aside(const fs::path& path, const fs::path& folder) {
  return (folder.empty() ? path.parent_path() : folder) /
         fmt::format(".{}{}", path.filename().string(), kLeftover);
}

Status SyncParent(const fs::path& path) {
  return POSED_TRY(File::Open(path / "..", O_RDONLY | O_DIRECTORY)).Sync();
}

Status SyncFolder(const fs::path& folder) {
  return POSED_TRY(File::Open(folder, O_RDONLY | O_DIRECTORY)).Sync();
}

template <typename Test>
void Sweep(const fs::path& folder, Test is_litter) {
  std::error_code error;
  std::vector<fs::path> litter;
  for (fs::directory_iterator it(folder, error); !error && it != end(it); it.increment(error)) {
    if (is_litter(*it)) litter.push_back(it->path());
  }
  for (const fs::path& path : litter) fs::remove_all(path, error);
}

}  // namespace

Result<File> File::Open(const fs::path& path, int flags) {
  const int descriptor = open(path.c_str(), flags | O_CLOEXEC, 0666);
  if (descriptor < 0) return Cannot("open", path);
  File file(path, descriptor);
  struct stat facts{};
  if (fstat(descriptor, &facts) != 0) return Cannot("open", path);
  file.size_ = facts.st_size;
  return file;
}

Result<File> File::Publish(const fs::path& path, std::string_view bytes,
                           const fs::path& by_way_of) {
  const fs::path draft = Aside(path, by_way_of);
  File file = POSED_TRY(Open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW));
  file.path_ = path;
  Status made = file.Append(bytes, true);
  if (made && rename(draft.c_str(), path.c_str()) != 0) made = Cannot("make", path);
  if (!made) unlink(draft.c_str());
  POSED_TRY(made);
  POSED_TRY(SyncFolder(path.parent_path()));
  return file;
}

File::File(File&& other) noexcept
    : path_(std::move(other.path_)),
      descriptor_(std::exchange(other.descriptor_, -1)),
      size_(other.size_) {}

File& File::operator=(File&& other) noexcept {
  path_.swap(other.path_);
  std::swap(descriptor_, other.descriptor_);
  std::swap(size_, other.size_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

Status File::Append(std::string_view bytes, bool sync) {
  Status status;
  for (size_t done = 0; status && done < bytes.size();) {
    const ssize_t count = pwrite(descriptor_, bytes.data() + done, bytes.size() - done,
                                 static_cast<off_t>(size_ + done));
    if (count >= 0) done += count;
    if (count < 0 && errno != EINTR) status = Cannot("write", path_);
  }
  if (status && sync) status = Sync();
  if (status) size_ += bytes.size();
  // If this fails too, what is left is a torn tail, and the next try writes the same bytes over it.
  if (!status) static_cast<void>(Truncate(size_));
  return status;
}

Result<std::string> File::Read(uint64_t offset, size_t count) const {
  std::string bytes(count, '\0');
  for (size_t done = 0; done < count;) {
    const ssize_t got =
        pread(descriptor_, &bytes[done], count - done, static_cast<off_t>(offset + done));
    if (got > 0) done += got;
    if (got == 0 || (got < 0 && errno != EINTR))
      return Cannot("read", path_, got == 0 ? EIO : errno);
  }
  return bytes;
}

Status File::Truncate(uint64_t size) {
  if (ftruncate(descriptor_, static_cast<off_t>(size)) != 0) return Cannot("shorten", path_);
  size_ = size;
  return {};
}

Status File::Sync() const {
  if (fsync(descriptor_) != 0) return Cannot("write", path_);
  return {};
}

Result<bool> File::TryLock(bool shared) const {
  if (flock(descriptor_, (shared ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0) return true;
  if (errno == EWOULDBLOCK) return false;
  return Cannot("lock", path_);
}

Status MakeFolder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) return Cannot("make", path, error.value());
  return SyncParent(path);
}

Status RemoveAtOnce(const fs::path& path, const fs::path& by_way_of) {
  const fs::path aside = Aside(path, by_way_of);
  std::error_code ignored;  // What stays aside is swept later.
  fs::remove_all(aside, ignored);
  POSED_TRY(MoveIfThere(path, aside));
  fs::remove_all(aside, ignored);
  return {};
}

Status MoveIfThere(const fs::path& from, const fs::path& to) {
  if (rename(from.c_str(), to.c_str()) == 0) return SyncFolder(from.parent_path());
  return errno == ENOENT ? Status() : Cannot("move", from);
}

void SweepLeftovers(const fs::path& folder) {
  Sweep(folder, [](const fs::directory_entry& entry) {
    const std::string name = entry.path().filename();
    return name.starts_with('.') && name.ends_with(kLeftover);
  });
}

void SweepOld(const fs::path& folder, const std::function<bool(const std::string&)>& is_litter) {
  const auto long_ago = fs::file_time_type::clock::now() - std::chrono::minutes(10);
  Sweep(folder, [&](const fs::directory_entry& entry) {
    std::error_code error;
    return is_litter(entry.path().filename()) && entry.last_write_time(error) < long_ago && !error;
  });
}

}  // namespace posed
