#include "client/cli/replace_file.h"

#include <cerrno>
#include <cstdio>

#include <unistd.h>

#include "engine/core/text.h"

namespace posed::cli {
namespace {

namespace fs = std::filesystem;

Failure CannotWrite(std::error_code error) {
  return Invalid("cannot write it: {}", error.message());
}

std::error_code LastError() { return {errno, std::generic_category()}; }

Status Replace(const fs::path& name, std::string_view bytes, bool force) {
  std::error_code error;
  const fs::path file = fs::weakly_canonical(name, error);
  if (error) return CannotWrite(error);
  std::error_code absent;
  const fs::file_status old = fs::status(file, absent);
  if (fs::exists(old) && !fs::is_regular_file(old)) return Invalid("it is not an ordinary file");
  if (fs::exists(old) && (old.permissions() & fs::perms::owner_write) == fs::perms::none &&
      !force) {
    return Invalid("it is read-only; add --force to replace it");
  }

  // The dot hides it from a daemon that scans the folder.
  const fs::path draft = file.parent_path() / fmt::format(".posectl-{}.tmp", getpid());
  std::FILE* const stream = std::fopen(draft.c_str(), "wbx");
  if (stream == nullptr) return CannotWrite(LastError());
  if (std::fwrite(bytes.data(), 1, bytes.size(), stream) != bytes.size() ||
      std::fflush(stream) != 0 || fsync(fileno(stream)) != 0) {
    error = LastError();
  }
  if (std::fclose(stream) != 0 && !error) error = LastError();
  if (!error && fs::exists(old)) fs::permissions(draft, old.permissions(), error);
  if (!error) fs::rename(draft, file, error);
  if (!error) return {};
  fs::remove(draft, absent);
  return CannotWrite(error);
}

}  // namespace

Status ReplaceFile(const fs::path& name, std::string_view bytes, bool force) {
  return Within(Printable(name.string()), Replace(name, bytes, force));
}

}  // namespace posed::cli
