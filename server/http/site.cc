#include "server/http/site.h"

#include <fstream>

#include "engine/core/text.h"

namespace posed {
namespace {

namespace fs = std::filesystem;

std::string_view ContentTypeOf(const fs::path& file) {
  static const std::map<std::string_view, std::string_view> types = {
      {".css", "text/css; charset=utf-8"},
      {".html", "text/html; charset=utf-8"},
      {".ico", "image/vnd.microsoft.icon"},
      {".jpg", "image/jpeg"},
      {".js", "text/javascript; charset=utf-8"},
      {".json", "application/json"},
      {".map", "application/json"},
      {".mjs", "text/javascript; charset=utf-8"},
      {".png", "image/png"},
      {".svg", "image/svg+xml"},
      {".txt", "text/plain; charset=utf-8"},
      {".wasm", "application/wasm"},
      {".woff2", "font/woff2"}};
  const auto found = types.find(file.extension().native());
  return found == types.end() ? "application/octet-stream" : found->second;
}

Result<std::string> ReadPage(const fs::path& file, size_t size) {
  std::string bytes(size, '\0');
  if (!std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    return Invalid("cannot read the viewer's file {}", Quoted(file.string()));
  }
  return bytes;
}

}  // namespace

Result<Site> Site::Load(const fs::path& folder) {
  const std::string place = "the viewer's folder " + Quoted(folder.string());
  Site site;
  size_t total = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator it(folder, error), end; !error && it != end;
       it.increment(error)) {
    const fs::path& file = it->path();
    if (file.filename().native().starts_with('.')) {
      it.disable_recursion_pending();
    } else if (fs::is_regular_file(it->symlink_status(error))) {
      const size_t size = it->file_size(error);
      if (error) break;
      total += size;
      POSED_TRY(Within(place, CheckCount(total, "bytes", kMaxBytes)));
      POSED_TRY(Within(place, CheckCount(site.pages_.size() + 1, "files", kMaxFiles)));
      site.pages_["/" + file.lexically_relative(folder).generic_string()] = {
          ContentTypeOf(file), POSED_TRY(ReadPage(file, size))};
    }
  }
  if (error) return Invalid("cannot read {}: {}", place, error.message());
  return site;
}

Result<Site> Site::LoadInstalled() {
  std::error_code error;
  const fs::path executable = fs::read_symlink("/proc/self/exe", error);
  const fs::path folder = executable.parent_path().parent_path() / "share/posed/viewer";
  return !error && fs::is_directory(folder, error) ? Load(folder) : Site();
}

Result<const Site::Page*> Site::Find(std::string_view path) const {
  const auto found = pages_.find(std::string(path == "/" ? "/index.html" : path));
  if (found != pages_.end()) return &found->second;
  if (path != "/") return NotFound("the viewer has no such file");
  return NotFound(
      "This daemon has no viewer, which takes Node.js to build. Install Node.js and npm, run "
      "./dev build, and start the daemon again; or name a built viewer with --viewer-dir. The "
      "WebSocket at /rpc works without it.");
}

}  // namespace posed
