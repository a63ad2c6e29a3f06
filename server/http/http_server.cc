// All of Beast is in this file, since it takes long to compile. Each connection has a strand.

#include "server/http/http_server.h"

#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/rfc7230.hpp>
#include <boost/beast/http/span_body.hpp>
#include <boost/beast/http/write.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <spdlog/spdlog.h>

#include "engine/core/text.h"
#include "server/host/address.h"
#include "server/http/bridge.h"
#include "server/http/gate.h"
#include "server/http/site.h"

namespace posed {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
namespace websocket = beast::websocket;
using asio::ip::tcp;
using IoError = beast::error_code;
using Request = http::request<http::empty_body>;

constexpr size_t kMaxConnections = 256;
constexpr uint32_t kMaxHeaderBytes = 16 << 10;
constexpr size_t kKeptBufferBytes = 64 << 10;
constexpr std::chrono::seconds kLingerTime{1};
constexpr std::chrono::milliseconds kAcceptPause{100};
constexpr const char* kSubprotocol = "posed.v1";
constexpr const char* kContentPolicy =
    "default-src 'self'; style-src 'self' 'unsafe-inline'; object-src 'none'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'";

// What all connections share.
struct Service {
  Site site;
  Gate gate;
  std::shared_ptr<grpc::Channel> channel;
  size_t max_message_bytes;
  WallClock::duration timeout;
};

enum class Leave { kWhenIdle, kNow };

// Whatever has work on the pool, and so has to be stopped and waited for.
class Member {
 public:
  virtual ~Member() = default;
  virtual void Dismiss(Leave when) = 0;  // From any thread.
};

// The members that are alive. Any thread may use it.
class Roster {
 public:
  // Its member's first field, so that the socket is gone by the time that the seat is free. It
  // passes with the socket from a Connection to a BridgeSocket.
  class Seat {
   public:
    explicit Seat(Roster& roster) : roster_(roster) {}
    Seat(const Seat&) = delete;
    Seat& operator=(const Seat&) = delete;

    ~Seat() {
      const std::scoped_lock lock(roster_.mutex_);
      roster_.members_.erase(this);
      roster_.left_.notify_all();
    }

    Roster& roster() const { return roster_; }

    void Take(const std::shared_ptr<Member>& member) {
      const std::scoped_lock lock(roster_.mutex_);
      roster_.members_[this] = member;
      if (roster_.dismissed_) member->Dismiss(*roster_.dismissed_);
    }

   private:
    Roster& roster_;
  };

  size_t size() const {
    const std::scoped_lock lock(mutex_);
    return members_.size();
  }

  void Drain(std::chrono::milliseconds grace) {
    const auto empty = [this] { return members_.empty(); };
    DismissAll(Leave::kWhenIdle);
    if (std::unique_lock lock(mutex_); left_.wait_for(lock, grace, empty)) return;
    DismissAll(Leave::kNow);
    std::unique_lock lock(mutex_);
    left_.wait(lock, empty);
  }

 private:
  void DismissAll(Leave when) {
    std::vector<std::shared_ptr<Member>> alive;  // Outlives the lock, which a Seat's end takes.
    const std::scoped_lock lock(mutex_);
    dismissed_ = when;
    for (const auto& [seat, member] : members_) {
      if (alive.emplace_back(member.lock())) alive.back()->Dismiss(when);
    }
  }

