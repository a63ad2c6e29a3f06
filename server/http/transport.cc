#include "server/http/transport.h"

#include <optional>
#include <vector>

#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/steady_timer.hpp>

namespace posed {

namespace asio = boost::asio;
using asio::ip::tcp;
using IoError = boost::system::error_code;

// Whoever is owed a callback keeps it alive.
struct Transport::State {
  explicit State(tcp::socket accepted)
      : socket(std::move(accepted)), timer(socket.get_executor()) {}

  void Close() {
    IoError ignored;
    socket.close(ignored);
  }

  void Linger(Done done) {
    IoError ignored;
    socket.shutdown(tcp::socket::shutdown_send, ignored);
    Discard(std::move(done));
  }

  void Discard(Done done) {
    unwanted.resize(16 << 10);
    socket.async_read_some(asio::buffer(unwanted),
                           [this, done = std::move(done)](IoError error, size_t /*bytes*/) mutable {
                             if (!error) return Discard(std::move(done));
                             Close();
                             done({});
                           });
  }

  tcp::socket socket;
  std::optional<asio::ssl::stream<tcp::socket&>> tls;
  asio::steady_timer timer;
  std::vector<char> unwanted;
};

Transport::Transport(tcp::socket socket, const Tls* tls)
    : state_(std::make_shared<State>(std::move(socket))) {
  if (tls != nullptr) state_->tls.emplace(state_->socket, SSL_new(tls->context.get()));
}

bool Transport::secure() const { return state_->tls.has_value(); }
Transport::executor_type Transport::get_executor() const { return state_->socket.get_executor(); }

void Transport::Handshake(Done done) {
  if (!state_->tls) return done({});
  state_->tls->async_handshake(asio::ssl::stream_base::server, std::move(done));
}

void Transport::HangUp(Done done) {
  CloseAfter(std::chrono::seconds(1));
  if (!state_->tls || SSL_is_init_finished(state_->tls->native_handle()) == 0) {
    return state_->Linger(std::move(done));
  }
  state_->tls->async_shutdown([state = state_.get(), done = std::move(done)](IoError) mutable {
    state->Linger(std::move(done));
  });
}

void Transport::Close() { state_->Close(); }

void Transport::CloseAfter(WallClock::duration time) {
  state_->timer.expires_after(time);
  state_->timer.async_wait([weak = std::weak_ptr(state_)](IoError cancelled) {
    const std::shared_ptr<State> state = cancelled ? nullptr : weak.lock();
    if (state && state->timer.expiry() <= WallClock::now()) state->Close();
  });
}

void Transport::KeepOpen() { state_->timer.expires_at(WallClock::time_point::max()); }

void Transport::Read(const Few<asio::mutable_buffer>& buffers, Moved done) {
  state_->tls ? state_->tls->async_read_some(buffers, std::move(done))
              : state_->socket.async_read_some(buffers, std::move(done));
}

void Transport::Write(const Few<asio::const_buffer>& buffers, Moved done) {
  state_->tls ? state_->tls->async_write_some(buffers, std::move(done))
              : state_->socket.async_write_some(buffers, std::move(done));
}

}  // namespace posed
