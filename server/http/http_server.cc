#include "server/http/http_server.h"

#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/thread_pool.hpp>
#include <spdlog/spdlog.h>

#include "engine/core/text.h"
#include "server/host/address.h"
#include "server/http/connection.h"

namespace posed {
namespace web {
namespace {

constexpr uint32_t kMaxConnections = 256;
constexpr std::chrono::milliseconds kAcceptPause{100};

// Lives for as long as it is waiting for a connection.
class Acceptor final : public Attendee, public std::enable_shared_from_this<Acceptor> {
 public:
  Acceptor(Attendance& attendance, ConnectionQuota& quota, const Shared& shared,
           asio::thread_pool& pool)
      : seat_(attendance),
        quota_(quota),
        shared_(shared),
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
    if (ConnectionQuota::Place place = quota_.Take(); place.hold) {
      IoError ignored;
      socket.set_option(tcp::no_delay(true), ignored);
      auto seat = std::make_unique<Attendance::Seat>(seat_.attendance(), std::move(place.hold));
      StartConnection(std::move(seat), shared_, std::move(socket),
                      place.welcome ? std::nullopt : std::optional(quota_.refusal()));
    }
    Accept();
  }

  Attendance::Seat seat_;
  ConnectionQuota& quota_;
  const Shared& shared_;
  asio::thread_pool& pool_;
  tcp::acceptor acceptor_;
  asio::steady_timer pause_;
};

}  // namespace
}  // namespace web

struct HttpServer::State {
  explicit State(web::Shared given)
      : shared(std::move(given)),
        quota(std::min(shared.access.options().max_connections, web::kMaxConnections)) {}

  const web::Shared shared;
  ConnectionQuota quota;
  Attendance attendance;
  std::string address;
};

Result<std::unique_ptr<HttpServer>> HttpServer::Start(const HttpOptions& options, ThreadPool& pool,
                                                      std::shared_ptr<grpc::Channel> channel,
                                                      size_t max_message_bytes, Access& access,
                                                      std::vector<LivePage> pages) {
  const ListenAddress address = POSED_TRY(ParseListenAddress(options.listen));
  Gate gate = POSED_TRY(Gate::Create(address.host, options.hosts, options.origins));
  Site site = POSED_TRY(options.viewer_dir.empty() ? Site::LoadInstalled()
                                                   : Site::Load(options.viewer_dir));
  if (const auto index = site.Find("/"); !index) spdlog::warn("{}", index.error().message);
  const std::chrono::duration<double> timeout(options.timeout_seconds);
  auto state = std::make_unique<State>(
      web::Shared{std::move(site), std::move(pages), access, std::move(gate), std::move(channel),
                  max_message_bytes, std::chrono::duration_cast<WallClock::duration>(timeout)});
  const auto acceptor = std::make_shared<web::Acceptor>(state->attendance, state->quota,
                                                        state->shared, pool.context());
  const uint16_t port = POSED_TRY(acceptor->Start(address));
  state->address = fmt::format("{}:{}", address.host, port);
  return std::unique_ptr<HttpServer>(new HttpServer(std::move(state)));
}

HttpServer::HttpServer(std::unique_ptr<State> state) : state_(std::move(state)) {}
HttpServer::~HttpServer() { Drain({}); }

std::string HttpServer::address() const { return state_->address; }

std::string HttpServer::url() const {
  return fmt::format("{}://{}/", state_->shared.access.tls() ? "https" : "http", address());
}

void HttpServer::Drain(std::chrono::milliseconds grace) { state_->attendance.Drain(grace); }

}  // namespace posed