  mutable std::mutex mutex_;
  std::condition_variable left_;
  std::map<const Seat*, std::weak_ptr<Member>> members_;
  std::optional<Leave> dismissed_;
};

// Moves messages between a WebSocket and its Bridge, with one read and one write at a time.
class BridgeSocket final : public Member,
                           public Bridge::Socket,
                           public std::enable_shared_from_this<BridgeSocket> {
 public:
  BridgeSocket(std::unique_ptr<Roster::Seat> seat, const Service& service, tcp::socket socket)
      : seat_(std::move(seat)), stream_(std::move(socket)), bridge_(service.channel) {
    stream_.binary(true);
    stream_.auto_fragment(false);
    stream_.read_message_max(service.max_message_bytes);
    // It pings when half of the time has passed in silence.
    stream_.set_option(websocket::stream_base::timeout{service.timeout, service.timeout, true});
    stream_.set_option(websocket::stream_base::decorator([](websocket::response_type& response) {
      response.set(http::field::server, "posed");
      response.set(http::field::sec_websocket_protocol, kSubprotocol);
    }));
  }

  void Start(const Request& upgrade) {
    seat_->Take(shared_from_this());
    stream_.async_accept(upgrade, [this, self = shared_from_this()](IoError error) {
      if (error || phase_ == Phase::kClosed) return Cut();
      phase_ = Phase::kOpen;
      Pump();
    });
  }

  void Post(Task task) override {
    asio::post(stream_.get_executor(), [self = shared_from_this(), task = std::move(task)] {
      task();
      self->Pump();
    });
  }

  void Dismiss(Leave when) override {
    Post([this, when] {
      dismissed_ = true;
      if (when == Leave::kNow) Cut();
    });
  }

 private:
  enum class Phase { kHandshake, kOpen, kClosed };

  void Pump() {
    if (phase_ != Phase::kOpen) return;
    if (dismissed_ && bridge_.idle()) {
      return Close(websocket::close_code::going_away, "the daemon is shutting down");
    }
    if (!reading_ && bridge_.WantsInput()) Read();
    if (!writing_ && bridge_.Next() != nullptr) Write(*bridge_.Next());
  }

  void Read() {
    reading_ = true;
    stream_.async_read(input_, [this, self = shared_from_this()](IoError error, size_t /*bytes*/) {
      reading_ = false;
      if (phase_ != Phase::kOpen) return;
      if (error) return Cut();
      if (!stream_.got_binary()) {
        return Close(websocket::close_code::unknown_data, "messages must be binary");
      }
      const Status taken =
          bridge_.Receive({static_cast<const char*>(input_.data().data()), input_.size()}, self);
      if (!taken) return Close(websocket::close_code::protocol_error, taken.error().message);
      input_.clear();
      if (input_.capacity() > kKeptBufferBytes) input_.shrink_to_fit();
      Pump();
    });
  }

  void Write(const std::string& bytes) {
    writing_ = true;
    stream_.async_write(asio::buffer(bytes),
                        [this, self = shared_from_this()](IoError error, size_t /*bytes*/) {
                          writing_ = false;
                          if (phase_ != Phase::kOpen) return;
                          if (error) return Cut();
                          bridge_.Sent();
                          Pump();
                        });
  }

  void Close(websocket::close_code code, const std::string& reason) {
    spdlog::debug("HTTP: closing a WebSocket: {}", reason);
    phase_ = Phase::kClosed;
    bridge_.CancelAll();
    stream_.async_close({code, reason}, [self = shared_from_this()](IoError) { self->Cut(); });
  }

  void Cut() {
    phase_ = Phase::kClosed;
    bridge_.CancelAll();
    IoError ignored;
    stream_.next_layer().close(ignored);
  }

  std::unique_ptr<Roster::Seat> seat_;
  websocket::stream<tcp::socket, /*deflateSupported=*/false> stream_;
  beast::flat_buffer input_;
  Bridge bridge_;
  Phase phase_ = Phase::kHandshake;
  bool reading_ = false;
  bool writing_ = false;
  bool dismissed_ = false;
};

// Answers requests one after another, until one of them asks for a WebSocket.
class Connection final : public Member, public std::enable_shared_from_this<Connection> {
 public:
  Connection(Roster& roster, const Service& service, tcp::socket socket)
      : seat_(std::make_unique<Roster::Seat>(roster)),
        service_(service),
        strand_(socket.get_executor()),
        stream_(std::move(socket)) {}

  void Start() {
    seat_->Take(shared_from_this());
    asio::post(strand_, [self = shared_from_this()] { self->Read(); });
  }

  // Nothing is lost with a file, so it does not wait.
  void Dismiss(Leave /*when*/) override {
    asio::post(strand_, [self = shared_from_this()] { self->stream_.close(); });
  }

