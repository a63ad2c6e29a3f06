#include "server/http/connection.h"

#include <boost/asio/post.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/rfc7230.hpp>
#include <boost/beast/http/span_body.hpp>
#include <boost/beast/http/write.hpp>
#include <boost/beast/websocket/rfc6455.hpp>
#include <spdlog/spdlog.h>

#include "proto/convert/errors.h"
#include "server/host/counters.h"
#include "server/http/sign_in.h"

namespace posed::web {
namespace {

using Response = http::response<http::span_body<const char>>;

constexpr uint32_t kMaxHeaderBytes = 16 << 10;
constexpr size_t kMaxInputBytes = 64 << 10;
constexpr std::chrono::seconds kTimeToBeTurnedAway{3};
constexpr const char* kPlainText = "text/plain; charset=utf-8";
constexpr const char* kContentPolicy =
    "default-src 'self'; style-src 'self' 'unsafe-inline'; object-src 'none'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'";

ErrorCode CodeOf(http::status refusal) {
  switch (refusal) {
    case http::status::unauthorized:
      return ErrorCode::kUnidentified;
    case http::status::forbidden:
      return ErrorCode::kDenied;
    case http::status::not_found:
      return ErrorCode::kNotFound;
    case http::status::service_unavailable:
      return ErrorCode::kOverLimit;
    default:
      return ErrorCode::kInvalid;
  }
}

// Answers requests one after another, until one of them asks for a WebSocket.
class Connection final : public Attendee, public std::enable_shared_from_this<Connection> {
 public:
  Connection(std::unique_ptr<Attendance::Seat> seat, const Shared& shared, tcp::socket socket)
      : seat_(std::move(seat)),
        shared_(shared),
        strand_(socket.get_executor()),
        stream_(std::move(socket), shared.access.tls().get()) {}

  void Start(std::optional<Error> refusal) {
    seat_->Take(shared_from_this());
    asio::post(strand_, [this, self = shared_from_this(), refusal = std::move(refusal)] {
      stream_.CloseAfter(refusal ? kTimeToBeTurnedAway : shared_.timeout);
      stream_.Handshake([this, self, refusal](IoError error) {
        if (!error)
          return refusal ? Refuse(http::status::service_unavailable, refusal->message) : Read();
        spdlog::debug("HTTP: no TLS handshake: {}", error.message());
        HangUp();
      });
    });
  }

  // Nothing is lost with a file, so it does not wait.
  void Dismiss(Leave /*when*/) override {
    asio::post(strand_, [self = shared_from_this()] {
      if (self->seat_) self->stream_.Close();
    });
  }

 private:
  void Read() {
    parser_.emplace();
    parser_->header_limit(kMaxHeaderBytes);
    parser_->body_limit(0);
    // For the whole request, so that one which trickles in cannot keep its seat.
    stream_.CloseAfter(shared_.timeout);
    http::async_read(stream_, input_, *parser_,
                     [self = shared_from_this()](IoError error, size_t /*bytes*/) {
                       error ? self->RefuseUnread(error) : self->Answer(self->parser_->get());
                     });
  }

  void RefuseUnread(IoError error) {
    if (error == http::error::header_limit || error == http::error::buffer_overflow) {
      Refuse(http::status::request_header_fields_too_large,
             fmt::format("a request's header may have {} bytes", kMaxHeaderBytes));
    } else if (error == http::error::body_limit || error == http::error::unexpected_body) {
      Refuse(http::status::payload_too_large, "a request may have no body");
    } else if (error != http::error::end_of_stream &&
               error.category() == make_error_code(http::error::bad_method).category()) {
      Refuse(http::status::bad_request, "this is not HTTP/1: " + error.message());
    }
  }

  void Answer(const Request& request) {
    if (request.count(http::field::host) != 1 || request.count(http::field::origin) > 1) {
      return Refuse(http::status::bad_request, "a request has one Host, and at most one Origin");
    }
    std::optional<std::string_view> origin;
    if (request.count(http::field::origin) == 1) origin = request[http::field::origin];
    if (const Status known = shared_.gate.Check(request[http::field::host], origin); !known) {
      return Refuse(http::status::forbidden, known.error().message);
    }
    const std::string_view target = request.target();
    const std::string_view path = target.substr(0, target.find('?'));
    const bool signs_in = request.method() == http::verb::post && path == "/session";
    if (request.method() != http::verb::get && request.method() != http::verb::head && !signs_in) {
      return Refuse(http::status::method_not_allowed, "only GET and HEAD are served");
    }
    const auto live = std::ranges::find(shared_.pages, path, &LivePage::path);
    if (live != shared_.pages.end() && live->probe) return SendLive(*live);

    const std::string_view token = shared_.access.wants_tokens() ? TokenOf(request) : "";
    const Result<Caller> caller = shared_.access.Identify(token);
    if (!caller) return AskForToken(path, token.empty(), caller.error().message);
    if (live != shared_.pages.end()) {
      const token::Claims& claims = (*caller)->claims;
      if (claims.CoversEveryWorld() && !claims.see) return SendLive(*live);
      return Refuse(http::status::forbidden, "this needs a token that sees all of every world");
    }
    if (path == "/rpc") return Upgrade(request, token, *caller);
    if (path == "/session") return SendSession(signs_in ? token : "");
    const Result<const Site::Page*> page = shared_.site.Find(path);
    if (!page) return Refuse(http::status::not_found, page.error().message);
    Send(Head(http::status::ok), **page);
  }

