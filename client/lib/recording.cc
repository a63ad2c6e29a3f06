// The calls that move snapshots and recordings between a daemon and files.

#include <cerrno>
#include <optional>
#include <utility>

#include "client/lib/connection.h"
#include "client/lib/draft_file.h"

namespace posed::client {
namespace {

using Recordings = v1::RecordingService::Stub;

template <typename Request, typename Piece>
Result<uint64_t> Download(const Connection& connection,
                          std::unique_ptr<grpc::ClientReader<Piece>> (Recordings::*method)(
                              grpc::ClientContext*, const Request&),
                          const std::string& world, const std::filesystem::path& file) {
  DraftFile draft(file);
  Result<void> written = draft.Open();
  if (!written) return Failure(written.error());

  Request request;
  request.set_world(world);
  uint64_t tick = 0;
  const Result<void> done = connection.Call({world, true}, [&](Line& line, auto& context) {
    const auto reader = (line.Get<Recordings>().*method)(&context, request);
    bool begun = false;
    for (Piece piece; reader->Read(&piece); begun = true) {
      tick = std::max(tick, piece.tick());
      if (written) written = draft.Append(piece.data());
      if (!written) context.TryCancel();
    }
    const grpc::Status status = reader->Finish();
    if (written && begun && !status.ok()) written = line.Explain(status);
    return written ? status : grpc::Status::OK;
  });
  if (!done) return Failure(done.error());
  if (written) written = draft.Commit();
  if (!written) return Failure(written.error());
  return tick;
}

Failure CannotRead(const std::filesystem::path& file, int error) {
  return Fail(error == ENOENT ? ErrorCode::kNotFound : ErrorCode::kFailedPrecondition,
              "cannot read {}: {}", file.string(), std::generic_category().message(error));
}

}  // namespace

Result<uint64_t> Client::SaveSnapshot(const std::string& world,
                                      const std::filesystem::path& file) const {
  return Download(*connection_, &Recordings::SaveSnapshot, world, file);
}

Result<uint64_t> Client::SaveRecording(const std::string& world,
                                       const std::filesystem::path& file) const {
  return Download(*connection_, &Recordings::SaveRecording, world, file);
}

Result<v1::RestoreWorldResponse> Client::RestoreWorld(const v1::RestoreOptions& options,
                                                      const std::filesystem::path& file) const {
  const auto close = [](std::FILE* stream) { std::fclose(stream); };
  const std::unique_ptr<std::FILE, decltype(close)> stream(std::fopen(file.c_str(), "rbe"), close);
  if (!stream) return CannotRead(file, errno);

  v1::RestoreWorldResponse response;
  std::optional<Failure> unread;
  bool first_try = true;
  const auto upload = [&](Line& line, grpc::ClientContext& context) {
    const auto writer = line.Get<Recordings>().RestoreWorld(&context, &response);
    const bool readable =
        std::exchange(first_try, false) || std::fseek(stream.get(), 0, SEEK_SET) == 0;
    v1::RestoreWorldRequest chunk;
    *chunk.mutable_options() = options;
    do {
      std::string& data = *chunk.mutable_data();
      data.resize(kChunkBytes);
      if (readable) data.resize(std::fread(data.data(), 1, data.size(), stream.get()));
      if (!readable || std::ferror(stream.get()) != 0) {
        unread = CannotRead(file, errno);
        // After a clean end, the daemon would take what it has for a file with a torn tail.
        context.TryCancel();
        writer->Finish();
        return grpc::Status::OK;
      }
      if (!writer->Write(chunk)) break;  // The status says why.
      chunk.clear_options();
    } while (std::feof(stream.get()) == 0);
    writer->WritesDone();
    return writer->Finish();
  };
  const Result<void> done = connection_->Call({options.name(), true}, upload);
  if (unread) return *unread;
  if (!done) return Failure(done.error());
  return response;
}

}  // namespace posed::client