 private:
  void Read() {
    parser_.emplace();
    parser_->header_limit(kMaxHeaderBytes);
    parser_->body_limit(0);
    // For the whole request, so that one which trickles in cannot keep its seat.
    stream_.expires_after(service_.timeout);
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
    if (const Status known = service_.gate.Check(request[http::field::host], origin); !known) {
      return Refuse(http::status::forbidden, known.error().message);
    }
    if (request.method() != http::verb::get && request.method() != http::verb::head) {
      return Refuse(http::status::method_not_allowed, "only GET and HEAD are served");
    }
    const std::string_view target = request.target();
    const std::string_view path = target.substr(0, target.find('?'));
    if (path == "/rpc") return Upgrade(request);
    const Result<const Site::Page*> page = service_.site.Find(path);
    if (!page) return Refuse(http::status::not_found, page.error().message);
    Send(http::status::ok, **page, request.keep_alive());
  }

  void Upgrade(const Request& request) {
    if (!websocket::is_upgrade(request) ||
        !http::token_list(request[http::field::sec_websocket_protocol]).exists(kSubprotocol)) {
      return Refuse(http::status::bad_request,
                    fmt::format("/rpc takes a WebSocket with the subprotocol {}", kSubprotocol));
    }
    if (input_.size() > 0) {
      return Refuse(http::status::bad_request, "a WebSocket must wait for its handshake's reply");
    }
    std::make_shared<BridgeSocket>(std::move(seat_), service_, stream_.release_socket())
        ->Start(request);
  }

  void Refuse(http::status status, const std::string& why) {
    spdlog::debug("HTTP: {} {}", static_cast<int>(status), why);
    refusal_ = {"text/plain; charset=utf-8", why + "\n"};
    Send(status, refusal_, /*keep_alive=*/false);
  }

  void Send(http::status status, const Site::Page& page, bool keep_alive) {
    response_ = {status, 11};
    response_.set(http::field::content_type, page.content_type);
    response_.set(http::field::cache_control, "no-cache");
    response_.set("Content-Security-Policy", kContentPolicy);
    response_.set("Cross-Origin-Resource-Policy", "same-origin");
    response_.set("X-Content-Type-Options", "nosniff");
    if (status == http::status::method_not_allowed) response_.set(http::field::allow, "GET, HEAD");
    response_.keep_alive(keep_alive);
    response_.content_length(page.bytes.size());
    if (parser_->get().method() != http::verb::head) {
      response_.body() = {page.bytes.data(), page.bytes.size()};
    }
    stream_.expires_after(service_.timeout);
    http::async_write(stream_, response_,
                      [this, self = shared_from_this()](IoError error, size_t /*bytes*/) {
                        if (error) return;
                        if (response_.keep_alive()) return Read();
                        stream_.socket().shutdown(tcp::socket::shutdown_send, error);
                        stream_.expires_after(kLingerTime);
                        Linger();
                      });
  }

  // Closing with bytes unread would reset the connection, and could take the response with it.
  void Linger() {
    input_.clear();
    stream_.async_read_some(input_.prepare(kMaxHeaderBytes),
                            [self = shared_from_this()](IoError error, size_t /*bytes*/) {
                              if (!error) self->Linger();
                            });
  }

  std::unique_ptr<Roster::Seat> seat_;
  const Service& service_;
  const asio::any_io_executor strand_;  // The stream loses its own to a WebSocket.
  beast::tcp_stream stream_;
  beast::flat_buffer input_{kKeptBufferBytes};
  std::optional<http::request_parser<http::empty_body>> parser_;
  http::response<http::span_body<const char>> response_;
  Site::Page refusal_;
};

// Lives for as long as it is waiting for a connection.
class Acceptor final : public Member, public std::enable_shared_from_this<Acceptor> {
 public:
  Acceptor(Roster& roster, const Service& service, asio::thread_pool& pool)
      : seat_(roster),
        service_(service),
        pool_(pool),
        acceptor_(asio::make_strand(pool)),
        pause_(acceptor_.get_executor()) {}

  // Returns the port.
  Result<uint16_t> Start(const ListenAddress& address) {
    std::string host = address.host;
    if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
    IoError error;
    for (const auto& found : tcp::resolver(pool_).resolve(host, "0", error)) {
      error = Bind({found.endpoint().address(), address.port});
      // Another of the name's addresses would do, but browsers would reach the port's owner.
      if (!error || error == asio::error::address_in_use) break;
    }
    const uint16_t port = error ? 0 : acceptor_.local_endpoint(error).port();
    if (error) {
      return Fail(ErrorCode::kUnavailable, "cannot serve HTTP on {}: {}",
                  Quoted(fmt::format("{}:{}", address.host, address.port)), error.message());
    }
    seat_.Take(shared_from_this());
    asio::post(acceptor_.get_executor(), [self = shared_from_this()] { self->Accept(); });
    return port;
  }