  static std::string_view TokenOf(const Request& request) {
    return FindToken({request[http::field::authorization],
                      request[http::field::sec_websocket_protocol], request[http::field::cookie]});
  }

  void AskForToken(std::string_view path, bool had_none, const std::string& why) {
    if (path != "/" && path != "/index.html") return Refuse(http::status::unauthorized, why);
    Response response = RefusalHead(http::status::unauthorized, why);
    response.set("Content-Security-Policy",
                 fmt::format("{}; script-src {}", kContentPolicy, SignInScriptSource()));
    made_ = {"text/html; charset=utf-8", SignInPage(had_none ? "" : why)};
    Send(std::move(response), made_);
  }

  void SendSession(std::string_view token_to_keep) {
    Response response = Head(http::status::ok);
    response.set(http::field::cache_control, "no-store");
    if (!token_to_keep.empty()) {
      const Result<std::string> cookie = TokenCookie(token_to_keep, stream_.secure());
      if (!cookie) return Refuse(http::status::bad_request, cookie.error().message);
      response.set(http::field::set_cookie, *cookie);
    }
    made_ = {kPlainText, "ok\n"};
    Send(std::move(response), made_);
  }

  void SendLive(const LivePage& page) {
    LivePage::Answer answer = page.make();
    made_ = {page.content_type, std::move(answer.text)};
    Send(Head(answer.good ? http::status::ok : http::status::service_unavailable), made_);
  }

  void Upgrade(const Request& request, std::string_view token, const Caller& caller) {
    if (!beast::websocket::is_upgrade(request) ||
        !http::token_list(request[http::field::sec_websocket_protocol]).exists(kSubprotocol)) {
      return Refuse(http::status::bad_request,
                    fmt::format("/rpc takes a WebSocket with the subprotocol {}", kSubprotocol));
    }
    if (input_.size() > 0) {
      return Refuse(http::status::bad_request, "a WebSocket must wait for its handshake's reply");
    }
    StartBridgeSocket(std::move(seat_), shared_, std::move(stream_), request, token, caller);
  }

  void Refuse(http::status status, const std::string& why) {
    made_ = {kPlainText, why + "\n"};
    Send(RefusalHead(status, why), made_);
  }

  Response RefusalHead(http::status status, const std::string& why) const {
    spdlog::debug("HTTP: {} {}", static_cast<int>(status), why);
    ++counters.failures[convert::GrpcCode(CodeOf(status))];
    Response response = Head(status);
    response.keep_alive(false);
    if (status == http::status::method_not_allowed) response.set(http::field::allow, "GET, HEAD");
    if (status == http::status::unauthorized) response.set(http::field::www_authenticate, "Bearer");
    return response;
  }

  Response Head(http::status status) const {
    Response response(status, 11);
    response.set(http::field::cache_control, "no-cache");
    response.set("Content-Security-Policy", kContentPolicy);
    response.set("Cross-Origin-Resource-Policy", "same-origin");
    response.set("X-Content-Type-Options", "nosniff");
    response.keep_alive(parser_ && parser_->get().keep_alive());
    return response;
  }

  void Send(Response head, const Site::Page& page) {
    response_ = std::move(head);
    response_.set(http::field::content_type, page.content_type);
    response_.content_length(page.bytes.size());
    if (!parser_ || parser_->get().method() != http::verb::head) {
      response_.body() = {page.bytes.data(), page.bytes.size()};
    }
    stream_.CloseAfter(shared_.timeout);
    http::async_write(stream_, response_,
                      [this, self = shared_from_this()](IoError error, size_t /*bytes*/) {
                        if (!error) response_.keep_alive() ? Read() : HangUp();
                      });
  }

  void HangUp() {
    stream_.HangUp([self = shared_from_this()](IoError) {});
  }

  std::unique_ptr<Attendance::Seat> seat_;
  const Shared& shared_;
  const asio::any_io_executor strand_;  // The stream may go to a WebSocket, with the seat.
  Transport stream_;
  beast::flat_buffer input_{kMaxInputBytes};
  std::optional<http::request_parser<http::empty_body>> parser_;
  Response response_;
  Site::Page made_;  // Its body, unless that is a file.
};

}  // namespace

void StartConnection(std::unique_ptr<Attendance::Seat> seat, const Shared& shared,
                     tcp::socket socket, std::optional<Error> refusal) {
  std::make_shared<Connection>(std::move(seat), shared, std::move(socket))
      ->Start(std::move(refusal));
}

}  // namespace posed::web
