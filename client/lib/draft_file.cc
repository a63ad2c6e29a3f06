#include "client/lib/draft_file.h"

#include <cerrno>
#include <random>
#include <utility>

#include <unistd.h>

namespace posed::client {
namespace {

namespace fs = std::filesystem;

std::error_code LastError() { return {errno, std::generic_category()}; }

}  // namespace

DraftFile::~DraftFile() {
  if (stream_ != nullptr) std::fclose(stream_);
  std::error_code ignored;
  if (!draft_.empty()) fs::remove(draft_, ignored);
}

Result<void> DraftFile::Open() {
  std::error_code error;
  target_ = fs::weakly_canonical(name_, error);
  if (error) return CannotWrite(error);
  std::error_code absent;
  const fs::file_status old = fs::status(target_, absent);
  if (fs::exists(old) && !fs::is_regular_file(old)) {
    return Fail(ErrorCode::kInvalidArgument, "cannot write {}: it is not an ordinary file",
                name_.string());
  }
  if (fs::exists(old) && (old.permissions() & fs::perms::owner_write) == fs::perms::none) {
    return CannotWrite(std::make_error_code(std::errc::permission_denied));
  }

  fs::path draft = target_.parent_path() / fmt::format(".posed-{:08x}.tmp", std::random_device()());
  stream_ = std::fopen(draft.c_str(), "wbxe");
  if (stream_ == nullptr) return CannotWrite(LastError());
  draft_ = std::move(draft);
  if (fs::exists(old)) fs::permissions(draft_, old.permissions(), error);
  if (error) return CannotWrite(error);
  return {};
}

Result<void> DraftFile::Append(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), stream_) == bytes.size()) return {};
  return CannotWrite(LastError());
}

Result<void> DraftFile::Commit() {
  if (std::fflush(stream_) != 0 || fsync(fileno(stream_)) != 0 ||
      std::fclose(std::exchange(stream_, nullptr)) != 0) {
    return CannotWrite(LastError());
  }
  std::error_code error;
  fs::rename(draft_, target_, error);
  if (error) return CannotWrite(error);
  draft_.clear();
  return {};
}

Failure DraftFile::CannotWrite(std::error_code error) const {
  const ErrorCode code = error == std::errc::no_such_file_or_directory ? ErrorCode::kNotFound
                         : error == std::errc::permission_denied  ? ErrorCode::kPermissionDenied
                         : error == std::errc::no_space_on_device ? ErrorCode::kResourceExhausted
                                                                  : ErrorCode::kFailedPrecondition;
  return Fail(code, "cannot write {}: {}", name_.string(), error.message());
}

}  // namespace posed::client