  void Dismiss(Leave /*when*/) override {
    asio::post(acceptor_.get_executor(), [self = shared_from_this()] {
      IoError ignored;
      self->acceptor_.close(ignored);
    });
  }

 private:
  IoError Bind(const tcp::endpoint& endpoint) {
    IoError error;
    acceptor_.close(error);
    acceptor_.open(endpoint.protocol(), error);
    if (!error) acceptor_.set_option(tcp::acceptor::reuse_address(true), error);
    if (!error) acceptor_.bind(endpoint, error);
    if (!error) acceptor_.listen(tcp::acceptor::max_listen_connections, error);
    return error;
  }

  void Accept() {
    if (!acceptor_.is_open()) return;
    acceptor_.async_accept(asio::any_io_executor(asio::make_strand(pool_)),
                           [self = shared_from_this()](IoError error, tcp::socket socket) {
                             error ? self->Pause() : self->Admit(std::move(socket));
                           });
  }

  // With no file descriptors left, trying again at once would spin.
  void Pause() {
    if (!acceptor_.is_open()) return;
    pause_.expires_after(kAcceptPause);
    pause_.async_wait([self = shared_from_this()](IoError) { self->Accept(); });
  }

  void Admit(tcp::socket socket) {
    IoError ignored;
    if (seat_.roster().size() <= kMaxConnections) {  // One seat is the acceptor's.
      socket.set_option(tcp::no_delay(true), ignored);
      std::make_shared<Connection>(seat_.roster(), service_, std::move(socket))->Start();
    } else {
      // A new socket's buffer is empty, so this does not block.
      const std::string why = fmt::format("a daemon takes {} HTTP connections\n", kMaxConnections);
      socket.send(
          asio::buffer(fmt::format("HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\n"
                                   "Content-Type: text/plain\r\nContent-Length: {}\r\n\r\n{}",
                                   why.size(), why)),
          0, ignored);
    }
    Accept();
  }

  Roster::Seat seat_;
  const Service& service_;
  asio::thread_pool& pool_;
  tcp::acceptor acceptor_;
  asio::steady_timer pause_;
};

}  // namespace

struct HttpServer::State {
  explicit State(Service shared) : service(std::move(shared)) {}

  const Service service;
  Roster roster;
  std::string address;
};

Result<std::unique_ptr<HttpServer>> HttpServer::Start(const HttpOptions& options, ThreadPool& pool,
                                                      std::shared_ptr<grpc::Channel> channel,
                                                      size_t max_message_bytes, Access& /*access*/,
                                                      std::vector<LivePage> /*pages*/) {
  const ListenAddress address = POSED_TRY(ParseListenAddress(options.listen));
  Gate gate = POSED_TRY(Gate::Create(address.host, options.hosts, options.origins));
  Site site = POSED_TRY(options.viewer_dir.empty() ? Site::LoadInstalled()
                                                   : Site::Load(options.viewer_dir));
  if (const auto index = site.Find("/"); !index) spdlog::warn("{}", index.error().message);
  const std::chrono::duration<double> timeout(options.timeout);
  auto state = std::make_unique<State>(
      Service{std::move(site), std::move(gate), std::move(channel), max_message_bytes,
              std::chrono::duration_cast<WallClock::duration>(timeout)});
  const auto acceptor = std::make_shared<Acceptor>(state->roster, state->service, pool.context());
  const uint16_t port = POSED_TRY(acceptor->Start(address));
  state->address = fmt::format("{}:{}", address.host, port);
  return std::unique_ptr<HttpServer>(new HttpServer(std::move(state)));
}

HttpServer::HttpServer(std::unique_ptr<State> state) : state_(std::move(state)) {}
HttpServer::~HttpServer() { Drain({}); }

std::string HttpServer::address() const { return state_->address; }

void HttpServer::Drain(std::chrono::milliseconds grace) { state_->roster.Drain(grace); }

}  // namespace posed
